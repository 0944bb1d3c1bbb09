"""Splits scripts into statements, and writes text into SQL."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?\*/)
      | (?P<quoted>'[^']*'|"[^"]*"|[Ee]'(?:[^'\\]|''|\\.)*'|(?P<tag>\$(?!\d)\w*\$).*?(?P=tag))
      | (?P<unterminated>['"]|/\*)
      | (?P<end>;)
      | \w[\w$#]* | \S""",
    re.VERBOSE | re.DOTALL,
)
# The semicolon after a function's RETURN does not end the function.
_OPEN_FUNCTION = re.compile(
    r"CREATE\s+(OR\s+REPLACE\s+)?FUNCTION\b[^;$']*\bBEGIN\b[^;]*", re.IGNORECASE
)


def split_statements(script: str) -> Iterator[str]:
    """Yields each statement from its first token on, without its semicolon."""
    start = None
    for token in _TOKEN.finditer(script):
        if token["unterminated"]:
            raise ValueError(f"unterminated {token[0]} in: {script}")
        if token["end"]:
            if start is not None and _OPEN_FUNCTION.fullmatch(script, start, token.start()):
                continue
            if start is not None:
                yield script[start : token.start()]
            start = None
        elif start is None and not token["comment"]:
            start = token.start()
    if start is not None:
        yield script[start:]


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: object) -> str:
    return '"' + str(name).replace('"', '""') + '"'
