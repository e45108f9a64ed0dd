"""The labelled questions, and the sites that they are asked of. docs/benchmarks.md describes DATA and VENDORS."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kb import KnowledgeBase
from kb.search.evaluation import flat

OWN = Path(__file__).parent / "questions"
FORMS = ("question", "ticket")


@dataclass(frozen=True)
class Question:
    suite: str
    form: str
    text: str
    keys: tuple[str, ...] = ()  # words of the passages that answer; none if nothing does
    title: str | None = None  # Instead of keys, the title of the document that answers.
    version: str | None = None
    is_held_out: bool = False

    @property
    def is_answerable(self) -> bool:
        return bool(self.keys or self.title)

    def is_answered_by(self, title: str, flat_passage: str) -> bool:
        return title == self.title or any(key in flat_passage for key in self.keys)


def sites(data: Path, vendors: Path, homes: Path) -> Iterator[tuple[KnowledgeBase, list[Question]]]:
    """Import each corpus into a folder of `homes`, unless it is there already, and yield it with its questions."""
    asked = data / "questions"
    support = [
        *_reports(asked / "tickets.jsonl", "first reports", hold_out=False),
        *_reports(OWN / "tickets" / "tidb.jsonl", "tidb"),
        *_questions(asked / "support.jsonl"),
        *_questions(asked / "unanswerable.jsonl"),
        *_questions(OWN / "loose.jsonl"),
        *_questions(OWN / "general.jsonl"),
        *_fix_lines(asked / "versions.jsonl"),
    ]
    corpora = {"support": (data / "corpus" / "support", support)}
    corpora["reading"] = (data / "corpus" / "encyclopedia.jsonl", list(_questions(asked / "reading.jsonl")))
    for folder in sorted(vendors.glob("*/")):
        reports = _reports(OWN / "tickets" / f"{folder.name}.jsonl", folder.name)
        corpora[folder.name] = (folder / "corpus", [*reports, *_duplicates(folder / "duplicates.jsonl")])
    for name, (corpus, questions) in corpora.items():
        base = KnowledgeBase(homes / name)
        if not base.stats().documents:
            base.import_paths([corpus])
        base.check_index()
        yield base, questions


def _rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line] if path.exists() else []


def _questions(path: Path) -> Iterator[Question]:
    for row in _rows(path):
        keys = row.get("keys") or row.get("answers") or filter(None, [row.get("key")])
        yield Question(path.stem, "", row["query"], tuple(map(flat, keys)))


def _reports(path: Path, suite: str, hold_out: bool = True) -> Iterator[Question]:
    """A third of the reports, chosen by a checksum of their address, are never fitted on."""
    for row in _rows(path):
        is_held_out = hold_out and zlib.crc32(row["report"].encode()) % 3 == 0
        texts = {form: row[form] for form in FORMS} | {"titled": f"{row['question']}\n{row['ticket']}"}
        for form, text in texts.items():
            yield Question(suite, form, text, tuple(map(flat, row["keys"])), is_held_out=is_held_out)


def _duplicates(path: Path) -> Iterator[Question]:
    for row in _rows(path):
        yield from (Question("duplicates", form, row[form], title=row["title"]) for form in FORMS)


def _fix_lines(path: Path) -> Iterator[Question]:
    """A fix's own words must find it, also for someone who has it."""
    for n, row in enumerate(_rows(path)):
        yield Question(
            path.stem, "", row["query"], (flat(row["query"]),), version=row["has_fix" if n % 2 else "lacks_fix"]
        )
