"""Who is acting, and what their role allows."""

from dataclasses import dataclass, fields
from datetime import datetime
from hashlib import sha256
from typing import Literal, TypeGuard

from sqlalchemy import ColumnElement, Connection, select

from indexer.text.folding import stored_fold
from kb.db.database import Row
from kb.db.tables.community import users
from kb.errors import Forbidden, NotFound
from kb.user_input import clean

Role = Literal["member", "staff", "admin"]
ROLES: tuple[Role, ...] = ("member", "staff", "admin")


@dataclass(frozen=True, slots=True, eq=False)
class User:
    id: int
    name: str
    role: Role
    email: str | None
    wants_mail: bool
    language: str
    about: str
    reputation: int
    newcomer: bool  # their posts wait for review
    suspended: bool
    joined: datetime
    has_password: bool
    has_identity: bool

    def __eq__(self, other: object) -> bool:
        """Whether it is the same account."""
        return isinstance(other, User) and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    def has_role(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    @property
    def is_staff(self) -> bool:
        return self.has_role("staff")


@dataclass(frozen=True, slots=True, eq=False)
class SignedIn(User):
    """Someone who came in by a password, a token or a provider."""

    password_stamp: str  # a digest of the password hash at sign-in, which shows whether it has changed since


# The command line, which may do anything and owns nothing.
OPERATOR = User(0, "", "admin", None, False, "en", "", 0, False, False, datetime.min, False, False)

USERS = select(
    *(users.c[field.name] for field in fields(User) if field.name in users.c),
    users.c.password_hash.is_not(None).label("has_password"),
    users.c.identity.is_not(None).label("has_identity"),
).where(users.c.name.is_not(None))
WITH_PASSWORD = USERS.add_columns(users.c.password_hash)


def user_from(row: Row) -> User:
    return User(*row[: len(fields(User))])


def signed_in_from(row: Row) -> SignedIn:
    """`row` must come from the `WITH_PASSWORD` query."""
    return SignedIn(*row[: len(fields(User))], password_stamp=_password_stamp(row))  # type: ignore[misc]


def _password_stamp(row: Row) -> str:
    return sha256(f"{row.id} {row.password_hash}".encode()).hexdigest()[:16]


def signed_in(connection: Connection, condition: ColumnElement[bool]) -> SignedIn:
    return signed_in_from(connection.execute(WITH_PASSWORD.where(condition)).one())


def password_stamp(connection: Connection, condition: ColumnElement[bool]) -> str:
    """Returns a digest that changes whenever the account's password does, or "" if there is no such account."""
    return _password_stamp(row) if (row := connection.execute(WITH_PASSWORD.where(condition)).first()) else ""


def name_key(name: str) -> str:
    return stored_fold(clean(name).strip()).casefold()


def find(connection: Connection, condition: ColumnElement[bool]) -> User | None:
    row = connection.execute(USERS.where(condition)).first()
    return user_from(row) if row else None


def named(connection: Connection, name: str) -> User:
    if user := find(connection, users.c.name_key == name_key(name)):
        return user
    raise NotFound(f"no account is named {name[:40]!r}")


def is_staff(reader: User | None) -> TypeGuard[User]:
    return reader is not None and reader.is_staff


def require(user: User, role: Role) -> None:
    if not user.has_role(role):
        raise Forbidden("Your account is not allowed to do this.")


def require_same_password(connection: Connection, user: User) -> None:
    """Call this in the transaction that grants access, so that a request under way fails after a password change."""
    if isinstance(user, SignedIn) and user.password_stamp != password_stamp(connection, users.c.id == user.id):
        raise Forbidden("The password has just been changed. Sign in again.")


def require_reviewed(user: User) -> None:
    if user.newcomer:
        raise Forbidden("You can do this once your first post has been approved.")
