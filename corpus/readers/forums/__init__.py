"""Forum dumps and saved threads."""

from corpus.readers.forums import discourse_json, stack_exchange, v2ex
from corpus.readers.forums.pages import saved_thread
from corpus.readers.forums.sql import sql_dump
from corpus.readers.protocol import Reader

# SQL comes first: it claims a forum's uploads, whatever they hold.
READERS: tuple[Reader, ...] = (sql_dump, stack_exchange, discourse_json, v2ex, saved_thread)
