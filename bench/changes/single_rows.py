"""Statements on one row, on pxq and on a durable PostgreSQL."""

import contextlib
import random
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psycopg

from bench.changes.contest import medians
from bench.engines import start_duckdb
from bench.server.figures import Figure, duration
from tests.harness import postgresql
from tests.harness.launch import Launch
from tests.harness.server import Server

_TABLE = "CREATE TABLE t (id BIGINT, owner INT, amount DECIMAL(15,2), note VARCHAR(60))"
_INSERT = "INSERT INTO t VALUES (:n, 7, 19.99, 'one row of a long series')"
_NEXT_ROW = "\\set n :n + 1\n"
_ORDERS_AT_SCALE_1 = 1_500_000
_MODES = ("simple", "prepared")
_CLIENT_COUNTS = (1, 8)
_LOOKUP = "SELECT owner, amount, note FROM t WHERE id = "
_LOOKUP_COUNT = 5000
_CHECKED_LOOKUPS = 50
# Both are prime, so the ids are distinct and in no order.
_ID_STEP, _ID_MODULUS = 1_000_003, 2_147_483_647


@contextlib.contextmanager
def _servers(launch: Launch) -> Iterator[list[str]]:
    """The connection strings of pxq and PostgreSQL, whose files are on one file system."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(launch.on(Path(folder))) as server,
        postgresql.serve(is_durable=True) as peer,
    ):
        yield [server.conninfo, peer]


def _run(conninfo: str, *statements: str) -> list[tuple[object, ...]]:
    """Gives the rows of the last."""
    with psycopg.connect(conninfo, autocommit=True) as connection:
        cursor = [connection.execute(statement) for statement in statements][-1]
        return cursor.fetchall() if cursor.description else []


def _check_rows(conninfo: str, count: int, clients: int) -> None:
    found = _run(conninfo, "SELECT count(*), sum(id) FROM t")
    if found != [(clients * count, clients * count * (count + 1) // 2)]:
        raise SystemExit(f"rows were lost or repeated: {found}")


def _time_commits(conninfo: str, count: int, clients: int) -> float:
    """Microseconds per commit."""
    _run(conninfo, "DROP TABLE IF EXISTS t", _TABLE)
    options = ["--protocol=prepared", f"--transactions={count}", f"--client={clients}"]
    rate = postgresql.pgbench(conninfo, _NEXT_ROW + _INSERT, [*options, "--define=n=0"])
    _check_rows(conninfo, count, clients)
    return 1e6 / rate


def commits(launch: Launch, options: Namespace) -> Iterator[Figure]:
    with _servers(launch) as servers:
        for clients in _CLIENT_COUNTS:
            arguments = (options.commits, clients)
            measures = [partial(_time_commits, server, *arguments) for server in servers]
            title = f"single-row commits from {clients} client{'s' * (clients > 1)}, µs each"
            yield duration(title, *medians(options.repeats, *measures))


def _time_transaction(conninfo: str, count: int, is_prepared: bool) -> float:
    """Through libpq, since pgbench cannot repeat a statement within a transaction."""
    _run(conninfo, "DROP TABLE IF EXISTS t", _TABLE)
    numbers = [str(number) for number in range(1, count + 1)]
    with psycopg.connect(conninfo, autocommit=True) as connection:
        libpq = connection.pgconn
        libpq.prepare(b"insert", _INSERT.replace(":n", "$1").encode())
        calls = [
            partial(libpq.exec_prepared, b"insert", [number.encode()])
            if is_prepared
            else partial(libpq.exec_, _INSERT.replace(":n", number).encode())
            for number in numbers
        ]
        started = time.perf_counter()
        with connection.transaction():
            for call in calls:
                call()
        seconds = time.perf_counter() - started
    _check_rows(conninfo, count, 1)
    return seconds


def inserts(launch: Launch, options: Namespace) -> Iterator[Figure]:
    with _servers(launch) as servers:
        for mode in _MODES:
            arguments = (options.inserts, mode == "prepared")
            measures = [partial(_time_transaction, server, *arguments) for server in servers]
            title = f"{options.inserts:,} INSERTs in one transaction, {mode}, s"
            yield duration(title, *medians(options.repeats, *measures))


def _id_of(number: object) -> str:
    return f"CAST({number} AS BIGINT) * {_ID_STEP} % {_ID_MODULUS}"


def _time_lookups(conninfo: str, queries: list[str]) -> float:
    with psycopg.connect(conninfo, autocommit=True) as connection:
        libpq = connection.pgconn
        started = time.perf_counter()
        results = [libpq.exec_(query.encode()) for query in queries]
        seconds = time.perf_counter() - started
    if any(result.ntuples != 1 for result in results):
        raise SystemExit("a lookup did not give one row")
    return seconds


def lookups(launch: Launch, options: Namespace) -> Iterator[Figure]:
    row_count = int(_ORDERS_AT_SCALE_1 * options.scale)
    script = [
        _TABLE,
        f"INSERT INTO t SELECT {_id_of('i')}, i % 1000, i % 100000 * 0.01, 'note ' || i "
        f"FROM generate_series(1, {row_count}) AS g(i)",
        "CREATE UNIQUE INDEX t_id ON t (id)",
    ]
    chance = random.Random(1)
    queries = [
        f"{_LOOKUP}{chance.randint(1, row_count) * _ID_STEP % _ID_MODULUS}"
        for _ in range(_LOOKUP_COUNT)
    ]
    with (
        _servers(launch) as servers,
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(start_duckdb(Path(folder))) as duckdb,
    ):
        duckdb.load(";".join(script))
        for server in servers:
            _run(server, *script)
        _run(servers[1], "VACUUM (FREEZE, ANALYZE) t", "CHECKPOINT")
        for query in queries[:_CHECKED_LOOKUPS]:
            if _run(servers[0], query) != list(duckdb.answer(query).rows):
                raise SystemExit(f"pxq's answer to {query} is wrong")
        measures = [partial(_time_lookups, server, queries) for server in servers]
        measures.append(partial(duckdb.time_lookups, queries))
        medians(1, *measures)  # the warm-up
        times = [1e6 * seconds / len(queries) for seconds in medians(options.repeats, *measures)]
    title = "lookup by key, µs"
    yield duration(title, times[0], times[1])
    yield Figure(title, times[0], "DuckDB", times[2], times[2] / times[0])
