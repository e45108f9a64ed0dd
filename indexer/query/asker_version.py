"""Find the version that the asker runs, among the other numbers in a question or ticket."""

import re
from collections.abc import Sequence
from itertools import islice

from indexer.lexicon import components
from indexer.lexicon.vocabulary import Vocabulary
from indexer.query.site_facts import SiteFacts
from indexer.query.tickets import Part, Role
from indexer.text import versions
from indexer.text.analysis import stem, stopwords
from indexer.text.folding import fold

_MAX_NUMBERS = 10  # in one part
_NUMBER = re.compile(r"(?<![\d./=<>(-])(?:(?<![A-Za-z])[vV])?(\d{1,4}(?:\.\d{1,4}){1,2})(?![.\d]\d|\d)")
_NAME = re.compile(r"([A-Za-z][A-Za-z0-9]*?)(?: ?版本号?[是为]?| version(?: is)?)?[ :@^~]{0,3}$")
_SAID_BEFORE = re.compile(
    r"(?:版本号?[是为]?|升级?[到至]|[用跑装]的是?|\b(?:version(?: is)?|on a?|using|running|grad\w+ to))[ :]*$", re.I
)
_SAID_AFTER = re.compile(r" ?(?:版|的?(?:集群|丛集|预|测试版)|(?:build|cluster|preview|release)\b)", re.IGNORECASE)
_EARLIER = re.compile(r"(?:从|由|之前[是的在用]*|原[来本][是的用]*|\bfrom|\bbefore|\bsince) ?$", re.IGNORECASE)
_LATER = re.compile(r"(?:[级升新换][到至为成]|\bto|->|→) ?$", re.IGNORECASE)
_UPGRADED_FROM = re.compile(r" ?(?:升|更新|->|→|to\b)", re.IGNORECASE)
_NO_NAMES = frozenset(["version", "ver", "using", "running", "run", "use", "release", "build", "cluster"])


def asker_version(parts: Sequence[Part], site: SiteFacts, vocabulary: Vocabulary) -> str | None:
    """Return the likeliest version of the site's own products. After an upgrade, that is the newer one."""
    doubts: dict[str, int] = {}
    for part in (one for one in parts if one.role in (Role.TITLE, Role.STORY, Role.SETUP)):
        text = fold(part.text)
        for found in islice(_NUMBER.finditer(text), _MAX_NUMBERS):
            number, before, after = found[1], text[max(found.start() - 60, 0) : found.start()], text[found.end() :]
            name = named[1] if (named := _NAME.search(before)) else ""
            name = "" if name.lower() in stopwords() | _NO_NAMES else name
            is_ours = site.is_component(components.name_of(name))
            if (not is_ours and vocabulary.is_term(stem(name))) or not site.release(versions.branch_of(number)):
                continue  # It is a version of Python, or of a driver.
            # A bare 2.5 may be a measurement, so something must mark it as a version.
            is_marked = found[0] != number or _SAID_BEFORE.search(before) or _SAID_AFTER.match(after)
            opens = not (before or part.line) and after[:1] in " ，,。"
            release = site.release(number) if number.count(".") == 2 else None
            # An unknown name may be the product's own only if the notes never name their product.
            is_release = release is not None and not (name and "product\t" in release.facets)
            if is_ours or is_release or (not name and (is_marked or opens)):
                is_earlier = bool(_EARLIER.search(before) or _UPGRADED_FROM.match(after))
                doubts.setdefault(number, 4 * is_earlier - 2 * bool(_LATER.search(before)) - is_ours)
    return min(doubts, key=doubts.__getitem__, default=None)
