"""Makes a failing case as small as it can while it still fails in the same way."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from tests.fuzz.judge import Case
from tests.fuzz.marks import Kind, Part, parts, unmarked
from tests.fuzz.schema import COMMON_VALUES

Predicate = Callable[[Case], bool]


def shrink(case: Case, fails: Predicate, seconds: float) -> Case:
    deadline = time.monotonic() + seconds

    def fails_in_time(candidate: Case) -> bool:
        return time.monotonic() < deadline and fails(candidate)

    case = _shrink_query(case, fails_in_time)
    used = [table for table in case.tables if re.search(rf"\b{table.name}\b", case.query)]
    case = replace(case, tables=used)
    for index in range(len(used)):
        case = _shrink_table(case, index, fails_in_time)
    return _shrink_query(case, fails_in_time)


def _shrink_query(case: Case, fails: Predicate) -> Case:
    """A simplification may make the query invalid. Then no reference runs it, so it passes."""
    while True:
        candidates = (replace(case, query=query) for query in _simpler_queries(case.query))
        simpler = next(filter(fails, candidates), None)
        if simpler is None:
            return case
        case = simpler


def _simpler_queries(query: str) -> Iterator[str]:
    """The largest parts come first."""
    found = sorted(parts(query), key=lambda part: part.start - part.stop)
    for part in found:
        for text in _replacements(query, part, found):
            yield query[: part.start] + text + query[part.stop :]


def _replacements(query: str, part: Part, found: list[Part]) -> Iterator[str]:
    if part.kind is Kind.OPTIONAL:
        yield ""
        return
    if part.kind is Kind.INEXACT:
        yield "1"
    elif part.kind in COMMON_VALUES and "." in unmarked(query[part.start : part.stop]):
        yield COMMON_VALUES[part.kind][0]
    for inner in found:
        if inner.kind is part.kind and part.start < inner.start < part.stop:
            yield query[inner.start : inner.stop]


def _shrink_table(case: Case, index: int, fails: Predicate) -> Case:
    """Tries to do without each half of the rows, then each quarter, and so on."""
    size = len(case.tables[index].rows)
    while size > 0:
        start = 0
        while start < len(rows := case.tables[index].rows):
            tables = list(case.tables)
            tables[index] = replace(tables[index], rows=rows[:start] + rows[start + size :])
            if fails(candidate := replace(case, tables=tables)):
                case = candidate
            else:
                start += size
        size //= 2
    return case
