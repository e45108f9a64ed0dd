"""The addresses of a Discuz! thread."""

import re

POST_LINK = re.compile(r"""goto=findpost[^\]"'\s]{0,60}?[&;]pid=(\d+)""")  # in BBCode or HTML
_THREAD = re.compile(r"(?:[?&]tid=|/thread-)(\d+)")


def old_paths(tid: str) -> list[str]:
    """The usual address first, then the rewritten one and those of earlier versions."""
    return [f"/forum.php?mod=viewthread&tid={tid}", f"/thread-{tid}-1-1.html", f"/viewthread.php?tid={tid}"]


def thread_id(address: str) -> str | None:
    found = _THREAD.search(address)
    return found[1] if found else None
