"""Runs the cases on one engine after another, so that each has all the memory."""

import contextlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

import duckdb
import psycopg

from bench.breadth.case import Case, Kind
from bench.breadth.clients import Client, DuckDBClient, Fetched, PxqClient
from bench.breadth.statements import CLEAN_UP
from tests.harness.answers import Answer, find_difference
from tests.harness.launch import PxqCrashError
from tests.harness.query_tail import read_tail
from tests.harness.reference import connect
from tests.harness.session import StatementError

AnyClient = TypeVar("AnyClient", bound=Client)
_FAILURES = (StatementError, PxqCrashError, psycopg.Error, duckdb.Error)


@dataclass
class Timing:
    seconds: list[float] = field(default_factory=list)
    problem: str | None = None  # an error, or why the answer is wrong


@dataclass(frozen=True)
class Runs:
    warm_ups: int
    repeats: int
    warming_script: str  # reads every column, where no warm-up will


class Runner(Generic[AnyClient]):
    """The first run of a case is the one that is checked, whether or not it is a warm-up."""

    def __init__(self, start: Callable[[], AnyClient], runs: Runs) -> None:
        self._start = start
        self._runs = runs
        self._client: AnyClient | None = None

    def run(self, case: Case, check: Callable[[AnyClient], str | None]) -> Timing:
        try:
            seconds = [self._time(case)]
            if problem := check(self._started()):
                return Timing(problem=problem)
            count = self._runs.warm_ups + self._runs.repeats
            seconds += [self._time(case) for _ in range(count - 1)]
            if case.kind is Kind.CHANGE:
                self._started().prepare(CLEAN_UP)
        except _FAILURES as error:
            self.close()
            return Timing(problem=str(error))
        return Timing(seconds[self._runs.warm_ups :])

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
            self._client = None

    def _started(self) -> AnyClient:
        if self._client is None:
            self._client = self._start()
            if self._runs.warm_ups == 0:
                self._client.prepare(self._runs.warming_script)
        return self._client

    def _time(self, case: Case) -> float:
        if case.kind in (Kind.START, Kind.FIRST_QUERY):
            return self._time_first(case)
        client = self._started()
        if case.setup:
            client.prepare(case.setup)
        if case.kind in (Kind.CHANGE, Kind.EXPORT):
            os.sync()  # nothing that was written earlier is left for the statement's syncs
        return client.time(case.statement, is_large=case.kind is Kind.RESULT)

    def _time_first(self, case: Case) -> float:
        self.close()
        started = time.perf_counter()
        self._client = self._start()
        if case.kind is Kind.START:
            self._client.time(case.statement)
            return time.perf_counter() - started
        self._client.time("SELECT 1")  # waits for the start to end
        return self._client.time(case.statement)


def run_duckdb(
    start: Callable[[], DuckDBClient], runs: Runs, cases: dict[str, Case]
) -> tuple[dict[str, Timing], dict[str, Fetched]]:
    """Also returns the right answers."""
    answers: dict[str, Fetched] = {}

    def record(name: str, client: DuckDBClient) -> None:
        case = cases[name]
        if case.kind is Kind.CHANGE:
            client.time(case.check)
        answers[name] = _read_export(case) if case.kind is Kind.EXPORT else client.fetched

    with contextlib.closing(Runner(start, runs)) as runner:
        timings = {name: runner.run(case, partial(record, name)) for name, case in cases.items()}
    return timings, answers


def run_pxq(
    start: Callable[[], PxqClient], runs: Runs, cases: dict[str, Case], answers: dict[str, Fetched]
) -> dict[str, Timing]:
    with contextlib.closing(Runner(start, runs)) as runner:
        return {
            name: runner.run(case, partial(_find_problem, case, answers[name]))
            for name, case in cases.items()
            if name in answers
        }


def _read_export(case: Case) -> Fetched:
    with connect() as connection:
        return Fetched([], connection.execute(case.check).fetchall())


def _find_problem(case: Case, expected: Fetched, client: PxqClient) -> str | None:
    match case.kind:
        case Kind.PLANNING:
            return None if client.rows() else "there is no plan"
        case Kind.EXPORT:
            found = _read_export(case)
            return None if found == expected else f"the file has {found.rows}, not {expected.rows}"
        case Kind.RESULT:
            return _find_difference_in_table(case, expected, client)
        case Kind.CHANGE:
            client.time(case.check)
            return find_difference(Answer(expected.rows), client.rows())
        case _:
            _, keys = read_tail(case.statement).with_keys_selected(expected.columns)
            return find_difference(Answer(expected.rows, keys.positions), client.rows())


def _find_difference_in_table(case: Case, expected: Fetched, client: PxqClient) -> str | None:
    assert expected.table is not None
    wanted, found = expected.table, client.table(expected.table.schema)
    if not read_tail(case.statement).order_keys:
        wanted, found = (table.sort_by(expected.columns[0]) for table in (wanted, found))
    return None if found.equals(wanted) else f"its {len(found)} rows are not DuckDB's {len(wanted)}"
