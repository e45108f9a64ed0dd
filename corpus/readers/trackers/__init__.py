"""Issue trackers' exports and FAQ sheets."""

from corpus.readers.protocol import Reader

READERS: tuple[Reader, ...] = ()
