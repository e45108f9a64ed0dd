"""Reduce a pasted log to what would be the same on another machine: its messages, codes and function names."""

import re

_MAX_LINES = 12
_MAX_LINE = 400
_MAX_FRAMES = 4

_VOLATILE = re.compile(
    r"""
      \d{4}[-/]\d\d[-/]\d\d[T\ _]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:\ ?(?:Z|[+-]\d\d:?\d\d))?  # date and time
    | \b(?:[IWEF]\d{4}\ |[A-Z][a-z]{2}\ +\d\d?\ )?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:\ +\d+\b)?   # time alone, glog, syslog
    | \[\s*\d+\.\d{3,}\]                                                                  # seconds since boot
    | \b0x[0-9a-f]{9,}\b | \+0x[0-9a-f]+\b                                                # addresses, but not codes
    | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b | \b[0-9a-f]{24,}\b                 # ids and hashes
    | \b[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.\d\b                                         # PCI slots
    | \b\d{1,3}(?:\.\d{1,3}){3}:\d+\b
    | \b(?:pid|tid|thread|goroutine|seq)[\ =:\#]*\d+\b | (?<=[a-z])\[\d{3,}\](?=:)
    | \bline\ \d+\b(?=,) | (?<=\.[a-z]{2}):\d+\b | (?<=\.cpp):\d+\b | ^\#\d+\ (?=\s*0x)
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_ADDRESS = re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}\b")
_FAULT = re.compile(
    r"error|fail|fatal|panic|exception|fault|abort|denied|refused|timed? ?out|cannot|unable|invalid|错误|失败|异常",
    re.IGNORECASE,
)
_ROUTINE = re.compile(r"\b(?:INFO|DEBUG|TRACE)\b")
_MESSAGE = re.compile(
    r"\b(?:ERROR|FATAL|WARN(?:ING)?)\b|\[(?:error|warn(?:ing)?)\]"
    r"|(?:Error|Exception|error|panic)(?: \d+)?(?: \(\w+\))?:"
)


_FRAME = re.compile(
    r"""
      ^\s*at\ (?:async\ |new\ )?(?P<java>[\w$.<>/]+)\ ?\(.*\)                    # Java, JavaScript, C#
    | ^\s*File\ "[^"]+",\ line\ \d+,\ in\ (?P<python>\S+)
    | ^\s*(?:\#\d+|\d+:)\s+(?:0x[0-9a-f]+\ (?:in|-)\ )?(?P<native>[\w:<>.~]*(?:::|_)[\w:<>~]+)  # C, C++, Rust
    | ^\s*(?P<go>[\w./-]+\.(?:\(\*?\w+\)\.)?[\w.]+)\((?:0x|\{|\.\.\.|\)$)
    | ^\s*(?:at\ )?[\w./@-]*/[\w.@-]+\.\w{1,4}:\d+(?::\d+)?(?:\ \+0x[0-9a-f]+)?\s*$   # only a frame's file
    | ^\s*(?:goroutine\ \d+\ \[|Traceback\ \(most|\.\.\.\ \d+\ more)
    """,
    re.VERBOSE,
)
_JSON = re.compile(r'[{,]\s*"[^"]{1,60}"\s*:|="|\["')
CHINESE = re.compile("[\u4e00-\u9fff]")


def is_pasted(text: str) -> bool:
    """The quotes, dashes and colons in a ticket, a log or an error must not be read as search syntax."""
    return "\n" in text.strip() or len(text) > 300 or any(sign.search(text) for sign in (_VOLATILE, _MESSAGE, _JSON))


def without_circumstances(line: str) -> str:
    return _ADDRESS.sub(" ", _VOLATILE.sub(" ", line))


def telling_lines(lines: list[str]) -> dict[int, tuple[str, bool]]:
    """Map the position of each line that a program printed to its telling words, and whether it is a stack frame.

    The words are empty for a line that is routine, repeats another, or is too far from the fault.
    """
    frames: dict[int, str] = {}
    messages: dict[int, str] = {}
    is_inverted = False
    for n, line in enumerate(line[: 4 * _MAX_LINE] for line in lines):
        if frame := _FRAME.match(line):
            frames[n] = " ".join(re.findall(r"\w+", frame[frame.lastgroup])[-2:]) if frame.lastgroup else ""
            is_inverted |= bool(frame["python"])  # Python prints the top of the stack last.
        elif _MESSAGE.search(line) or _ROUTINE.search(line) or (_VOLATILE.search(line) and not CHINESE.search(line)):
            messages[n] = without_circumstances(line).strip()[:_MAX_LINE]
    top = [n for n in sorted(frames, reverse=is_inverted) if frames[n]][:_MAX_FRAMES]
    kept = _near_faults(messages, is_all=len(messages) == len(lines))
    return {n: (text if n in top else "", True) for n, text in frames.items()} | {
        n: (text if n in kept else "", False) for n, text in messages.items()
    }


def _near_faults(messages: dict[int, str], is_all: bool) -> list[int]:
    distinct = sorted({re.sub(r"\d+", "0", text): n for n, text in reversed(messages.items())}.values())
    kept = [n for n in distinct if _FAULT.search(messages[n]) or not _ROUTINE.search(messages[n])]
    kept = kept or (distinct if is_all or len(distinct) < 3 else [])
    # Keep the first three and last three lines that report a fault, and then the lines nearest to those.
    faults = [n for n in kept if _FAULT.search(messages[n])] or [0, max(kept, default=0)]
    faults = faults[:3] + faults[3:][-3:]
    return sorted(kept, key=lambda n: min(abs(n - fault) for fault in faults))[:_MAX_LINES]
