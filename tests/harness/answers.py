"""Compares pxq's rows, which are text, with a reference engine's, which are Python values.

The reference's type decides how strict the comparison is. Integers and decimals must be equal.
Floating-point numbers may differ in their last digits, because pxq divides exactly and because
parallel sums add in any order.
"""

import datetime
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from tests.harness.csv_rows import TextRow

Row = tuple[object, ...]

_RELATIVE_TOLERANCE = 1e-9
_ABSOLUTE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Answer:
    """Every result that a query may correctly give."""

    # In order. Where OFFSET or LIMIT cuts through rows that tie, it includes those cut off.
    rows: Sequence[Row]
    # The result columns of the ORDER BY. Rows that tie on them may come in any order.
    order_columns: Sequence[int] = ()
    # The part of the rows that the query returns.
    start: int = 0
    stop: int | None = None
    # Sort keys that the query does not return. They end each of the rows.
    hidden_column_count: int = 0
    # Where too many rows tie to be listed: finds, among all the rows, those like the given ones.
    find_similar: Callable[[Sequence[TextRow]], Sequence[Row]] | None = None


def find_difference(answer: Answer, actual: Sequence[TextRow]) -> str | None:
    """Describes the first way in which the actual rows are not a correct result."""
    expected = answer.rows[answer.start : answer.stop]
    if len(actual) != len(expected):
        return f"expected {len(expected)} rows, got {len(actual)}"
    if not expected:
        return None
    column_count = len(expected[0]) - answer.hidden_column_count
    if len(actual[0]) != column_count:
        return f"expected {column_count} columns, got {len(actual[0])}"
    if answer.hidden_column_count:
        return _find_misplaced_row(answer, column_count, actual)
    for number, (wanted, found) in enumerate(zip(expected, actual, strict=True), start=1):
        if not all(_is_same(wanted[column], found[column]) for column in answer.order_columns):
            return f"row {number} is {found}, but one that sorts like {wanted} belongs there"
    candidates = answer.find_similar(actual) if answer.find_similar else answer.rows
    return _find_unexpected_row(candidates, actual)


def _find_misplaced_row(answer: Answer, column_count: int, actual: Sequence[TextRow]) -> str | None:
    """Each actual row must be one of those that tie for its place."""
    rows, first = answer.rows, 0
    for stop in range(1, len(rows) + 1):
        if stop == len(rows) or not is_tie(rows[first], rows[stop], answer.order_columns):
            tied = [row[:column_count] for row in rows[first:stop]]
            placed = actual[max(first - answer.start, 0) : max(stop - answer.start, 0)]
            if problem := _find_unexpected_row(tied, placed):
                return problem
            first = stop
    return None


def _find_unexpected_row(candidates: Sequence[Row], actual: Iterable[TextRow]) -> str | None:
    """Pairs each actual row with a candidate of its own. Exact columns narrow the search."""
    samples = [_first_value(column) for column in zip(*candidates, strict=True)]
    is_exact = [not isinstance(sample, float) for sample in samples]
    unpaired: dict[Row, list[Row]] = {}
    for row in reversed(candidates):
        unpaired.setdefault(tuple(itertools.compress(row, is_exact)), []).append(row)
    for found in actual:
        typed = map(_parse_like, samples, found)
        similar = unpaired.get(tuple(itertools.compress(typed, is_exact)), [])
        for index in reversed(range(len(similar))):
            if all(map(_is_same, similar[index], found)):
                del similar[index]
                break
        else:
            left = [row for rows in [similar, *unpaired.values()] for row in rows]
            return f"unexpected row {found}; rows not yet matched include {left[:3]}"
    return None


def _first_value(column: Iterable[object]) -> object:
    return next((value for value in column if value is not None), None)


def _is_same(expected: object, actual: str | None) -> bool:
    if isinstance(expected, float) and actual is not None:
        return is_same_number(expected, actual)
    return expected == _parse_like(expected, actual)


def is_tie(left: Row, right: Row, order_columns: Sequence[int]) -> bool:
    pairs = ((left[column], right[column]) for column in order_columns)
    return all(
        is_same_number(one, other)
        if isinstance(one, float) and isinstance(other, float)
        else one == other
        for one, other in pairs
    )


def is_same_number(expected: float | str, actual: float | str) -> bool:
    try:
        wanted, found = float(expected), float(actual)
    except ValueError:
        return False
    if math.isnan(wanted):
        return math.isnan(found)
    return math.isclose(wanted, found, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE)


def _parse_like(sample: object, text: str | None) -> object:
    """Text that is no value of the sample's type stays text, and so equals no such value."""
    if text is None:
        return None
    try:
        match sample:
            case bool():
                return {"true": True, "false": False}.get(text, text)
            case int() | Decimal():
                return Decimal(text)
            case datetime.datetime():
                return datetime.datetime.fromisoformat(text)
            case datetime.date():
                return datetime.date.fromisoformat(text)
            case _:
                return text
    except (ValueError, InvalidOperation):
        return text
