"""Known issues: records drawn from release notes and trackers, their versions, and links to tickets."""
