"""A peer's answer is judged as pxq's is, except that it may round quotients as it likes."""

import bisect
import datetime
import math
from collections.abc import Callable, Sequence
from decimal import Decimal

from tests.harness.answers import Answer, Row, find_difference

_RELATIVE_TOLERANCE = 1e-4
_ABSOLUTE_TOLERANCE = 0.01  # some engines cut a quotient of money to its two places


def find_peer_difference(answer: Answer, rows: Sequence[Row]) -> str | None:
    if not rows or not answer.rows:
        return find_difference(answer, [()] * len(rows))
    writers = [_writer(column) for column in zip(*answer.rows, strict=True)]
    texts = [
        tuple(
            None if value is None else write(value)
            for write, value in zip(writers, row, strict=False)
        )
        for row in rows
    ]
    return find_difference(answer, texts)


def _writer(expected: Sequence[object]) -> Callable[[object], str]:
    """Writes a peer's value as pxq would write the same in that column."""
    sample = next((value for value in expected if value is not None), None)
    if isinstance(sample, bool):
        return lambda value: "true" if value else "false"
    if isinstance(sample, float | Decimal):
        numbers = sorted(value for value in expected if isinstance(value, float | Decimal))
        return lambda value: str(_nearest(numbers, value, isinstance(sample, float)))
    if isinstance(sample, datetime.datetime) and sample.tzinfo is None:
        return lambda value: str(value).removesuffix("+00:00")  # some peers give every time a zone
    return lambda value: value.decode() if isinstance(value, bytes) else str(value)


def _nearest(numbers: list[float | Decimal], value: object, is_quotient: bool) -> object:
    """The right number that the value is a rounding of, or else the value."""
    if not isinstance(value, float) and not (is_quotient and isinstance(value, int | Decimal)):
        return value
    found = float(value)
    place = bisect.bisect(numbers, found)
    nearest = min(numbers[max(place - 1, 0) : place + 1], key=lambda one: abs(float(one) - found))
    is_close = math.isclose(
        nearest, found, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE
    )
    return nearest if is_close else value
