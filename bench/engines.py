"""The two engines behind one interface: each is a warm connection to processes of its own."""

import hashlib
import multiprocessing
import os
import time
from functools import partial
from multiprocessing.managers import BaseManager
from pathlib import Path
from typing import Protocol

from duckdb import DuckDBPyConnection

from bench.concurrency import run_concurrently
from tests.harness.answers import Answer
from tests.harness.csv_rows import TextRow
from tests.harness.launch import Launch
from tests.harness.processes import peak_memory_bytes, reset_peak_memory
from tests.harness.reference import connect, reference_answer
from tests.harness.session import Session
from tests.harness.sql_text import split_statements


class Engine(Protocol):
    def load(self, script: str) -> None:
        """Returns once the tables are durable."""

    def commit(self, statement: str) -> None:
        """Returns once the change is durable, which a synced log is enough for."""

    def time(self, query: str) -> float:
        """Seconds from sending the query to holding its whole result."""

    def peak_memory_bytes(self) -> int: ...

    def close(self) -> None: ...


class Pxq:
    def __init__(self, launch: Launch, database: Path) -> None:
        self._database = database
        self._session = Session(launch.on(database))
        self._session.execute("SELECT 1")  # start-up is not part of any time

    def load(self, script: str) -> None:
        self._session.execute(script)

    def commit(self, statement: str) -> None:
        self._session.execute(statement)

    def data_files(self) -> set[Path]:
        return set(self._database.glob("data-*"))

    def time(self, query: str) -> float:
        return self._session.execute(query).seconds

    def rows(self, query: str) -> list[TextRow]:
        return self._session.rows(query)

    def peak_memory_bytes(self) -> int:
        return sum(map(peak_memory_bytes, self._session.ranks()))

    def largest_peak_memory_bytes(self) -> int:
        return max(map(peak_memory_bytes, self._session.ranks()))

    def reset_peak_memory(self) -> None:
        for rank in self._session.ranks():
            reset_peak_memory(rank)

    def close(self) -> None:
        self._session.close()

    def kill(self) -> None:
        self._session.kill()


class DuckDB:
    """Make one with start_duckdb, so that its memory is measured apart from the harness's."""

    def __init__(self, database: Path) -> None:
        database.mkdir(exist_ok=True)
        self._database = database
        self._connection = connect(database / "tables.duckdb")
        self._connection.execute(f"SET threads = {len(os.sched_getaffinity(0))}")
        self._connection.execute("SET enable_progress_bar = false")

    def load(self, script: str) -> None:
        for statement in split_statements(script):
            self._connection.execute(statement)
        self._connection.execute("CHECKPOINT")

    def commit(self, statement: str) -> None:
        self._connection.execute(statement)

    def time_lookups(self, queries: list[str]) -> float:
        started = time.perf_counter()
        for query in queries:
            self._connection.execute(query).fetchall()  # cheaper than Arrow for one row
        return time.perf_counter() - started

    def time(self, query: str) -> float:
        started = time.perf_counter()
        _fetch(self._connection, query)
        return time.perf_counter() - started

    def time_concurrently(self, queries: list[str], connection_count: int) -> float:
        clients = [partial(_fetch, self._connection.cursor()) for _ in range(connection_count)]
        seconds, _ = run_concurrently(clients, queries)
        return seconds

    def answer(self, query: str) -> Answer:
        name = hashlib.sha256(query.encode()).hexdigest()[:16]
        return reference_answer(self._connection, query, self._database / f"ties-{name}.parquet")

    def peak_memory_bytes(self) -> int:
        return peak_memory_bytes(os.getpid())

    def reset_peak_memory(self) -> None:
        reset_peak_memory(os.getpid())

    def close(self) -> None:
        self._connection.close()


def _fetch(connection: DuckDBPyConnection, query: str) -> None:
    connection.sql(query).to_arrow_table()  # its cheapest way to hand rows over


class _DuckDBProcess(BaseManager):
    """Ends when the last proxy of its object is released."""


_DuckDBProcess.register("DuckDB", DuckDB)


def start_duckdb(database: Path) -> DuckDB:
    process = _DuckDBProcess(ctx=multiprocessing.get_context("spawn"))
    process.start()
    proxy: DuckDB = process.DuckDB(database)  # type: ignore[attr-defined]  # made by register
    return proxy
