"""Blogs, wikis, feeds, mail and office documents."""

from corpus.readers.protocol import Reader

READERS: tuple[Reader, ...] = ()
