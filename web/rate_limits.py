"""How often one caller may read, write and try passwords."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from typing import Any

from flask import Flask, current_app, g, request
from flask_limiter import Limiter
from limits import parse
from limits.storage import Storage
from werkzeug.exceptions import TooManyRequests

from kb.community import rates
from kb.community.people import name_key
from kb.community.refusals import Invalid
from kb.database import Database
from web.context import reader

READS_A_MINUTE = 10_000
# Each applies to one route and one account, or one address for those not signed in.
ANONYMOUS_CHANGES = "60 per minute; 600 per hour"
MEMBER_CHANGES = "300 per minute"
STAFF_CHANGES = "6000 per minute"
WRONG_PASSWORDS_FROM_AN_ADDRESS = parse("10 per 15 minutes")  # for one name
WRONG_PASSWORDS_IN_ALL = parse("100 per hour")
LETTERS = parse("5 per hour")  # that can be asked for to one address
_LOOPBACK = ("127.0.0.1", "::1")


class DatabaseStorage(Storage):
    """Lets Flask-Limiter count in the site's database."""

    STORAGE_SCHEME = ["jiehuo"]  # noqa: RUF012  # as the base class declares it

    def __init__(self, uri: str, *, database: Database, **options: Any) -> None:
        super().__init__(uri, **options)
        self._database = database

    @property
    def base_exceptions(self) -> tuple[type[Exception], ...]:
        return ()

    def incr(self, key: str, expiry: int, amount: int = 1) -> int:
        return rates.hit(self._database, key, expiry, amount)

    def get(self, key: str) -> int:
        return rates.window(self._database, key)[0]

    def get_expiry(self, key: str) -> float:
        return rates.window(self._database, key)[1].replace(tzinfo=UTC).timestamp()

    def check(self) -> bool:
        return True

    def reset(self) -> int:
        return rates.clear(self._database)

    def clear(self, key: str) -> None:
        rates.clear(self._database, key)


def init_app(app: Flask, database: Database) -> None:
    """After `access.init_app`, which finds out who is calling and whether they are changing anything."""
    options: dict[str, Any] = {"database": database}
    limiter = Limiter(_caller, default_limits=[_allowance], storage_uri="jiehuo://", storage_options=options)
    limiter.request_filter(lambda: not g.get("changes"))
    limiter.init_app(app)
    app.extensions |= {"change_limiter": limiter, "reads": (0, Counter())}


def _caller() -> str:
    return f"user:{user.id}" if (user := reader()) else f"address:{request.remote_addr}"


def _allowance() -> str:
    return ANONYMOUS_CHANGES if not (user := reader()) else STAFF_CHANGES if user.is_staff else MEMBER_CHANGES


def count_read() -> None:
    """In this process's memory: a shared counter would cost more than the search that it guards."""
    if (address := request.remote_addr) in _LOOPBACK:
        return
    minute, second = divmod(int(time.time()), 60)
    counted_minute, counts = current_app.extensions["reads"]
    if counted_minute != minute:
        current_app.extensions["reads"] = (minute, counts := Counter())
    counts[address] += 1
    if counts[address] > READS_A_MINUTE:
        raise TooManyRequests(retry_after=60 - second)


@contextmanager
def password_attempt(name: str) -> Iterator[None]:
    """Only failures count. One address runs out long before it could lock the owner out."""
    counter, key = current_app.extensions["change_limiter"].limiter, name_key(name)
    limits = [
        (WRONG_PASSWORDS_FROM_AN_ADDRESS, "password", key, request.remote_addr or ""),
        (WRONG_PASSWORDS_IN_ALL, "password", key),
    ]
    if not all(counter.test(*limit) for limit in limits):
        raise TooManyRequests(retry_after=15 * 60)
    try:
        yield
    except Invalid:
        for limit in limits:
            counter.hit(*limit)
        raise


def count_letter(recipient: str) -> None:
    if not current_app.extensions["change_limiter"].limiter.hit(LETTERS, "letter", recipient.strip().lower()):
        raise TooManyRequests(retry_after=3600)
