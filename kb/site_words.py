"""A site's own synonyms and dictionary words."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select

from indexer.analysis import is_han, key_of
from indexer.folding import fold
from kb.errors import KnowledgeBaseError, NotFound
from kb.tables import dictionary, synonyms

_MAX_TERM = 60
_MAX_GROUP = 50


class Unusable(KnowledgeBaseError):
    """These can't be synonyms, or words of the dictionary."""


def synonym_groups(connection: Connection) -> list[list[str]]:
    return list(connection.scalars(select(synonyms.c.terms).order_by(synonyms.c.id)))


def add_synonyms(connection: Connection, terms: Sequence[str]) -> None:
    distinct = {key_of(term): term.strip() for term in terms}
    if "" in distinct or not 2 <= len(distinct) <= _MAX_GROUP or max(map(len, distinct.values())) > _MAX_TERM:
        raise Unusable(
            f"give 2 to {_MAX_GROUP} different terms of up to {_MAX_TERM} characters; "
            "script, letter case and English endings match already"
        )
    if not any(distinct.keys() == set(map(key_of, group)) for group in synonym_groups(connection)):
        connection.execute(insert(synonyms).values(terms=list(distinct.values())))


def remove_synonyms(connection: Connection, term: str) -> None:
    """Every group that holds the term."""
    ids = [row.id for row in connection.execute(select(synonyms)) if key_of(term) in map(key_of, row.terms)]
    if not ids:
        raise NotFound(f"no synonym group holds {term!r}")
    connection.execute(delete(synonyms).where(synonyms.c.id.in_(ids)))


def dictionary_words(connection: Connection) -> list[str]:
    return sorted(connection.scalars(select(dictionary.c.word)))


def add_words(connection: Connection, words: Sequence[str]) -> None:
    for word in words:
        if not 2 <= len(word) <= 20 or not all(map(is_han, fold(word))):
            raise Unusable(f"{word!r} is not 2 to 20 Chinese characters; Latin words need no dictionary")
    for word in set(map(fold, words)) - set(dictionary_words(connection)):
        connection.execute(insert(dictionary).values(word=word))


def remove_words(connection: Connection, words: Sequence[str]) -> None:
    if missing := set(map(fold, words)) - set(dictionary_words(connection)):
        raise NotFound(f"not in the dictionary: {', '.join(sorted(missing))}")
    connection.execute(delete(dictionary).where(dictionary.c.word.in_(list(map(fold, words)))))
