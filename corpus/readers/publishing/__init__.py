"""Blogs, wikis, feeds, mail and office documents."""

from corpus.readers.protocol import Reader
from corpus.readers.publishing import docx, feed, mbox, mediawiki, pdf, wordpress_wxr

# A WordPress export is also a feed, and read as one it would publish its drafts.
READERS: tuple[Reader, ...] = (wordpress_wxr, feed, mediawiki, mbox, pdf, docx)
