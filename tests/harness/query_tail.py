"""Reads the ORDER BY, LIMIT and OFFSET that end a query, which say what order its rows owe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_SLICE = re.compile(r"(?:\s+LIMIT\s+(?P<limit>\d+))?(?:\s+OFFSET\s+(?P<offset>\d+))?\Z", re.I)
_LAST_ORDER_BY = re.compile(r".*\bORDER\s+BY\b(?P<keys>.*)", re.I | re.DOTALL)
_INNERMOST_PARENTHESES = re.compile(r"\([^()]*\)")
_COLUMN_KEY = re.compile(
    r"\s*(?:\w+\.)?(?P<name>\w+)(?:\s+(?:ASC|DESC))?(?:\s+NULLS\s+(?:FIRST|LAST))?\s*", re.I
)


@dataclass(frozen=True)
class QueryTail:
    unsliced: str  # the query without its LIMIT and OFFSET
    order_keys: list[str]
    offset: int
    limit: int | None

    def order_columns(self, column_names: Sequence[str]) -> Sequence[int]:
        """A key that is not plainly a result column hides the ties, so none are allowed."""
        names = [name.lower() for name in column_names]
        columns = []
        for key in self.order_keys:
            match = _COLUMN_KEY.fullmatch(key)
            name = match["name"].lower() if match else ""
            if name.isdigit():
                columns.append(int(name) - 1)
            elif names.count(name) == 1:
                columns.append(names.index(name))
            else:
                return range(len(names))
        return columns


def read_tail(query: str) -> QueryTail:
    query = query.rstrip("; \n")
    found = _SLICE.search(query)
    assert found is not None
    unsliced = query[: found.start()]
    outermost, count = unsliced, 1
    while count:
        outermost, count = _INNERMOST_PARENTHESES.subn(" ? ", outermost)
    order_by = _LAST_ORDER_BY.fullmatch(outermost)
    return QueryTail(
        unsliced,
        order_keys=order_by["keys"].split(",") if order_by else [],
        offset=int(found["offset"] or 0),
        limit=int(found["limit"]) if found["limit"] else None,
    )
