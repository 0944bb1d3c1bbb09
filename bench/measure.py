"""Loads both engines, compares their answers and times them in turn."""

import contextlib
import json
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bench.engines import DuckDB, Engine, Pxq, start_duckdb
from tests.harness.answers import Answer, find_difference
from tests.harness.launch import PxqCrashError
from tests.harness.session import StatementError


@dataclass
class Load:
    seconds: float
    peak_memory_bytes: int
    stored_bytes: int
    is_reused: bool = False  # measured by an earlier run


@dataclass
class QueryResult:
    problem: str | None = None  # why pxq's answer is not right; such a query is not timed
    pxq_seconds: list[float] = field(default_factory=list)
    duckdb_seconds: list[float] = field(default_factory=list)

    def ratio(self) -> float:
        return statistics.median(self.duckdb_seconds) / statistics.median(self.pxq_seconds)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def load(start: Callable[[Path], Engine], database: Path, script: str, may_reuse: bool) -> Load:
    """A record beside the database marks a finished load, and says what was loaded."""
    record = database.with_name(f"{database.name}.json")
    if may_reuse and record.exists():
        recorded = json.loads(record.read_text())
        if recorded["script"] == script:
            return Load(**{**recorded["load"], "is_reused": True})
    progress(f"loading {database}")
    record.unlink(missing_ok=True)
    if database.exists():
        shutil.rmtree(database)
    with contextlib.closing(start(database)) as engine:
        started = time.perf_counter()
        engine.load(script)
        seconds = time.perf_counter() - started
        peak_memory_bytes = engine.peak_memory_bytes()
    stored_bytes = sum(path.stat().st_size for path in database.rglob("*") if path.is_file())
    measured = Load(seconds, peak_memory_bytes, stored_bytes)
    record.write_text(json.dumps({"script": script, "load": asdict(measured)}))
    return measured


def reference_answers(database: Path, queries: dict[str, str]) -> dict[str, Answer]:
    """In a process of their own: the widened queries must not count in DuckDB's peak memory."""
    progress("computing DuckDB's answers")
    with contextlib.closing(start_duckdb(database)) as duckdb:
        return {name: duckdb.answer(query) for name, query in queries.items()}


def warm_page_cache(folder: Path) -> None:
    """Otherwise the engine that loads second would find the input in memory, and the first not."""
    for path in folder.iterdir():
        if path.is_file():
            with path.open("rb", buffering=0) as file:
                while file.read(1 << 22):
                    pass


class Race:
    """Runs queries on both engines. After a crash pxq is started again, for the other queries."""

    def __init__(self, start_pxq: Callable[[], Pxq], duckdb: DuckDB, repeats: int) -> None:
        self._start_pxq = start_pxq
        self._pxq = start_pxq()
        self._duckdb = duckdb
        self._repeats = repeats

    def run(self, query: str, answer: Answer) -> QueryResult:
        try:
            return self._check_and_time(query, answer)
        except StatementError as error:
            return QueryResult(problem=str(error))
        except PxqCrashError as error:
            self._pxq.kill()
            self._pxq = self._start_pxq()
            return QueryResult(problem=str(error))

    def _check_and_time(self, query: str, answer: Answer) -> QueryResult:
        result = QueryResult(problem=find_difference(answer, self._pxq.rows(query)))
        if result.problem is None and self._repeats > 0:
            self._duckdb.time(query)  # warms DuckDB, as the check has warmed pxq
            for _ in range(self._repeats):
                result.pxq_seconds.append(self._pxq.time(query))
                result.duckdb_seconds.append(self._duckdb.time(query))
        return result

    def peak_memory_bytes(self) -> dict[str, int]:
        return {"pxq": self._pxq.peak_memory_bytes(), "duckdb": self._duckdb.peak_memory_bytes()}

    def close(self) -> None:
        self._duckdb.close()
        self._pxq.close()
