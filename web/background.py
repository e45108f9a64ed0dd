"""Work that each server process repeats. All that it needs is in the database."""

import time
from functools import partial

from flask import Flask

from kb.community import jobs, upkeep
from web import mailing
from web.context import Site

_SWEEP_SECONDS = 600


def start(app: Flask, site: Site) -> None:
    swept = time.monotonic()

    def work() -> None:
        nonlocal swept
        jobs.work(site.base)
        if time.monotonic() - swept > _SWEEP_SECONDS:
            swept = time.monotonic()
            upkeep.sweep(site.base)

    for repeated in (site.reload_options, partial(mailing.send_pending, app, site), work):
        site.base.repeat(repeated)
