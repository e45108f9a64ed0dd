"""Build the answer that a hit gives: its verdict, its quote and its whole entry."""

import re

from sqlalchemy import Connection

from corpus.releases.fingerprints import without_trailer
from indexer.query.planner import Plan
from indexer.rank.highlighting import Highlighter
from indexer.rank.matching import HEADING
from indexer.rank.quotes import matches_by_heading, matching_span
from indexer.rank.ranking import Ranked
from indexer.text import versions
from indexer.text.folding import fold
from kb.db.database import Row
from kb.documents.addresses import url_of
from kb.documents.passage_rows import answer_of_thread, by_ids, section_of, status_of
from kb.issues import queries
from kb.search.quoting import entries, wording
from kb.search.quoting.extent import Extent
from kb.search.quoting.prose_quotes import prose_quote
from kb.search.quoting.row_quotes import row_quote
from kb.search.quoting.sentences import MAX_QUOTE
from kb.search.verdicts import verdict
from kb.views import Answer, Language

_CAUSAL = re.compile(r"由于|因|导致|造成|引[起发]|使得|caus|due to|because|result(?:s|ed|ing)? (?:in|from)|lead", re.I)


def answer_for(connection: Connection, plan: Plan, hit: Ranked, language: Language, staff: bool) -> Answer | None:
    """Returns None if the reader may not see the hit, or if it is a question that nobody has answered."""
    own = connection.execute(by_ids(staff), {"ids": [hit.candidate.id]}).first()
    if own is None or not (row := _answering_row(connection, plan, hit, own, staff)):
        return None
    highlighter = Highlighter(plan.concepts)
    result = compose(connection, row, _short_item(row), language, plan.version, staff)
    if not result.quote:
        extent, result.quote = _quoted(connection, row, plan, hit if row.id == own.id else None, highlighter)
        result.url = url_of(row.address, extent.anchor or row.anchor)
        if entries.says_more(extent, result.quote, row.section):
            result.entry = entries.finished(connection, row, extent, staff)
    result.highlights = highlighter.spans(result.quote)
    return result


def _short_item(row: Row) -> str:
    """The text of a release-note item that is complete in one quote, as most are. Their HTML need not be read."""
    text = without_trailer(row.text) if row.item_class else ""
    return text if len(text) <= MAX_QUOTE and "\n" not in text and not wording.leads_in(text) else ""


def _quoted(
    connection: Connection, row: Row, plan: Plan, hit: Ranked | None, highlighter: Highlighter
) -> tuple[Extent, str]:
    """`hit` is None if the question matched another post than this one, which answers it."""
    matched = row.text[slice(*matching_span(plan, hit, row.text, MAX_QUOTE))] if hit else ""
    # A section is written to be read from its start, whichever of its passages happened to rank first.
    heading = row.section.rpartition("\n")[2] if hit and not row.item_class and matches_by_heading(plan, hit) else ""
    extent = entries.load(connection, row, matched, heading=heading)
    if extent.cells:
        return extent, row_quote(extent.cells, highlighter)
    return extent, prose_quote(extent, matched, heading, highlighter)


def compose(
    connection: Connection, row: Row, quote: str, language: Language, version: str | None, staff: bool
) -> Answer:
    """Build the answer for a passage, with the facts of its known issue if it mentions one."""
    status, version = status_of(row), versions.as_stated(version)
    result = Answer(
        "",
        language,
        quote,
        [],
        row.title,
        section_of(row),
        url_of(row.address, row.anchor),
        status,
        row.product,
        [],
        None,
    )
    result.version, result.your_version, lacks_cause = version or None, "unknown" if version else None, False
    result.staff_only = bool(row.staff_only or row.reply_staff_only)
    if row.issue_status:
        record = queries.issue_row(connection, row.issue_id, staff)
        issue, fixes = queries.as_issue(record, staff), queries.fix_dates(record, staff)
        result.issue, result.product, result.fixed_in = issue.id, issue.product, list(fixes)
        result.cause, result.workaround, result.obsolete = issue.cause, issue.workaround, issue.obsolete
        result.staff_fields = issue.staff_fields
        lacks_cause = (
            row.item_class in ("fix", "known_issue") and not issue.cause and not _CAUSAL.search(fold(row.text))
        )
        if version and fixes:
            released = queries.release_date(queries.recent_releases(connection, issue.product, staff), version)
            result.your_version = versions.judge(version, fixes, released)
    result.text = verdict(result, lacks_cause)
    return result


def _answering_row(connection: Connection, plan: Plan, hit: Ranked, best: Row, staff: bool) -> Row | None:
    """A thread's opening post is the question; its answer is the accepted reply, or else the best one."""
    if best.kind != "thread" or best.accepted:
        return best
    if best.reply_id and _says_more(plan, hit):
        return best
    return answer_of_thread(connection, best.document_id, staff) or (best if best.issue_status else None)


def _says_more(plan: Plan, hit: Ranked) -> bool:
    """Whether the hit matches by its own words, beyond the thread's title, which every reply shares."""
    return bool((hit.found - hit.strength[HEADING]) @ plan.weights > 0.15 * plan.weights.sum())
