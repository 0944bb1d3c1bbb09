"""How fast a large result reaches psql and psycopg."""

import os
import subprocess
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import NamedTuple

import psycopg

from bench.server.figures import Figure, duration
from tests.harness import postgresql
from tests.harness.launch import Launch
from tests.harness.server import Server

_TABLE = """
    CREATE TABLE large AS
    SELECT i::BIGINT AS id, (i % 100000 * 0.01)::DECIMAL(12, 2) AS price,
           DATE '2000-01-01' + (i % 9000)::INT AS day, 'item ' || i AS label
    FROM generate_series(1, {rows}) AS s(i)"""
_QUERY = "SELECT * FROM large"
_FETCH_ROWS = 1000


class _Timing(NamedTuple):
    seconds: float
    client_busy_percent: float


def transfer(launch: Launch, options: Namespace) -> Iterator[Figure]:
    with Server(launch) as server, postgresql.serve() as peer:
        for conninfo in (server.conninfo, peer):
            with psycopg.connect(conninfo, autocommit=True) as connection:
                connection.execute(_TABLE.format(rows=options.rows))
                if conninfo == peer:
                    connection.execute("VACUUM (FREEZE, ANALYZE) large")
                connection.execute("SELECT max(id), max(price), max(day), max(label) FROM large")
        for name, client in _CLIENTS.items():
            ours, theirs = (_time(client, each, options.rows) for each in (server.conninfo, peer))
            yield duration(f"{options.rows:,} rows, {name}, s", ours.seconds, theirs.seconds)
            yield Figure(
                f"{options.rows:,} rows, {name}, client busy, %",
                ours.client_busy_percent,
                "PostgreSQL",
                theirs.client_busy_percent,
            )


def _time(client: Callable[[str], int], conninfo: str, expected_rows: int) -> _Timing:
    cpu_before, started = _client_cpu_seconds(), time.perf_counter()
    rows = client(conninfo)
    seconds = time.perf_counter() - started
    if rows != expected_rows:
        raise SystemExit(f"{rows} rows arrived instead of {expected_rows}")
    return _Timing(seconds, 100 * (_client_cpu_seconds() - cpu_before) / seconds)


def _client_cpu_seconds() -> float:
    """Children count once they have ended, which psql has and the servers have not."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def _psql(conninfo: str) -> int:
    options = ["--no-psqlrc", "--no-align", "--tuples-only", "--output", os.devnull]
    commands = ["--command", _QUERY, "--command", r"\echo :ROW_COUNT"]
    return int(subprocess.check_output([postgresql.program("psql"), *options, *commands, conninfo]))


def _psycopg_execute(conninfo: str) -> int:
    with psycopg.connect(conninfo, autocommit=True) as connection:
        return connection.execute(_QUERY).rowcount


def _psycopg_fetch(conninfo: str) -> int:
    with psycopg.connect(conninfo, autocommit=True) as connection:
        cursor = connection.execute(_QUERY)
        return sum(map(len, iter(lambda: cursor.fetchmany(_FETCH_ROWS), [])))


_CLIENTS = {"psql": _psql, "psycopg execute": _psycopg_execute, "psycopg fetch": _psycopg_fetch}
