"""A statement of each kind, all under way as a node is lost. Answers follow from arithmetic."""

import os
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg

from tests.harness.launch import Launch
from tests.harness.server import Connection, Server
from tests.harness.sql_text import literal

ENDLESS_WITH_FIRST_ROWS = (
    "SELECT i FROM generate_series(1, 1000000000000000) AS g(i) WHERE i % 10000000000000 < 50000"
)

_ROWS = 60_000
_SUM = _ROWS * (_ROWS + 1) // 2
_LINES = "".join(f"{i}\n" for i in range(1, _ROWS + 1))
_TARGETS = ["changed", "returned", "indexed", "analyzed", "vacuumed"]
_BUSY = "SELECT /*+ NO_PARALLEL */ servers_busy FROM v$services"


def _join(connection: Connection) -> None:
    query = "SELECT count(*), sum(a.i) FROM numbers a JOIN numbers b ON a.i = b.i * 2"
    assert connection.execute(query).fetchall() == [(_ROWS // 2, _ROWS // 2 * (_ROWS // 2 + 1))]


def _create(connection: Connection) -> None:
    connection.execute("CREATE TABLE created AS SELECT i FROM numbers")
    assert _totals(connection, "created") == (_ROWS, _SUM)


def _change_in_transaction(connection: Connection) -> None:
    with connection.transaction():
        connection.execute("INSERT /*+ NO_PARALLEL */ INTO changed VALUES (0)")
        assert connection.execute("UPDATE changed SET i = i + 1").rowcount == _ROWS + 1
    assert _totals(connection, "changed") == (_ROWS + 1, _SUM + _ROWS + 1)


def _delete_returning(connection: Connection) -> None:
    deleted = connection.execute("DELETE FROM returned WHERE i % 20000 = 1 RETURNING i")
    assert sorted(deleted) == [(1,), (20_001,), (40_001,)]


def _copy_in(connection: Connection) -> None:
    connection.execute("CREATE TABLE copied (i BIGINT)")
    with connection.cursor().copy("COPY copied FROM STDIN") as copy:
        copy.write(_LINES)
    assert _totals(connection, "copied") == (_ROWS, _SUM)


def _copy_out(connection: Connection) -> None:
    statement = "COPY (SELECT sum(i) AS total FROM numbers) TO STDOUT (FORMAT csv, HEADER)"
    with connection.cursor().copy(statement) as copy:
        assert b"".join(copy) == f"total\n{_SUM}\n".encode()


def _export(connection: Connection) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "numbers.csv"
        connection.execute(f"COPY numbers TO {literal(path)} (HEADER false)")
        assert sorted(map(int, path.read_text().split())) == list(range(1, _ROWS + 1))
        assert list(Path(folder).iterdir()) == [path]


def _load_pipe(connection: Connection) -> None:
    """A pipe can be read only once."""
    connection.execute("CREATE TABLE piped (i BIGINT)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pipe"
        os.mkfifo(path)
        threading.Thread(target=path.write_text, args=[_LINES], daemon=True).start()
        connection.execute(f"COPY piped FROM {literal(path)} (FORMAT csv, HEADER false)")
    assert _totals(connection, "piped") == (_ROWS, _SUM)


def _index(connection: Connection) -> None:
    connection.execute("CREATE UNIQUE INDEX by_i ON indexed (i)")
    found = connection.execute("SELECT /*+ INDEX(indexed) */ count(*) FROM indexed WHERE i > 7")
    assert found.fetchall() == [(_ROWS - 7,)]


def _analyze(connection: Connection) -> None:
    connection.execute("ANALYZE analyzed")


def _vacuum(connection: Connection) -> None:
    connection.execute("VACUUM FULL vacuumed")
    assert _totals(connection, "vacuumed") == (_ROWS, _SUM)


def _totals(connection: Connection, table: str) -> tuple[int, int]:
    [(count, total)] = connection.execute(f"SELECT count(*), sum(i) FROM {table}")
    return count, total


_WORK = [
    _join,
    _create,
    _change_in_transaction,
    _delete_returning,
    _copy_in,
    _copy_out,
    _export,
    _load_pipe,
    _index,
    _analyze,
    _vacuum,
]


def with_room_for_work(launch: Launch) -> Launch:
    """Every statement gets a server on every node, and none queues."""
    return launch.with_settings(
        default_dop=launch.workers, extent_rows=4096, parallel_servers_target=128
    )


def run_interrupted_work(
    server: Server, stall: Callable[[], object], lose: Callable[[], object]
) -> None:
    """Starts each statement after `stall` has made a node deaf, and then calls `lose`."""
    watcher = server.connect()
    watcher.execute(
        f"CREATE TABLE numbers AS SELECT i FROM generate_series(1, {_ROWS}) AS series(i)"
    )
    for table in _TARGETS:
        watcher.execute(f"CREATE TABLE {table} AS SELECT i FROM numbers")
    connections = [server.connect() for _ in _WORK]
    stall()
    with ThreadPoolExecutor(len(_WORK)) as pool:
        tasks = []
        try:
            for work, connection in zip(_WORK, connections, strict=True):
                busy = _busy_servers(watcher)
                tasks.append(pool.submit(work, connection))
                deadline = time.monotonic() + server.launch.timeout_seconds
                while _busy_servers(watcher) == busy and not tasks[-1].done():
                    assert time.monotonic() < deadline, f"{work.__name__} took no servers"
                    time.sleep(0.002)
            lose()
            for task in tasks:
                task.result(server.launch.timeout_seconds)
        except (AssertionError, TimeoutError, psycopg.Error) as failure:
            failure.add_note(server.output)
            server.job.kill()  # or the pool would wait for its clients
            raise


def _busy_servers(connection: Connection) -> int:
    [(busy,)] = connection.execute(_BUSY)
    return int(busy)
