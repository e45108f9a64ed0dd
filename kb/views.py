"""What the knowledge base hands to its callers: plain values, with no database behind them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from indexer.text.versions import YourVersion

Span = tuple[int, int]
Language = Literal["en", "zh-Hans", "zh-Hant"]
Status = Literal["fixed", "open", "limitation", "solved", "reference"]

FACETS = ("kind", "product", "version", "tag")
MAX_LIMIT = 100  # hits on one page
MAX_DEPTH = 1000  # hits on all pages


@dataclass(slots=True)
class Repeat:
    """The same line in another document, such as one fix in another release."""

    title: str
    version: str | None
    url: str


@dataclass(slots=True)
class Hit:
    title: str
    section: str  # headings, outermost first, joined by " › "
    text: str
    url: str
    kind: str
    status: Status
    product: str | None
    version: str | None
    date: datetime | None
    staff_only: bool
    score: float
    highlights: list[Span]  # matched stretches of `text`, in characters
    title_highlights: list[Span]
    section_highlights: list[Span]
    excerpt: Span  # the part of `text` to show in a list
    repeats: list[Repeat] = field(default_factory=list)
    explanation: dict[str, float] | None = None  # each signal's share of the score, on request
    issue: str | None = None  # KB-123
    obsolete: str | None = None  # the reason, if staff marked its known issue as obsolete


@dataclass(slots=True)
class Word:
    """One word of the question, and how the best hit matched it."""

    text: str
    matched: str | None  # the hit's own wording; None if it has none
    via: Literal["exact", "synonym", "spelling"] | None


@dataclass(slots=True)
class Correction:
    typed: str
    searched: str


@dataclass(slots=True)
class AnswerEntry:
    """The whole unit that a quote comes from, such as an FAQ's question with its answer."""

    text: str
    markdown: str
    html: str  # sanitised, and without ids
    is_cut: bool  # blocks were left out for its length; "[…]" stands in their place


@dataclass(slots=True)
class Answer:
    text: str  # the verdict, in the question's language
    language: Language
    quote: str
    highlights: list[Span]  # in `quote`
    title: str
    section: str
    url: str
    status: Status
    product: str | None
    fixed_in: list[str]
    your_version: YourVersion | None
    version: str | None = None  # the asker's, as given or as read from the question
    issue: str | None = None  # KB-123
    cause: str | None = None
    workaround: str | None = None
    obsolete: str | None = None  # the reason, if staff marked its known issue as obsolete
    staff_only: bool = False  # visitors can't read the quote
    staff_fields: list[str] = field(default_factory=list)  # the fields of its issue that visitors don't see as given
    entry: AnswerEntry | None = None  # None if the quote is all there is


@dataclass(slots=True)
class Cause(Answer):
    """A passage that may be about the asker's problem. Nothing in it claims so."""

    component: str | None = None
    matches: list[str] = field(default_factory=list)  # in the question's language
    differs: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Refinement:
    """A question for the asker. Ask again with one of `choices` as the value of `parameter`."""

    question: str
    parameter: Literal["version", "component"]
    choices: list[str]


@dataclass(slots=True)
class Results:
    hits: list[Hit]
    total: int  # hits on all pages; a lower bound if `more`
    more: bool
    words: list[Word]
    corrections: list[Correction]
    missing_phrases: list[str]  # quoted phrases that nothing has, so that their words were searched for instead
    facets: dict[str, dict[str, int]]  # facet → value → count among `total`
    # The rest comes from `ask` only.
    answer: Answer | None = None
    candidates: list[Cause] = field(default_factory=list)  # possible causes, when there is no answer
    refinements: list[Refinement] = field(default_factory=list)  # what would tell those apart
    version: str | None = None  # the asker's, as given or as read from the question

    def as_json(self) -> dict[str, Any]:
        """Returns the fields that the API and `--json` share. Serialise them with orjson, which knows dataclasses."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@dataclass(slots=True)
class Summary:
    """A document in a list."""

    title: str
    url: str
    kind: str
    product: str | None
    version: str | None
    date: datetime | None
    lead: str  # the first words of its text
    tags: list[str]
    reply_count: int
    solved: bool
    staff_only: bool
    score: int = 0
    author: str | None = None
    active: datetime | None = None  # when it was last written or replied to


@dataclass(slots=True)
class Listing:
    documents: list[Summary]
    total: int
    facets: dict[str, dict[str, int]]


@dataclass(slots=True)
class Heading:
    level: int
    text: str
    anchor: str


@dataclass(slots=True)
class ReplyView:
    anchor: str
    html: str
    author: str | None
    date: datetime | None
    accepted: bool
    votes: int
    staff_only: bool


@dataclass(slots=True)
class DocumentView:
    """A whole document. Its HTML is sanitised, and each block's `id` is a lasting anchor."""

    address: str
    summary: Summary
    html: str
    text: str
    language: Language
    contents: list[Heading]
    author: str | None
    source_url: str | None
    license: str | None
    has_original: bool
    replies: list[ReplyView]


@dataclass(slots=True)
class Suggestion:
    text: str
    url: str


@dataclass(slots=True)
class Stats:
    documents: int
    replies: int
    passages: int
