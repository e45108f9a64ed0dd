"""Find the entry that a passage belongs to, and choose the words of it to quote."""
