"""The comparison accepts every correct result and no other: all the other tests lean on it."""

from pathlib import Path

import pytest

from tests.harness.answers import find_difference
from tests.harness.csv_rows import parse_csv
from tests.harness.reference import connect, reference_answer

_TIED = "SELECT i // 100 AS k, i FROM range(300) t(i) ORDER BY k"
_TIED_UNSEEN = "SELECT i FROM range(300) t(i) ORDER BY floor(i / 100) DESC"


@pytest.mark.parametrize(
    ("query", "output", "is_correct"),
    [
        ("SELECT 1 / 3", "0.333333333333333333", True),
        ("SELECT 1 / 3", "0.3333", False),
        ("SELECT 12345678901234567.80", "12345678901234567.8", True),
        ("SELECT 12345678901234567.80", "12345678901234567.81", False),
        ("SELECT '', NULL", '"",', True),
        ("SELECT '', NULL", ',""', False),
        ("SELECT '07'", "7", False),
        ("SELECT 1, 2", "1", False),
        ("VALUES (1), (1), (2)", "2\n1\n1", True),
        ("VALUES (1), (1), (2)", "2\n2\n1", False),
        ("SELECT i FROM range(2) t(i) ORDER BY i DESC", "0\n1", False),
        ("SELECT i FROM range(2) t(i) ORDER BY -i", "0\n1", False),
        ("SELECT i FROM (SELECT i FROM range(2) t(i) ORDER BY i)", "1\n0", True),
        ("SELECT i FROM range(999) t(i) LIMIT 1", "998", True),
        (f"{_TIED} LIMIT 2", "0,99\n0,50", True),
        (f"{_TIED} LIMIT 2", "0,99\n0,99", False),
        (f"{_TIED} LIMIT 2", "0,99\n1,100", False),
        (f"{_TIED} LIMIT 2", "0,99", False),
        (f"{_TIED} LIMIT 2 OFFSET 199", "1,100\n2,299", True),
        (f"{_TIED} LIMIT 2 OFFSET 199", "1,100\n1,101", False),
        (f"{_TIED} OFFSET 299", "2,200", True),
        (f"{_TIED_UNSEEN} LIMIT 2", "299\n250", True),
        (f"{_TIED_UNSEEN} LIMIT 2", "299\n199", False),
        (f"{_TIED_UNSEEN} LIMIT 2 OFFSET 99", "200\n100", True),
        (f"{_TIED_UNSEEN} LIMIT 2 OFFSET 99", "100\n200", False),
    ],
)
def test_verdict(query: str, output: str, is_correct: bool) -> None:
    with connect() as connection:
        answer = reference_answer(connection, query)
    assert (find_difference(answer, parse_csv(f"{output}\n")) is None) == is_correct


_WIDELY_TIED = "SELECT i // 50000 AS k, i, i / 3 FROM range(100000) t(i)"


@pytest.mark.parametrize(
    ("tail", "output", "is_correct"),
    [
        ("ORDER BY k LIMIT 2", "0,49998,16666\n0,3,1", True),
        ("ORDER BY k LIMIT 2", "0,3,1\n0,3,1", False),
        ("ORDER BY k LIMIT 2", "0,3,1\n0,6,1", False),
        ("ORDER BY k LIMIT 2", "0,3,1\n0,60000,20000", False),
        ("ORDER BY k LIMIT 2", "0,3,1\n1,60000,20000", False),
        ("LIMIT 2", "0,3,1\n1,60000,20000", True),
        ("LIMIT 2", "0,3,1\n1,x,20000", False),
    ],
)
def test_verdict_on_ties_too_many_to_list(
    tail: str, output: str, is_correct: bool, tmp_path: Path
) -> None:
    with connect() as connection:
        answer = reference_answer(connection, f"{_WIDELY_TIED} {tail}", tmp_path / "ties")
    assert len(answer.rows) == 2
    assert (find_difference(answer, parse_csv(f"{output}\n")) is None) == is_correct
