"""Work that each server process repeats. All that it needs is in the database."""

import time
from functools import partial

from flask import Flask

from kb.community import jobs, lists, upkeep
from kb.issues import announcing
from web import mailing
from web.context import Site

_SWEEP_SECONDS = 600


def start(app: Flask, site: Site) -> None:
    swept: float | None = None

    def work() -> None:
        nonlocal swept
        if swept is None or time.monotonic() - swept > _SWEEP_SECONDS:
            swept = time.monotonic()
            upkeep.sweep(site.base)
            # Count now, so that a large site's first readers don't wait for it.
            site.base.browse(limit=1)
            lists.questions(site.base, None, limit=1)
            lists.tags(site.base, None)
        jobs.work(site.base)

    for repeated in (site.reload_options, partial(mailing.send_pending, app, site), work):
        site.base.repeat(repeated)
    site.base.repeat(partial(announcing.announce, site.base))
    site.base.repeat(partial(site.searches.flush_if_due, site.base.database))
