"""Runs one workload's queries on both engines under a memory limit."""

import contextlib
import statistics
from dataclasses import dataclass, field
from pathlib import Path

import duckdb

from bench.engines import DuckDB, Pxq, start_duckdb
from bench.measure import progress, reference_answers
from tests.harness.answers import Answer, find_difference
from tests.harness.launch import Launch
from tests.harness.session import StatementError


@dataclass
class Outcome:
    problem: str | None = None  # why pxq's answer is not right; such a query is not timed
    resident_bytes: int = 0  # the peak of pxq's largest process
    duckdb_resident_bytes: int = 0
    pxq_seconds: list[float] = field(default_factory=list)
    duckdb_seconds: list[float] = field(default_factory=list)  # none if it ran out of memory

    def ratio(self) -> float | None:
        if not self.duckdb_seconds:
            return None
        return statistics.median(self.duckdb_seconds) / statistics.median(self.pxq_seconds)


@dataclass(frozen=True)
class Limits:
    worker_bytes: int
    total_bytes: int


def run_queries(
    launch: Launch, folder: Path, queries: dict[str, str], limits: Limits, repeats: int
) -> dict[str, Outcome]:
    """On the databases in the folder, where both engines also spill."""
    answers = reference_answers(folder / "duckdb", queries)
    launch = launch.with_settings(memory_limit=limits.worker_bytes, temp_directory=folder)
    outcomes = {}
    with (
        contextlib.closing(Pxq(launch, folder / "pxq")) as pxq,
        contextlib.closing(start_duckdb(folder / "duckdb")) as peer,
    ):
        peer.commit(f"SET memory_limit = '{limits.total_bytes} B'")
        for name, query in queries.items():
            progress(f"running {name}")
            pxq.reset_peak_memory()
            peer.reset_peak_memory()
            try:
                outcomes[name] = _check_and_time(pxq, peer, query, answers[name], repeats)
            except StatementError as error:
                outcomes[name] = Outcome(problem=str(error))
            outcomes[name].resident_bytes = pxq.largest_peak_memory_bytes()
            outcomes[name].duckdb_resident_bytes = peer.peak_memory_bytes()
    return outcomes


def _check_and_time(pxq: Pxq, peer: DuckDB, query: str, answer: Answer, repeats: int) -> Outcome:
    outcome = Outcome(problem=find_difference(answer, pxq.rows(query)))
    if outcome.problem is not None or repeats == 0:
        return outcome
    is_peer_able = _time_peer(peer, query) is not None  # warms it, as the check has warmed pxq
    for _ in range(repeats):
        outcome.pxq_seconds.append(pxq.time(query))
        if is_peer_able and (seconds := _time_peer(peer, query)) is not None:
            outcome.duckdb_seconds.append(seconds)
    return outcome


def _time_peer(peer: DuckDB, query: str) -> float | None:
    try:
        return peer.time(query)
    except duckdb.OutOfMemoryException:
        return None
