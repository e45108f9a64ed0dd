"""Work that the readers of trackers and publishing systems share."""
