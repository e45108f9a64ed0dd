"""Threads saved from a browser or by a crawler: each module finds the posts in one kind of page."""
