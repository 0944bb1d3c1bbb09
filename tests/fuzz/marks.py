"""Generated SQL is text in which control characters bracket the parts that may be simplified.

Building strings costs far less than building trees, and only a failure needs the structure.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """What a part is: an expression of some type, a query or a clause. The value opens it."""

    INTEGER = "\x10"
    DECIMAL = "\x11"
    DOUBLE = "\x12"  # multiples of a power of two, so that sums are exact in any order
    TEXT = "\x13"
    DATE = "\x14"
    TIMESTAMP = "\x15"
    TIME = "\x16"
    INTERVAL = "\x17"  # without months, or equal intervals would differ when added to a date
    BOOLEAN = "\x18"
    INEXACT = "\x19"  # engines differ in its last digits, so it is only ever a result column
    QUERY = "\x1a"
    OPTIONAL = "\x1b"


SQL_TYPES = {
    Kind.INTEGER: "BIGINT",
    Kind.DECIMAL: "DECIMAL(12,2)",
    Kind.DOUBLE: "DOUBLE PRECISION",
    Kind.TEXT: "VARCHAR",
    Kind.DATE: "DATE",
    Kind.TIMESTAMP: "TIMESTAMP",
    Kind.TIME: "TIME",
    Kind.INTERVAL: "INTERVAL",
    Kind.BOOLEAN: "BOOLEAN",
}
ORDERED = "/* ordered */"  # ends a query whose rows must come in one order

_CLOSE = "\x1f"
_MARKS = "".join(Kind) + _CLOSE
_MARK = re.compile(f"[{_MARKS}]")
_POSTGRESQL_ONLY = re.compile(r"/\*postgresql:(.*?)\*/")


class Part(NamedTuple):
    kind: Kind
    start: int
    stop: int


def mark(kind: Kind, text: str) -> str:
    return kind + text + _CLOSE


def optional(text: str) -> str:
    return mark(Kind.OPTIONAL, text)


def unmarked(text: str) -> str:
    return text.encode().translate(None, _MARKS.encode()).decode()


def postgresql_only(text: str) -> str:
    """A comment for the other engines."""
    return f"/*postgresql:{text}*/"


def for_postgresql(sql: str) -> str:
    return _POSTGRESQL_ONLY.sub(r"\1", sql)


def parts(text: str) -> Iterator[Part]:
    """Each with its marks, and after the parts that it holds."""
    opened: list[int] = []
    for found in _MARK.finditer(text):
        if found[0] == _CLOSE:
            start = opened.pop()
            yield Part(Kind(text[start]), start, found.end())
        else:
            opened.append(found.start())
