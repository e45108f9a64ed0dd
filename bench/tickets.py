"""Score search and answers on the labelled questions, through the same calls as the API.

    python bench/tickets.py DATA VENDORS HOMES [--held-out]

Without the option, it scores the questions that the weights were fitted on.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from labelled import Question, sites

from kb.search.evaluation import flat
from kb.views import Answer, Hit, Results


def tally(question: Question, results: Results) -> Counter[str]:
    def is_right(shown: Hit | Answer) -> bool:
        texts = [hit.text for hit in results.hits if hit.url == shown.url]
        texts = [shown.text] if isinstance(shown, Hit) else [shown.quote, *texts]
        return question.is_answered_by(shown.title, flat(shown.title, shown.section, *texts))

    rank = next((n for n, hit in enumerate(results.hits, 1) if is_right(hit)), None)
    answer = results.answer
    return Counter(
        asked=1,
        answerable=question.is_answerable,
        reciprocal=1 / rank if rank else 0,
        answered=bool(answer),
        right=bool(answer and is_right(answer)),
        wrongly_fixed=bool(answer and answer.status == "fixed" and not is_right(answer)),
        offered=any(map(is_right, [answer] if answer else results.candidates)),
    )


def main(data: Path, vendors: Path, homes: Path, held_out: bool) -> None:
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for base, questions in sites(data, vendors, homes):
        for question in (one for one in questions if one.is_held_out == held_out):
            counts = tally(question, base.ask(question.text, version=question.version))
            totals[f"{question.suite} {question.form}"].update(counts)
            if question.form and question.suite != "duplicates":
                totals[f"all reports, {question.form}"].update(counts)
    print("| Questions | Asked | MRR@10 | Answers right | Wrongly told fixed | In the answer or causes |")
    for name, one in sorted(totals.items()):
        mrr, offered = (one[count] / max(one["answerable"], 1) for count in ("reciprocal", "offered"))
        answers = f"{one['right']} of {one['answered']} | {one['wrongly_fixed']}"
        print(f"| {name} | {one['asked']} | {mrr:.3f} | {answers} | {offered:.0%} |")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), held_out="--held-out" in sys.argv)
