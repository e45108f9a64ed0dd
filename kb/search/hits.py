"""Turn ranked candidates into search results, with their text, highlights, repeats and facet counts."""

from collections import Counter

from sqlalchemy import Connection

from indexer.rank.highlighting import Highlighter, Mark, merged
from indexer.rank.quotes import best_span
from indexer.rank.ranking import Ranked
from indexer.text.versions import version_order
from indexer.weights import fitted
from kb.db.database import Row
from kb.documents.addresses import url_of
from kb.documents.facet_counts import by_facet
from kb.documents.passage_rows import by_ids, section_of, status_of
from kb.issues.views import name_of
from kb.search.retrieval import Candidates
from kb.views import FACETS, Correction, Hit, Repeat, Results, Word

_EXCERPT = 220


def results(connection: Connection, found: Candidates, page: slice, staff: bool, explain: bool = False) -> Results:
    ranked = found.ranking.hits
    ids = [one.id for hit in ranked[page] for one in (hit.candidate, *hit.repeats)]
    rows = {row.id: row for row in connection.execute(by_ids(staff), {"ids": ids}).all()} if ids else {}
    hits = [
        _hit(found, one, same, explain)
        for one in ranked[page]
        if (same := [rows[each.id] for each in (one.candidate, *one.repeats) if each.id in rows])
    ]
    texts = [text for hit in hits for text in (hit.text, hit.title, hit.section)]
    marks = Highlighter(found.plan.concepts).marks_in(texts)
    for hit in hits:
        hit.highlights = merged(marks[hit.text])
        hit.title_highlights = merged(marks[hit.title])
        hit.section_highlights = merged(marks[hit.section])
    words = _words(found, [(text, mark) for text in texts[:3] for mark in marks[text]])
    corrections = _corrections(found, texts, marks)
    return Results(hits, len(ranked), found.ranking.more, words, corrections, found.missing_phrases, _facets(ranked))


def _hit(found: Candidates, one: Ranked, same: list[Row], explain: bool) -> Hit:
    row = same[0]
    others = {other.address: other for other in same[1:] if other.address != row.address}.values()
    weights = fitted("ranking")
    return Hit(
        title=row.title,
        section=section_of(row),
        text=row.text,
        url=url_of(row.address, row.anchor),
        kind=row.kind,
        status=status_of(row),
        product=row.product,
        version=row.version or row.document_version,
        date=row.date or row.document_date,
        staff_only=bool(row.staff_only or row.reply_staff_only),
        issue=name_of(row.issue_id) if row.issue_status else None,
        obsolete=row.obsolete,
        score=round(one.score, 3),
        highlights=[],
        title_highlights=[],
        section_highlights=[],
        excerpt=best_span(found.plan, one, row.text, _EXCERPT),
        repeats=[
            Repeat(other.title, other.version, url_of(other.address, other.anchor))
            for other in sorted(others, key=lambda other: version_order(other.version or ""))
        ],
        explanation={name: round(weights[name] * value, 3) for name, value in one.signals.items() if value}
        if explain
        else None,
    )


def _words(found: Candidates, marks: list[tuple[str, Mark]]) -> list[Word]:
    words = []
    for n, concept in enumerate(found.plan.concepts):
        own = [(text, mark) for text, mark in marks if mark.concept == n]
        if concept.kind:
            continue
        if not own:
            if len(concept.key) > 1 or len(found.plan.concepts) < 4:  # in a sentence, a stray character is no loss
                words.append(Word(concept.text, None, None))
            continue
        text, best = max(own, key=lambda pair: (not pair[1].is_part, pair[1].variant.leaf.weight))
        parts = dict.fromkeys(text[mark.start : mark.end] for text, mark in own)
        matched = " … ".join(list(parts)[:4]) if best.is_part else text[best.start : best.end]
        exact = best.variant.leaf.weight == 1 or best.variant.key == concept.key
        words.append(
            Word(concept.text, matched, "spelling" if best.variant.is_correction else "exact" if exact else "synonym")
        )
    return words


def _corrections(found: Candidates, texts: list[str], marks: dict[str, list[Mark]]) -> list[Correction]:
    """Returns the spelling corrections that matched in a shown hit, spelled as that hit spells them."""
    searched: dict[int, str] = {}
    for text in texts:
        for mark in marks[text]:
            if mark.variant.is_correction:
                searched.setdefault(mark.concept, text[mark.start : mark.end])
    return [Correction(found.plan.concepts[n].text, spelling) for n, spelling in sorted(searched.items())]


def _facets(ranked: list[Ranked]) -> dict[str, dict[str, int]]:
    counts: dict[str, int] = {}
    alike = Counter("\n".join([hit.candidate.facets, *[one.facets for one in hit.repeats]]) for hit in ranked)
    for lines, count in alike.items():
        for line in set(lines.split("\n")):
            counts[line] = counts.get(line, 0) + count
    return by_facet([(*line.partition("\t")[::2], count) for line, count in counts.items()], FACETS)
