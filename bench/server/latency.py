"""What an idle cluster costs, and how long the smallest statements take."""

import statistics
import time
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

import psycopg
from psycopg.conninfo import make_conninfo

from bench.server.figures import Figure, duration
from tests.harness import postgresql
from tests.harness.launch import Launch
from tests.harness.processes import cpu_seconds
from tests.harness.server import Server

_ROUNDS = 3
_IDLE_CONNECTIONS = 32
_SMALL_TABLE = "CREATE TABLE small AS SELECT i FROM generate_series(1, 1000) AS s(i)"
_PARALLEL_COUNT = "SELECT /*+ PARALLEL(2) */ count(*) FROM small"
_FORCE_PARALLEL = "-c parallel_setup_cost=0 -c parallel_tuple_cost=0"


def idle(launch: Launch, options: Namespace) -> Iterator[Figure]:
    with Server(replace(launch, workers=launch.workers or 2)) as server:
        server.connect().execute(_SMALL_TABLE)
        for _ in range(_IDLE_CONNECTIONS):
            server.connect().execute(_PARALLEL_COUNT)
        ranks = sorted(server.job.ranks())
        before = list(map(cpu_seconds, ranks))
        seconds = _ROUNDS * options.seconds
        time.sleep(seconds)
        used = [cpu_seconds(rank) - start for rank, start in zip(ranks, before, strict=True)]
    yield Figure("idle, busiest rank, % of a core", 100 * max(used) / seconds)
    yield Figure("idle, mean of the ranks, % of a core", 100 * statistics.mean(used) / seconds)


def select_one(launch: Launch, options: Namespace) -> Iterator[Figure]:
    with Server(launch) as server, postgresql.serve() as peer:
        for mode in ("simple", "prepared"):
            times = _race([server.conninfo, peer], "SELECT 1", mode, options.seconds)
            yield duration(f"SELECT 1, {mode}, ms", *times)


def parallel(launch: Launch, options: Namespace) -> Iterator[Figure]:
    with Server(replace(launch, workers=2)) as server, postgresql.serve() as plain_peer:
        peer = make_conninfo(plain_peer, options=_FORCE_PARALLEL)
        _prepare_parallel(server.conninfo, [_SMALL_TABLE], "PX COORDINATOR")
        two_workers = "ALTER TABLE small SET (parallel_workers = 2)"
        _prepare_parallel(peer, [_SMALL_TABLE, two_workers, "ANALYZE small"], "Workers Launched: 2")
        times = _race([server.conninfo, peer], _PARALLEL_COUNT, "simple", options.seconds)
    yield duration("parallel count on two workers, ms", *times)


def _prepare_parallel(conninfo: str, statements: list[str], proof: str) -> None:
    with psycopg.connect(conninfo, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)
        plan = connection.execute(f"EXPLAIN ANALYZE {_PARALLEL_COUNT}").fetchall()
    if not any(proof in line for (line,) in plan):
        raise SystemExit(f"the statement did not run in parallel: {plan}")


def _race(servers: list[str], sql: str, mode: str, seconds: int) -> list[float]:
    """Each server's median latency in milliseconds, over rounds in which they take turns."""
    rounds = [[_pgbench(server, sql, mode, seconds) for server in servers] for _ in range(_ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def _pgbench(conninfo: str, sql: str, mode: str, seconds: int) -> float:
    return 1000 / postgresql.pgbench(conninfo, sql, [f"--protocol={mode}", f"--time={seconds}"])
