"""Commands that run and maintain the site."""

import os

import click

from kb.cli.common import counted, json_option, open_base, progress_bar, show_result

_host = click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines connect.")
_port = click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))


@click.command()
@_host
@_port
@click.option("--workers", type=click.IntRange(1), help="Processes.  [default: one a core, up to 4]")
def serve(host: str, port: int, workers: int | None) -> None:
    """Serve the site and its API."""
    from kb.server import supervisor

    supervisor.serve(host, port, workers)


@click.command()
@_host
@_port
def demo(host: str, port: int) -> None:
    """Serve sample content, from a temporary folder that never touches your own data."""
    import subprocess
    import sys
    from importlib.resources import files

    from indexer.engines import DEFAULT_ENGINE
    from kb.scratch import scratch_folder
    from kb.server import supervisor
    from kb.settings import DEMO_MARK

    with scratch_folder() as folder:
        (folder / DEMO_MARK).touch()
        os.environ |= {"KB_HOME": str(folder), "KB_ENGINE": DEFAULT_ENGINE}
        sample = files("kb") / "sample"
        click.echo("Loading the sample…")
        command = [sys.executable, "-m", "kb", "import", "--source", "sample", str(sample)]
        if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
            sys.exit(1)  # the import has said why
        supervisor.serve(host, port, 1)


@click.command()
@json_option
def reindex(as_json: bool) -> None:
    """Rebuild the search index from the database. The old one serves meanwhile."""
    base = open_base()
    base.index.rebuild()
    size, engine = base.index.size(), base.index.live().stamp.engine
    show_result(as_json, {"passages": size, "engine": engine}, f"Indexed {counted(size, 'passage')} with {engine}.")


@click.command()
@click.option("--afresh", is_flag=True, help="Delete the stored vectors first, if another model now has the same name.")
@json_option
def embed(afresh: bool, as_json: bool) -> None:
    """Compute the vectors that KB_EMBEDDING_MODEL needs now, rather than in the server's background."""
    if not (embeddings := open_base().retriever.embeddings):
        raise click.ClickException("set KB_EMBEDDING_MODEL to a model's name or folder first")
    with progress_bar("Embedding") as show:
        count = embeddings.embed_all(show, afresh=afresh)
    show_result(as_json, {"vectors": count}, f"{counted(count, 'vector')} ready.")


COMMANDS = (serve, demo, reindex, embed)
