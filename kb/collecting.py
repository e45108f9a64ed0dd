"""Tune Python's garbage collector, in processes that are ours alone."""

import gc


def collect_less() -> None:
    """Importing and ranking make many short-lived objects and few cycles; by default it rescans all the modules too."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
