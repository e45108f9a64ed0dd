"""Choose the words of an entry that answer: what matched, with its conditions, and on to a cause or a remedy."""

from indexer.rank.highlighting import Highlighter
from kb.search.quoting import wording
from kb.search.quoting.extent import Extent
from kb.search.quoting.sentences import ELLIPSIS, MAX_QUOTE, Sentence, conditions_of, sentences_of, shortened

_MAX_CONDITION = 70
_MAX_ECHO = 90
_COMMAS = ("，", "、", ", ")
_LEAST_WORTH = 24  # Fewer characters than this of a sentence say nothing.


def prose_quote(extent: Extent, matched: str, heading: str, highlighter: Highlighter) -> str:
    """`matched` is the stretch of the passage that fits the question best, unless the question names its `heading`."""
    sentences = sentences_of(extent.leaves)
    if not sentences:
        return ""
    core = [_opening(sentences, extent, heading)] if heading else _covering(sentences, extent, matched.strip())
    quote = _Quote(sentences, extent, core)
    later = [n for n in range(core[0], len(sentences)) if not sentences[n].is_code or sentences[n].shortened(_MAX_ECHO)]
    telling = [n for n in sorted({*quote.chosen, *later}) if not _restates(sentences[n], highlighter)]
    labelled = [n for n in telling if sentences[n].part in ("cause", "remedy")]
    # Someone who names a fault wants its cause or remedy, rather than the description that comes first.
    names_fault = (heading and not wording.is_question(heading)) or all(sentences[n].part == "symptom" for n in core)
    wanted = labelled if labelled and names_fault else telling
    if wanted and quote.chosen.keys().isdisjoint(wanted):
        echo = [n for n in core if not sentences[n].leads_in and len(sentences[n].text) <= _MAX_ECHO]
        quote = _Quote(sentences, extent, (labelled or telling)[:1], echo[:1])
    return quote.text()


def _opening(sentences: list[Sentence], extent: Extent, heading: str) -> int:
    """The first sentence under the heading, which may also be the first words of a list item or a lead-in."""
    named = [n for n in range(extent.focus) if " ".join(extent.leaves[n].text.split()).startswith(heading)]
    return next((n for n, sentence in enumerate(sentences) if sentence.leaf >= max(named, default=0)), 0)


def _covering(sentences: list[Sentence], extent: Extent, matched: str) -> list[int]:
    start = max(extent.leaves[extent.focus].text.find(matched.partition("\n")[0]), 0)
    first = max((n for n, one in enumerate(sentences) if (one.leaf, one.start) <= (extent.focus, start)), default=0)
    core, left = [first], len(matched) + start - sentences[first].start
    while (left := left - len(sentences[core[-1]].text)) > 0 and core[-1] + 1 < len(sentences):
        core.append(core[-1] + 1)
    return core


def _restates(sentence: Sentence, highlighter: Highlighter) -> bool:
    """Whether the sentence only tells the asker what they have seen, or announces another."""
    if sentence.part == "symptom" or (sentence.leads_in and len(sentence.text) <= _MAX_CONDITION):
        return True
    if not wording.tells_of_an_error(sentence.text):
        return False
    marked = sum(end - start for start, end in highlighter.spans(sentence.text))
    quoted = len(sentence.text) if sentence.is_code else sum(end - start for start, end in sentence.literals)
    return marked > 0.5 * sum(map(str.isalnum, sentence.text)) or (marked > 0 and quoted > 0.6 * len(sentence.text))


class _Quote:
    """Grows from the `core` sentences while it fits. A sentence comes only together with its conditions."""

    def __init__(self, sentences: list[Sentence], extent: Extent, core: list[int], also: list[int] | None = None):
        self._sentences, self._leaves = sentences, extent.leaves
        self.chosen: dict[int, str] = {}
        self._begin(core[0])
        for n in (*core[1:], *(also or ())):
            if not self._add(n):
                break
        first, last = core[0], max(self.chosen)
        # The next sentence is tried first, since answers follow their subject.
        while True:
            forwards = self._is_whole(last) and self._add(last + 1)
            backwards = not also and self._belongs_before(first) and self._add(first - 1)
            first, last = first - backwards, last + forwards
            if not (forwards or backwards):
                break
        self._finish(last, core)

    def _begin(self, n: int) -> None:
        conditions = sorted(conditions_of(self._sentences, self._leaves, n))
        self.chosen = {m: self._sentences[m].text for m in (*conditions, n)}
        if self._room() >= 0:
            return
        # The nearest and the outermost condition matter most, and each is cut to the clause that states it.
        self.chosen = {m: self._condition(m) for m in conditions[:1] + conditions[-1:]}
        sentence, room = self._sentences[n], self._room() - 3 * bool(conditions)
        if words := sentence.shortened(room) or shortened(sentence.text, room):
            self.chosen[n] = words
        else:
            self.chosen[n] = sentence.text[: room - 1] + ELLIPSIS

    def _condition(self, n: int) -> str:
        sentence = self._sentences[n]
        end = wording.condition_in(sentence.text) or len(sentence.text)
        if len(sentence.text) <= _MAX_CONDITION // 2 or end == len(sentence.text) <= _MAX_CONDITION:
            return sentence.text
        clause = shortened(sentence.text[:end], _MAX_CONDITION, sentence.literals)
        return (clause or sentence.text[: _MAX_CONDITION - 1]).removesuffix(ELLIPSIS) + ELLIPSIS

    def _add(self, n: int, may_shorten: bool = False) -> bool:
        if not 0 <= n < len(self._sentences):
            return False
        before, sentence = self.chosen, self._sentences[n]
        conditions = {m: self._sentences[m].text for m in conditions_of(self._sentences, self._leaves, n)}
        self.chosen = conditions | before | {n: sentence.text}
        if may_shorten and self._room() < 0:
            self.chosen[n] = sentence.shortened(len(sentence.text.rstrip()) + self._room() - 1)
        least = max(_LEAST_WORTH, wording.condition_in(sentence.text) or 0)
        if self._room() < 0 or (not self._is_whole(n) and len(self.chosen[n]) < least):
            self.chosen = before
        return self.chosen is not before

    def _belongs_before(self, n: int) -> bool:
        """Another item of the list, or the end of some code, would read as a part of this."""
        if n == 0:
            return False
        before, items = self._sentences[n - 1], self._leaves[self._sentences[n].leaf].items
        other = self._leaves[before.leaf].items
        return not before.is_code and (other == items[: len(other)] or before.part == "symptom")

    def _finish(self, last: int, core: list[int]) -> None:
        """End on as much as fits of a sentence that has been begun or announced, or else before its lead-in."""
        sentence = self._sentences[last]
        is_unfinished = sentence.leads_in or sentence.text.endswith(_COMMAS)
        if self._is_whole(last) and (is_unfinished or self._room() > MAX_QUOTE // 3):
            self._add(last + 1, may_shorten=True)
        while (end := max(self.chosen)) not in core and self._sentences[end].leads_in:
            del self.chosen[end]
        if wording.leads_in(self.chosen[end]) and not self._sentences[end].is_code:
            self.chosen[end] = self.chosen[end].rstrip()[:-1] + ELLIPSIS

    def _is_whole(self, n: int) -> bool:
        return self.chosen[n].rstrip() == self._sentences[n].text.rstrip()

    def _room(self) -> int:
        return MAX_QUOTE - len(self.text())

    def text(self) -> str:
        text = ""
        for n in sorted(self.chosen):
            skips = text and n - 1 not in self.chosen and not text.rstrip().endswith(ELLIPSIS)
            text = f"{text.rstrip()} {ELLIPSIS}\n" if skips else text + "\n" * text.endswith(ELLIPSIS)
            text += self.chosen[n]
        return text.strip() + ELLIPSIS * text.endswith(_COMMAS)
