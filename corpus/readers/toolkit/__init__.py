"""Work that readers share."""
