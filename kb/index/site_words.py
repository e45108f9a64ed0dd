"""A site's own synonyms and dictionary words."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select

from indexer.text.analysis import is_han, key_of
from indexer.text.folding import stored_fold
from kb.db.tables.content import dictionary, synonyms
from kb.errors import Invalid, NotFound

_MAX_TERM = 60
_MAX_GROUP = 50


def synonym_groups(connection: Connection) -> list[list[str]]:
    return list(connection.scalars(select(synonyms.c.terms).order_by(synonyms.c.id)))


def add_synonyms(connection: Connection, terms: Sequence[str]) -> None:
    group = list(dict.fromkeys(term.strip() for term in terms))
    keys = _keys(group)
    if "" in keys or len(keys) < 2 or len(group) > _MAX_GROUP or max(map(len, group)) > _MAX_TERM:
        raise Invalid("Give 2 to 50 different terms. Script and letter case match already.")
    if keys not in map(_keys, synonym_groups(connection)):
        connection.execute(insert(synonyms).values(terms=group))


def remove_synonyms(connection: Connection, terms: Sequence[str]) -> list[str]:
    """Removes one group, and returns it: the group of exactly these terms, or else the only one that holds them."""
    keys = _keys(terms)
    holding = [row for row in connection.execute(select(synonyms).order_by(synonyms.c.id)) if keys <= _keys(row.terms)]
    if not keys or not holding:
        raise NotFound(f"no synonym group holds {' and '.join(map(repr, terms))}")
    exact = [row for row in holding if keys == _keys(row.terms)]
    if not exact and len(holding) > 1:
        groups = "; ".join(" = ".join(row.terms) for row in holding)
        raise Invalid("Several groups match: %(groups)s. Give all the terms of the one to remove.", groups=groups)
    row = (exact or holding)[0]
    connection.execute(delete(synonyms).where(synonyms.c.id == row.id))
    return row.terms


def _keys(terms: Sequence[str]) -> set[str]:
    return set(map(key_of, terms))


def dictionary_words(connection: Connection) -> list[str]:
    return sorted(connection.scalars(select(dictionary.c.word)))


def add_words(connection: Connection, words: Sequence[str]) -> None:
    for word in words:
        if not 2 <= len(word) <= 20 or not all(map(is_han, stored_fold(word))):
            raise Invalid("A dictionary word has 2 to 20 Chinese characters.")
    for word in set(map(stored_fold, words)) - set(dictionary_words(connection)):
        connection.execute(insert(dictionary).values(word=word))


def remove_words(connection: Connection, words: Sequence[str]) -> None:
    if missing := set(map(stored_fold, words)) - set(dictionary_words(connection)):
        raise NotFound(f"not in the dictionary: {', '.join(sorted(missing))}")
    connection.execute(delete(dictionary).where(dictionary.c.word.in_(list(map(stored_fold, words)))))
