"""Who is acting, and what their role allows."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal, TypeGuard

from sqlalchemy import ColumnElement, Connection, select

from indexer.folding import fold
from kb.community.refusals import Forbidden, clean
from kb.community.tables import users
from kb.database import Row
from kb.errors import NotFound

Role = Literal["member", "staff", "admin"]
ROLES: tuple[Role, ...] = ("member", "staff", "admin")


@dataclass(frozen=True, slots=True)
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

    def has_role(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    @property
    def is_staff(self) -> bool:
        return self.has_role("staff")


# The command line, which may do anything and owns nothing.
OPERATOR = User(0, "", "admin", None, False, "en", "", 0, False, False, datetime.min, False, False)

USERS = select(
    *(users.c[field.name] for field in fields(User) if field.name in users.c),
    users.c.password_hash.is_not(None).label("has_password"),
    users.c.identity.is_not(None).label("has_identity"),
).where(users.c.name.is_not(None))


def user_from(row: Row) -> User:
    return User(*row[: len(fields(User))])


def name_key(name: str) -> str:
    return fold(clean(name).strip()).casefold()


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


def require_reviewed(user: User) -> None:
    if user.newcomer:
        raise Forbidden("You can do this once your first post has been approved.")
