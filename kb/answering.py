"""Decide whether the best hit answers the question, and quote it."""

import re
from datetime import datetime

from sqlalchemy import Connection, select

from corpus.blocks import Cell, cells_text
from corpus.fingerprints import without_trailer
from indexer import confidence
from indexer.analysis import sentence_spans
from indexer.folding import fold, language_of
from indexer.highlighting import Highlighter
from indexer.quoting import best_span
from kb import versions
from kb.addresses import document_is_visible, url_of
from kb.database import Row
from kb.passage_rows import by_ids, section_of, status_of, visible_passages
from kb.tables import documents, passages, replies
from kb.understanding import Found
from kb.verdicts import verdict
from kb.views import Answer

MAX_QUOTE = 200

_CAUSE = re.compile(
    r"由于|因为?|导致|造成|引[起发]|原因|使得|caus|due to|because|result(?:s|ed|ing)? (?:in|from)|lead", re.I
)


def answer(connection: Connection, found: Found, question: str, version: str | None, staff: bool) -> Answer | None:
    hits = found.ranking.hits
    if not confidence.is_confident(found.plan, hits):
        return None
    best = connection.execute(by_ids(staff), {"ids": [hits[0].candidate.id]}).first()
    if best is None or not (row := _answering_row(connection, found, best, staff)):
        return None
    highlighter = Highlighter(found.plan.concepts)
    quote = _quote(found, row, highlighter)
    status, language = status_of(row), language_of(question)
    fixes = _fixes(connection, row, staff) if status == "fixed" else {}
    fixed_in = sorted(fixes, key=versions.version_order)
    version = version.strip().lstrip("vV")[:40] if version else None
    yours = versions.judge(version, fixes, _released(connection, row.product, version, staff)) if version else None
    text = verdict(
        language,
        status,
        title=row.title,
        product=row.product,
        fixed_in=fixed_in,
        lacks_cause=row.item_class in ("fix", "known_issue") and not _CAUSE.search(fold(row.text)),
        version=version,
        your_version=yours,
    )
    url, marks = url_of(row.address, row.anchor), highlighter.spans(quote)
    return Answer(text, language, quote, marks, row.title, section_of(row), url, status, row.product, fixed_in, yours)


def _answering_row(connection: Connection, found: Found, best: Row, staff: bool) -> Row | None:
    """A thread's opening post is the question; its answer is the accepted reply, or else the best one."""
    if best.kind != "thread" or best.accepted:
        return best
    replied = visible_passages(staff).where(
        passages.c.document_id == best.document_id, passages.c.reply_id.is_not(None)
    )
    if accepted := connection.execute(replied.where(replies.c.accepted).order_by(passages.c.id)).all():
        return accepted[0] if best.reply_id is None or not _says_more(found) else best
    if best.reply_id:
        return best if _says_more(found) else None
    return connection.execute(
        replied.where(replies.c.votes > 0).order_by(replies.c.votes.desc(), passages.c.id)
    ).first()


def _says_more(found: Found) -> bool:
    """The best hit matches by its own words, and not only by its thread's title."""
    signals = found.ranking.hits[0].signals
    return signals["coverage"] > signals["in heading"] + 0.05 or signals["in text"] > signals["coverage"] / 2


def _quote(found: Found, row: Row, highlighter: Highlighter) -> str:
    if row.cells and any(name for name, _ in row.cells):
        return _cells_quote([(name, value) for name, value in row.cells], highlighter)
    best = found.ranking.hits[0]
    if row.id == best.candidate.id:
        start, end = best_span(found.plan, best, row.text, MAX_QUOTE)
    else:
        start, end = 0, max((end for _, end in sentence_spans(row.text) if end <= MAX_QUOTE), default=MAX_QUOTE)
    quote = str(row.text[start:end]).strip()
    return without_trailer(quote) if row.item_class else quote


def _cells_quote(cells: list[Cell], highlighter: Highlighter) -> str:
    """The row's subject, and the cells that the question names by their column or their value."""
    subject = {mark.concept for mark in highlighter.marks(cells[0][1])}
    scores = [
        len({mark.concept for mark in highlighter.marks(f"{name}\n{value}")} - subject) for name, value in cells[1:]
    ]
    order = sorted(range(1, len(cells)), key=lambda n: -scores[n - 1])
    chosen = [0]
    # A short row is quoted whole unless one cell clearly answers.
    for n in order:
        wanted = scores[n - 1] * 2 > max(scores) or len(cells_text(cells)) <= MAX_QUOTE // 2 or not max(scores)
        if wanted and (len(chosen) == 1 or len(cells_text([cells[m] for m in (*chosen, n)])) <= MAX_QUOTE):
            chosen.append(n)
    return cells_text([cells[n] for n in sorted(chosen)])[:MAX_QUOTE]


def _fixes(connection: Connection, row: Row, staff: bool) -> dict[str, datetime | None]:
    if not row.fingerprint:
        return {version.lstrip("vV"): None for version in row.details.get("fixed_versions", [])}
    same = connection.execute(visible_passages(staff).where(passages.c.fingerprint == row.fingerprint))
    return {one.version: one.date for one in same if one.version}


def _released(connection: Connection, product: str | None, version: str, staff: bool) -> datetime | None:
    query = select(documents.c.date).where(documents.c.product == product, documents.c.version == version)
    return connection.scalar(query.where(documents.c.kind == "release_note", document_is_visible(staff)))
