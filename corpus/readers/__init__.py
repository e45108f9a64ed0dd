"""One module a format. To add a format, write its module and list it here or in its family's READERS."""

from corpus.readers import forums, html_page, markdown, native, plain_text, publishing, trackers, wordpress_rest
from corpus.readers.protocol import Reader

# The first reader that recognises a file reads it, so the most particular come first.
READERS: tuple[Reader, ...] = (
    *forums.READERS,
    *trackers.READERS,
    *publishing.READERS,
    wordpress_rest,
    native,
    html_page,
    markdown,
    plain_text,
)
