"""How often one caller may read, write and try passwords."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from flask import current_app, request
from werkzeug.exceptions import TooManyRequests

from kb.community import rates
from kb.community.people import name_key
from kb.community.refusals import Invalid
from kb.database import now
from web.context import current_base, reader

MINUTE, HOUR = 60, 3600


class Limit(NamedTuple):
    most: int
    seconds: int


READS_A_MINUTE = 10_000
# Each applies to one route and one account, or one address for those not signed in.
ANONYMOUS_CHANGES = [Limit(60, MINUTE), Limit(600, HOUR)]
MEMBER_CHANGES = [Limit(300, MINUTE)]
STAFF_CHANGES = [Limit(6000, MINUTE)]
WRONG_PASSWORDS_FROM_AN_ADDRESS = Limit(10, 15 * MINUTE)  # for one name
WRONG_PASSWORDS_IN_ALL = Limit(100, HOUR)
LETTERS = Limit(5, HOUR)  # that can be asked for to one address
_LOOPBACK = ("127.0.0.1", "::1")


def count_read() -> None:
    """In this process's memory: a shared counter would cost more than the search that it guards."""
    if (address := request.remote_addr) in _LOOPBACK:
        return
    minute, second = divmod(int(time.time()), MINUTE)
    counted_minute, counts = current_app.extensions.get("reads", (0, None))
    if counted_minute != minute:
        current_app.extensions["reads"] = (minute, counts := Counter())
    counts[address] += 1
    if counts[address] > READS_A_MINUTE:
        raise TooManyRequests(retry_after=MINUTE - second)


def count_change() -> None:
    user = reader()
    caller = f"user {user.id}" if user else f"address {request.remote_addr}"
    for limit in ANONYMOUS_CHANGES if not user else STAFF_CHANGES if user.is_staff else MEMBER_CHANGES:
        _count(limit, f"{request.endpoint} {limit.seconds} {caller}")


def count_letter(recipient: str) -> None:
    _count(LETTERS, f"letter {recipient.strip().lower()}")


@contextmanager
def password_attempt(name: str) -> Iterator[None]:
    """Only failures count. One address runs out long before it could lock the owner out."""
    database = current_base().database
    limits = {
        f"password from {request.remote_addr} for {name_key(name)}": WRONG_PASSWORDS_FROM_AN_ADDRESS,
        f"password for {name_key(name)}": WRONG_PASSWORDS_IN_ALL,
    }
    for key, limit in limits.items():
        hits, expires = rates.window(database, key)
        if hits >= limit.most:
            raise _until(expires)
    try:
        yield
    except Invalid:
        for key, limit in limits.items():
            rates.hit(database, key, limit.seconds)
        raise


def _count(limit: Limit, key: str) -> None:
    hits, expires = rates.hit(current_base().database, key, limit.seconds)
    if hits > limit.most:
        raise _until(expires)


def _until(expires: datetime) -> TooManyRequests:
    return TooManyRequests(retry_after=max(math.ceil((expires - now()).total_seconds()), 1))
