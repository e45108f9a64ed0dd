"""Commands that read: search, ask, show and eval."""

import sys
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

import click

from kb.cli.common import bold, dim, json_option, marked, open_base, print_json, safe, show_result

if TYPE_CHECKING:
    from kb.views import Answer, Hit, Results

_COLOURS = {"fixed": "green", "solved": "green", "open": "red", "limitation": "magenta"}
# A question may hold words that look like options, such as -110 or --no-fusion.
_QUESTION = {"ignore_unknown_options": True}
_words = click.argument("words", nargs=-1, required=True, type=click.UNPROCESSED)
_public = click.option("--public", is_flag=True, help="See only what an anonymous reader sees.")


def _query(words: tuple[str, ...]) -> str:
    # In an ASCII locale, Chinese arguments arrive as escaped bytes.
    data = sys.stdin.buffer.read(2**20) if words == ("-",) else " ".join(words).encode(errors="surrogateescape")
    return data.decode(errors="replace")


@click.command(context_settings=_QUESTION)
@_words
@click.option("--limit", default=10, show_default=True, help="Hits to list.")
@click.option("--offset", default=0, help="Hits to skip.")
@click.option("--explain", is_flag=True, help="Show how each word matched and what each hit scored for.")
@_public
@json_option
def search(words: tuple[str, ...], limit: int, offset: int, explain: bool, public: bool, as_json: bool) -> None:
    """List the passages that match.

    \b
      kb search 显存 不足
      kb search '"device not found" -docker kind:faq'
      kb search - < crash.log
    """
    base = open_base()
    results = base.search(_query(words), limit=limit, offset=offset, staff=not public, explain=explain)
    if as_json:
        return print_json(results.as_json())
    _print_words(results, explain)
    _print_hits(results.hits, base.settings.base_url, offset)
    if not results.hits:
        click.echo("Nothing matches." if base.index.size() else "There is nothing here yet: see `kb import`.")
    return None


@click.command(context_settings=_QUESTION)
@_words
@click.option("--version", help="Your version: says whether it has the fix.")
@click.option("--component", help="Look only in this component's release notes.")
@_public
@json_option
def ask(words: tuple[str, ...], version: str | None, component: str | None, public: bool, as_json: bool) -> None:
    """Answer a question with a quotation, list its possible causes, or say that nothing fits.

    \b
      kb ask "why does bertlarge hang on i20"
      kb ask 升级后查询变慢 --version 7.1.2
      kb ask - < ticket.txt
    """
    base = open_base()
    results = base.ask(_query(words), version=version, component=component, staff=not public)
    if as_json:
        return print_json(results.as_json())
    _print_words(results, False)
    site = base.settings.base_url or ""
    if answer := results.answer:
        click.secho(safe(answer.text), fg=_COLOURS.get(answer.status), bold=True)
        _print_source(answer, site, "  ", whole=True)
    elif results.candidates:
        _print_causes(results, site)
    else:
        click.echo(bold("Nothing here answers that.") + " The nearest passages:\n" * bool(results.hits))
        _print_hits(results.hits[:3], site, 0)
    click.echo(dim(f"To ask people: {site}/ask"))
    return None


def _print_source(answer: "Answer", site: str, margin: str, whole: bool = False) -> None:
    if answer.staff_only or answer.staff_fields:
        click.secho(f"{margin}Staff only: {', '.join(answer.staff_fields) or 'this answer'}", fg="yellow")
    if whole:
        entry = answer.entry
        quoted = safe(entry.text) + "\n…" * entry.is_cut if entry else marked(answer.quote, answer.highlights)
        click.echo(f"\n{indent(quoted, margin + '│ ', lambda _: True)}\n")
    click.echo(f"{margin}{safe(' › '.join(filter(None, [answer.title, answer.section])))}")
    click.echo(f"{margin}{dim(site + answer.url)}\n")


def _print_causes(results: "Results", site: str) -> None:
    click.echo(f"{bold('Possible causes.')} Nothing here is sure to be this problem.\n")
    for number, cause in enumerate(results.candidates, 1):
        lines = [marked(cause.quote, cause.highlights), safe(cause.text)]
        lines += [f"+ {safe(remark)}" for remark in cause.matches]
        lines += [click.style(f"- {safe(remark)}", fg="yellow") for remark in cause.differs]
        click.echo(f"{number:>2}. " + indent("\n".join(lines), "    ").lstrip(" "))
        _print_source(cause, site, "    ")
    for refinement in results.refinements:
        click.echo(f"{bold(refinement.question)} --{refinement.parameter} {safe(' | '.join(refinement.choices))}")


def _print_words(results: "Results", every: bool) -> None:
    for phrase in results.missing_phrases:
        click.echo(f"Nothing matches with the exact phrase {bold(phrase)}, so its words were searched for.\n")
    for correction in results.corrections:
        click.echo(f"Searched for {bold(correction.searched)} instead of {safe(correction.typed)}.\n")
    if every:
        for word in results.words:
            click.echo(
                f"{bold(word.text)} → " + (safe(f"{word.matched} ({word.via})") if word.matched else dim("nothing"))
            )
        click.echo()


def _print_hits(hits: list["Hit"], base_url: str | None, offset: int) -> None:
    for number, hit in enumerate(hits, offset + 1):
        badge = click.style(f"  {hit.status}", fg=_COLOURS[hit.status]) if hit.status in _COLOURS else ""
        place = bold(hit.title) + (dim(f" › {hit.section}") if hit.section else "")
        lines = [marked(hit.text, hit.highlights, hit.excerpt)]
        if hit.repeats:
            lines.append(dim("also in " + ", ".join(one.version or one.title for one in hit.repeats)))
        if hit.explanation:
            shares = sorted(hit.explanation.items(), key=lambda share: -abs(share[1]))
            lines.append(dim(f"score {hit.score}: " + ", ".join(f"{name} {value:+.2f}" for name, value in shares)))
        lines.append(dim((base_url or "") + hit.url))
        click.echo(f"{number:>2}. {place}{badge}{dim('  staff only') if hit.staff_only else ''}")
        click.echo(indent("\n".join(lines), "    ") + "\n")


@click.command()
@click.argument("link")
@click.option("--original", is_flag=True, help="Print the file as it was imported.")
@json_option
def show(link: str, original: bool, as_json: bool) -> None:
    """Print a document, given its address or a link to it."""
    from corpus.text.markup import plain_text
    from kb.documents import document_view
    from kb.documents.addresses import address_in

    base = open_base()
    if original:
        text = document_view.original(base.database, address_in(link), staff=True)
        return show_result(as_json, {"original": text}, safe(text))
    view = base.document(address_in(link), staff=True)
    if as_json:
        return print_json(view)
    about = view.summary
    facts = [
        about.kind.replace("_", " "),
        about.product,
        about.version,
        f"{about.date:%Y-%m-%d}" if about.date else None,
        *about.tags,
    ]
    click.echo(f"{bold(about.title)}\n{dim(' · '.join(filter(None, facts)))}\n\n{safe(view.text)}")
    for reply in view.replies:
        heading = " · ".join(filter(None, [reply.author or "reply", "accepted" * reply.accepted]))
        click.echo(f"\n{dim(f'── {heading}')}\n{safe(plain_text(reply.html))}")
    return None


@click.command("eval")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--misses", is_flag=True, help="List the questions whose passage is not first.")
@json_option
def evaluate(file: Path, misses: bool, as_json: bool) -> None:
    """Score search on your own questions.

    FILE has one JSON object a line: "query", and as "key" some words of the passage that should be found.
    Leave the key out for a question that should get no answer. An optional "set" groups the scores.
    """
    from kb.search.evaluation import evaluate_file

    scores = evaluate_file(open_base(), file)
    if as_json:
        return print_json(scores)
    for miss in scores.misses if misses else ():
        click.echo(f"{safe(miss.query)} {dim(f'→ rank {miss.rank or chr(8212)}')}")
    for name, value in scores.mrr.items():
        click.echo(f"MRR@10 {value:.3f}  {safe(name)}")
    shares = {"answered": scores.answered, "of those, right": scores.right, "silent where it should be": scores.silent}
    click.echo("; ".join(f"{name} {value:.0%}" for name, value in shares.items() if value is not None))
    return None


COMMANDS = (search, ask, show, evaluate)
