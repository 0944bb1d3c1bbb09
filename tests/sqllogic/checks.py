"""Runs one record and says how its outcome differs from the expected one."""

import difflib
import itertools

from tests.harness.answers import is_same_number
from tests.harness.csv_rows import TextRow
from tests.harness.session import Session, StatementError
from tests.sqllogic.records import Record

_MAX_DIFF_LINES = 30


def check_record(session: Session, record: Record) -> str | None:
    try:
        result = session.execute(record.sql)
    except StatementError as error:
        return _check_error(record, error)
    if record.sqlstate is not None:
        return f"expected error {record.sqlstate}, but the statement succeeded"
    if record.types is None:
        return None
    if len(result.columns) != len(record.types):
        return f"expected {len(record.types)} columns, got {len(result.columns)}"
    return _check_rows(record, result.rows)


def _check_error(record: Record, error: StatementError) -> str | None:
    if record.sqlstate is None:
        return str(error)
    if error.sqlstate != record.sqlstate:
        return f"expected error {record.sqlstate}, got:\n{error}"
    for fragment in record.expected:
        if fragment not in str(error):
            return f'expected the error to say "{fragment}", got:\n{error}'
    return None


def _check_rows(record: Record, rows: list[TextRow]) -> str | None:
    """The file has a line per row, and values as pxq prints them."""
    assert record.types is not None
    actual = [[display(value) for value in row] for row in rows]
    expected = [line.split("\t") for line in record.expected]
    if record.sort == "valuesort":
        return "valuesort is for SQLite's files: use rowsort"
    if record.sort == "rowsort":
        actual.sort()
        expected.sort()
    if len(actual) == len(expected) and all(
        _is_same_row(record.types, *pair) for pair in zip(expected, actual, strict=True)
    ):
        return None
    return diff(["\t".join(row) for row in expected], ["\t".join(row) for row in actual])


def _is_same_row(types: str, expected: list[str], actual: list[str]) -> bool:
    return len(expected) == len(actual) and all(
        wanted == found or (letter == "R" and is_same_number(wanted, found))
        for letter, wanted, found in zip(types, expected, actual, strict=True)
    )


def display(value: str | None) -> str:
    return "NULL" if value is None else value or "(empty)"


def diff(expected: list[str], actual: list[str]) -> str:
    lines = difflib.unified_diff(expected, actual, "expected", "actual", lineterm="", n=2)
    return "\n".join(itertools.islice(lines, _MAX_DIFF_LINES))
