"""Running a site: backups, moving between databases, checks and logs."""
