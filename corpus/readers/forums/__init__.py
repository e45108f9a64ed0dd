"""Forum dumps and saved threads."""

from corpus.readers.protocol import Reader

READERS: tuple[Reader, ...] = ()
