"""Reads the ORDER BY, LIMIT and OFFSET that end a query, which say what order its rows owe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

_SLICE = re.compile(r"(?:\s+LIMIT\s+(?P<limit>\d+))?(?:\s+OFFSET\s+(?P<offset>\d+))?\Z", re.I)
_LAST_ORDER_BY = re.compile(r".*\bORDER\s+BY\b(?P<keys>.*)", re.I | re.DOTALL)
_INNERMOST_PARENTHESES = re.compile(r"\([^()]*\)")
_DIRECTION = re.compile(r"(?:\s+(?:ASC|DESC))?(?:\s+NULLS\s+(?:FIRST|LAST))?\s*\Z", re.I)
_COLUMN_KEY = re.compile(r"(?:\w+\.)?(?P<name>\w+)")
_FROM = re.compile(r"\bFROM\b", re.I)
_FIXES_COLUMNS = re.compile(r"\b(?:DISTINCT|UNION|INTERSECT|EXCEPT|ALL)\b", re.I)


class SortColumns(NamedTuple):
    positions: Sequence[int]
    hidden_count: int = 0  # of columns added to the query's own


@dataclass(frozen=True)
class QueryTail:
    unsliced: str  # the query without its LIMIT and OFFSET
    order_keys: list[str]  # without their directions
    offset: int
    limit: int | None

    def with_keys_selected(self, column_names: Sequence[str]) -> tuple[Self, SortColumns]:
        """Ties show only if every sort key is a result column, so those that are not are added.
        Where that would change the query's rows, no ties are allowed."""
        names = [name.lower() for name in column_names]
        positions: list[int] = []
        hidden: list[str] = []
        for key in self.order_keys:
            match = _COLUMN_KEY.fullmatch(key)
            name = match["name"].lower() if match else ""
            if name.isdigit():
                positions.append(int(name) - 1)
            elif names.count(name) == 1:
                positions.append(names.index(name))
            else:
                positions.append(len(names) + len(hidden))
                hidden.append(key)
        if not hidden:
            return self, SortColumns(positions)
        outermost = _blank_parentheses(self.unsliced)
        found = _FROM.search(outermost)
        if found is None or _FIXES_COLUMNS.search(outermost):
            return self, SortColumns(range(len(names)))
        head, rest = self.unsliced[: found.start()], self.unsliced[found.start() :]
        widened = f"{head}, {', '.join(hidden)} {rest}"
        return replace(self, unsliced=widened), SortColumns(positions, len(hidden))


def read_tail(query: str) -> QueryTail:
    query = query.rstrip("; \n")
    found = _SLICE.search(query)
    assert found is not None
    unsliced = query[: found.start()]
    return QueryTail(
        unsliced,
        _order_keys(unsliced),
        offset=int(found["offset"] or 0),
        limit=int(found["limit"]) if found["limit"] else None,
    )


def _order_keys(query: str) -> list[str]:
    order_by = _LAST_ORDER_BY.fullmatch(_blank_parentheses(query))
    if order_by is None:
        return []
    keys, start = [], order_by.start("keys")
    for blanked in order_by["keys"].split(","):
        keys.append(_DIRECTION.sub("", query[start : start + len(blanked)]).strip())
        start += len(blanked) + 1
    return keys


def _blank_parentheses(query: str) -> str:
    """Leaves only the outermost query's words, each in its place."""
    count = 1
    while count:
        query, count = _INNERMOST_PARENTHESES.subn(lambda found: "?" * len(found[0]), query)
    return query
