"""Runs one peer through a suite, in a process that is ended if a query takes too long."""

import contextlib
import multiprocessing
import os
import re
import signal
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import metadata
from multiprocessing.connection import Connection
from pathlib import Path

from bench.measure import QueryResult, progress
from bench.peers.checking import find_peer_difference
from bench.peers.engines import PEERS, Peer, rows_of
from bench.workload import make_once
from tests.harness.answers import Answer
from tests.harness.reference import connect
from tests.harness.sql_text import literal

_LEAST_LIMIT_SECONDS = 30
_LIMIT_IN_DUCKDB_TIMES = 50
_MOST_RESTARTS = 3
_REASON_LENGTH = 160


@dataclass
class PeerResult:
    version: str = ""
    storage: str = ""
    problem: str | None = None  # why it did not run, or did not finish
    seconds: dict[str, list[float]] = field(default_factory=dict)  # of the right answers
    failures: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    query: str
    answer: Answer
    race: QueryResult  # of pxq and DuckDB; the peer is timed as often


def export_tables(duckdb_folder: Path, folder: Path) -> list[Path]:
    """The peers load these files, so they get DuckDB's very rows and types."""

    def fill(target: Path) -> None:
        with connect(duckdb_folder / "tables.duckdb") as connection:
            for (table,) in connection.execute("SHOW TABLES").fetchall():
                columns = ", ".join(
                    f'"{name}" AS "{name.lower()}"' for name in connection.table(table).columns
                )
                file = literal(target / f"{table.lower()}.parquet")
                connection.execute(f'COPY (SELECT {columns} FROM "{table}") TO {file}')

    make_once(folder, fill)
    return sorted(folder.glob("*.parquet"))


def _reason(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:_REASON_LENGTH]


def _portable(query: str) -> str:
    """Names in lower case, as in the files, since some peers tell cases apart. Only DuckDB calls
    a text's size in bytes strlen."""

    def respell(part: re.Match[str]) -> str:
        return part["string"] or re.sub(r"\bstrlen\(", "octet_length(", part[0].lower())

    return re.sub(r"--.*|(?P<string>'[^']*')|[^'-]+", respell, query)


def _attempt(peer: Peer, task: Task, parent: Connection) -> list[float] | str:
    query = _portable(task.query)
    try:
        if problem := find_peer_difference(task.answer, rows_of(peer.run(query))):
            return f"wrong answer: {problem}"[:_REASON_LENGTH]
        seconds = []
        for _ in task.race.pxq_seconds:
            parent.send(None)  # restarts the time limit
            started = time.perf_counter()
            peer.run(query)
            seconds.append(time.perf_counter() - started)
    except Exception as error:  # each peer has kinds of its own
        return _reason(error)
    return seconds


def _serve(name: str, files: list[Path], folder: Path, parent: Connection) -> None:
    os.setpgrp()  # so that a server which it starts is ended with it
    Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        peer = PEERS[name].start(files, folder)
    except Exception as error:
        parent.send(RuntimeError(_reason(error)))
        return
    with contextlib.closing(peer):
        parent.send(peer.storage)
        while task := parent.recv():
            parent.send(_attempt(peer, task, parent))


@contextlib.contextmanager
def _started(name: str, files: list[Path]) -> Iterator[Connection]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with tempfile.TemporaryDirectory(dir=files[0].parent.parent) as folder:
        process = context.Process(target=_serve, args=(name, files, Path(folder), theirs))
        process.start()
        theirs.close()
        try:
            yield ours
            ours.send(None)
            process.join(_LEAST_LIMIT_SECONDS)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid or 0, signal.SIGKILL)
            process.join()


def _ask(peer: Connection, task: Task) -> list[float] | str:
    usual = statistics.median(task.race.duckdb_seconds or [0])
    limit = max(_LEAST_LIMIT_SECONDS, _LIMIT_IN_DUCKDB_TIMES * usual)
    peer.send(task)
    while peer.poll(limit):
        reply: list[float] | str | None = peer.recv()
        if reply is not None:
            return reply
    raise TimeoutError(f"no answer in {limit:.0f} s")


def _run_tasks(name: str, files: list[Path], left: dict[str, Task], result: PeerResult) -> None:
    with _started(name, files) as peer:
        if isinstance(storage := peer.recv(), RuntimeError):
            raise storage
        result.storage = storage
        for query_name in list(left):
            result.failures[query_name] = "it crashed, or ran out of memory"
            try:
                reply = _ask(peer, left.pop(query_name))
            except TimeoutError as error:
                result.failures[query_name] = str(error)
                raise
            if isinstance(reply, str):
                result.failures[query_name] = reply
            else:
                del result.failures[query_name]
                result.seconds[query_name] = reply


def run_peer(name: str, files: list[Path], tasks: dict[str, Task]) -> PeerResult:
    try:
        result = PeerResult(metadata.version(PEERS[name].package))
    except metadata.PackageNotFoundError:
        return PeerResult(problem=f"the package {PEERS[name].package} is not installed")
    left = dict(tasks)
    for _ in range(1 + _MOST_RESTARTS):
        progress(f"loading and running {name}")
        try:
            with contextlib.suppress(TimeoutError, EOFError, ConnectionError):
                _run_tasks(name, files, left, result)
        except RuntimeError as error:
            result.problem = f"it could not load the tables: {error}"
            return result
        if not left:
            return result
    result.problem = f"it was given up after {_MOST_RESTARTS} restarts"
    return result
