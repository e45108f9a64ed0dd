"""Why a request is turned down. The site translates these messages, so each is a literal with named values."""

from kb.errors import KnowledgeBaseError


class Refusal(KnowledgeBaseError):
    def __init__(self, template: str, **values: object) -> None:
        super().__init__(template % values)
        self.template = template
        self.values = values


class Invalid(Refusal):
    """The input is at fault."""


class Forbidden(Refusal):
    """This person may not do that."""


class Conflict(Refusal):
    """Things are no longer as the request assumes."""


def clean(text: str) -> str:
    """Text that every database accepts."""
    return text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n")


def one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def within(text: str, limit: int) -> str:
    if len(text) > limit:
        raise Invalid("“%(start)s…” is too long: the limit is %(limit)s characters.", start=text[:12], limit=limit)
    return text
