"""Runs a query on every engine that is needed to tell whether pxq is right."""

import math
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

from tests.fuzz.engines import CRASH, DuckDB, Outcome, PostgreSQL, Pxq, Refusal
from tests.fuzz.marks import ORDERED, Kind, unmarked
from tests.fuzz.schema import Table
from tests.harness.answers import Row

_TOLERANCE = 1e-9


class Verdict(Enum):
    AGREED = "agreed with DuckDB"
    DUCKDB_REFUSED = "agreed with PostgreSQL, where DuckDB gave an error"
    DUCKDB_OUTVOTED = "agreed with PostgreSQL, where DuckDB gave other rows"
    UNCHECKED = "agreed only across configurations, since both references gave errors"
    WRONG = "gave rows that no reference gave"
    INCONSISTENT = "differed between configurations"
    REFUSED = "gave an error"
    CRASHED = "crashed or hung"

    @property
    def is_failure(self) -> bool:
        return self in (Verdict.WRONG, Verdict.INCONSISTENT, Verdict.REFUSED, Verdict.CRASHED)


@dataclass(frozen=True)
class Case:
    tables: list[Table]
    query: str  # with its marks


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    outcomes: dict[str, Outcome]  # by engine
    refusal: Refusal | None = None  # pxq's

    @property
    def symptom(self) -> tuple[Verdict, str]:
        """What a simpler case must keep, to count as the same failure."""
        return self.verdict, self.refusal.code if self.refusal else ""


@dataclass(frozen=True)
class Judge:
    configurations: dict[str, Pxq]
    duckdb: DuckDB
    postgresql: PostgreSQL

    def examine(self, case: Case) -> Finding:
        sql = unmarked(case.query)
        outcomes = {name: pxq.run(case.tables, sql) for name, pxq in self.configurations.items()}
        results = list(outcomes.values())
        for result in results:
            if isinstance(result, Refusal) and result.code == CRASH:
                return Finding(Verdict.CRASHED, outcomes, result)
        refusal = next((result for result in results if isinstance(result, Refusal)), None)
        is_consistent = all(_is_same(case, results[0], result) for result in results[1:])
        duckdb = outcomes["DuckDB"] = self.duckdb.run(case.tables, sql)
        if is_consistent and _is_same(case, results[0], duckdb):
            return Finding(Verdict.AGREED, outcomes)

        postgresql = outcomes["PostgreSQL"] = self.postgresql.run(case.tables, sql)
        is_unchecked = isinstance(duckdb, Refusal) and isinstance(postgresql, Refusal)
        if refusal is not None:
            is_invalid = is_unchecked and not refusal.code.startswith("XX")
            return Finding(Verdict.UNCHECKED if is_invalid else Verdict.REFUSED, outcomes, refusal)
        if not is_consistent:
            return Finding(Verdict.INCONSISTENT, outcomes)
        if _is_same(case, results[0], postgresql):
            is_error = isinstance(duckdb, Refusal)
            return Finding(
                Verdict.DUCKDB_REFUSED if is_error else Verdict.DUCKDB_OUTVOTED, outcomes
            )
        return Finding(Verdict.UNCHECKED if is_unchecked else Verdict.WRONG, outcomes)


def _is_same(case: Case, left: Outcome, right: Outcome) -> bool:
    if isinstance(left, Refusal) or isinstance(right, Refusal) or len(left) != len(right):
        return False
    is_ordered = unmarked(case.query).endswith(ORDERED)
    if left == right or (not is_ordered and Counter(left) == Counter(right)):
        return True
    left, right = _without_nan(left), _without_nan(right)
    if Kind.INEXACT in case.query:
        return _is_close_in_last_column(left, right)
    return left == right if is_ordered else Counter(left) == Counter(right)


def _without_nan(rows: list[Row]) -> list[Row]:
    """In SQL, NaN equals itself."""
    return [tuple(value if value == value else "NaN" for value in row) for row in rows]


def _is_close_in_last_column(left: list[Row], right: list[Row]) -> bool:
    """Only the last column is ever inexact, and then the rows have no order."""
    left_groups, right_groups = _last_values(left), _last_values(right)
    return left_groups.keys() == right_groups.keys() and all(
        len(values) == len(right_groups[key])
        and all(map(_is_close, sorted(values), sorted(right_groups[key])))
        for key, values in left_groups.items()
    )


def _last_values(rows: list[Row]) -> dict[Row, list[float]]:
    """The numbers in the last column, by the rest of the row."""
    groups: dict[Row, list[float]] = {}
    for row in rows:
        last = row[-1]
        if isinstance(last, int | float | Decimal):
            groups.setdefault(row[:-1], []).append(float(last))
        else:
            groups.setdefault(row, []).append(0)
    return groups


def _is_close(left: float, right: float) -> bool:
    return math.isclose(left, right, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
