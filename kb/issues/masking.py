"""Take secrets and addresses out of pasted text before any of it is kept."""

import re

_MASK = "***"
_NAME = (
    r"pass(?:word|wd|phrase)?|pwd|secret|token|(?:api|access|secret|private)[_-]?key|credentials?|cookie"
    r"|密[码碼钥鑰]|口令|金鑰"
)
_SECRETS = re.compile(
    rf"""
      -----BEGIN[A-Z\ ]*KEY-----.*?(?:-----END[A-Z\ ]*KEY-----|\Z)
    | (?P<named>(?:{_NAME})["']?\s*(?:[:=：]|是|[为為](?=\s*[!-~])|\bis\b)\s*
      |--(?:{_NAME})\ |\b(?:bearer|basic)\ |identified\ by\ )
      (?:"[^"\n]*"|'[^'\n]*'|[^\s,;&，。]+)
    | (?P<option>\ -p)(?=\S*[\d@!])\S{{4,}}                              # mysql -psecret1
    | (?<![\w.+-])[\w.+-]{{1,64}}(?::[^\s@/]{{1,100}})?@[\w-]+(?:\.[\w-]+)*(?::\d+)?   # mail, and user:password@host
    | (?<![\d.])\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?![\d.]\d)
    | (?<![\w:])(?:[0-9a-f]{{1,4}}:){{2,7}}(?::|:?[0-9a-f]{{1,4}})(?::[0-9a-f]{{1,4}}){{0,5}}(?![\w:])
    | (?<!\d)1[3-9]\d{{9}}(?!\d)                                         # a mobile number
    | (?<![\w+/=-])(?=[\w+/=-]{{0,200}}\d[\w+/=-]{{0,200}}\d)
      [A-Za-z0-9+/=_-]*[A-Za-z0-9+]{{20}}[A-Za-z0-9+/=_.-]*  # keys
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII,
)


def masked(text: str, limit: int) -> str:
    """At most `limit` characters."""
    return _SECRETS.sub(lambda found: (found["named"] or found["option"] or "") + _MASK, text[: limit * 4])[:limit]
