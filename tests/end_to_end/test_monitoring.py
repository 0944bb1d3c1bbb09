"""What one session sees of another's statement, and the trace files."""

import re
import stat
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg

from tests.harness.server import Connection, Server

ENDLESS = "SELECT /*+ PARALLEL(2) */ sum(i % 7) FROM generate_series(1, 1000000000000000) AS g(i)"


def rows(connection: Connection, sql: str, *arguments: object) -> list[tuple[Any, ...]]:
    return connection.execute(sql, arguments or None).fetchall()


def wait_for(connection: Connection, sql: str, expected: list[tuple[Any, ...]]) -> None:
    deadline = time.monotonic() + 30
    while (found := rows(connection, sql)) != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert found == expected


@contextmanager
def running_endlessly(server: Server) -> Iterator[None]:
    connection = server.connect()
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(connection.execute, ENDLESS)
        try:
            yield
        finally:
            connection.cancel()
        assert isinstance(result.exception(), psycopg.errors.QueryCanceled)


def test_a_running_statement_shows_its_servers_and_progress(server: Server) -> None:
    watcher = server.connect()
    with running_endlessly(server):
        wait_for(
            watcher,
            "SELECT server_set, server#, degree, req_degree FROM v$px_session ORDER BY 2",
            [(1, 1, 2, 2), (1, 2, 2, 2), (None, None, None, None)],
        )
        assert rows(
            watcher,
            "SELECT p.status, s.status, q.sql_text FROM v$px_process p"
            " JOIN v$session s USING (sid, serial#) JOIN v$sql q USING (sql_id)",
        ) == 2 * [("IN USE", "ACTIVE", ENDLESS)]
        wait_for(
            watcher,
            "SELECT event, state FROM v$session JOIN v$px_session USING (sid) WHERE sid = qcsid",
            [("PX Deq: Execute Reply", "WAITING")],
        )
        wait_for(
            watcher,
            "SELECT status, count(*) FROM v$sql_plan_monitor"
            " WHERE plan_operation = 'SERIES SCAN' AND output_rows > 0 GROUP BY 1",
            [("EXECUTING", 2)],
        )
    assert rows(watcher, "SELECT * FROM v$px_session") == []
    assert rows(watcher, "SELECT status FROM v$sql_monitor") == 3 * [("DONE (ERROR)",)]
    waited = "SELECT total_waits > 0 FROM v$system_event WHERE event = 'PX Deq: Execute Reply'"
    assert rows(watcher, waited) == [(True,)]


def test_waiters_show_as_queued_on_the_two_events(server: Server) -> None:
    watcher = server.connect()
    watcher.execute("ALTER SYSTEM SET parallel_servers_target = 1")
    statuses = "SELECT status FROM v$sql_monitor WHERE process_name = 'ora' ORDER BY sql_exec_id"
    with running_endlessly(server):
        wait_for(watcher, statuses, [("EXECUTING",)])
        with running_endlessly(server):
            wait_for(watcher, statuses, [("EXECUTING",), ("QUEUED",)])
            with running_endlessly(server):
                wait_for(
                    watcher,
                    "SELECT event FROM v$session WHERE wait_class = 'Scheduler' ORDER BY sid",
                    [("PX Queuing: statement queue",), ("enq: JX - SQL statement queue",)],
                )
                assert rows(
                    watcher,
                    "SELECT count(DISTINCT key) FROM v$sql_plan_monitor WHERE status = 'QUEUED'",
                ) == [(2,)]
    queued = "SELECT value FROM v$pq_sysstat WHERE statistic = 'Queries Queued'"
    assert rows(watcher, queued) == [(2,)]
    assert rows(watcher, "SELECT count(*) FROM v$sql_monitor WHERE queuing_time > 0") == [(2,)]


def test_producers_wait_for_a_slow_consumer(server: Server) -> None:
    """The servers give rows far faster than the session can write them out as text."""
    connection = server.connect()
    connection.execute(
        "COPY (SELECT /*+ PARALLEL(2) */ i FROM generate_series(1, 5000000) AS g(i)) TO '/dev/null'"
    )
    blocked = "SELECT total_waits > 0 FROM v$system_event WHERE event = 'PX Deq Credit: send blkd'"
    assert rows(connection, blocked) == [(True,)]


def test_the_previous_statement_is_the_default_cursor(server: Server) -> None:
    connection = server.connect()
    query = "SELECT /*+ PARALLEL(2) */ i FROM t WHERE i > 9"
    connection.execute("CREATE TABLE t AS SELECT i FROM generate_series(1, 10) AS g(i)")
    connection.execute(query)
    lines = [line for (line,) in rows(connection, "SELECT * FROM TABLE(DBMS_XPLAN.DISPLAY_CURSOR)")]
    [(sql_id, plan_hash)] = rows(
        connection, "SELECT sql_id, plan_hash_value FROM v$sql WHERE sql_text = %s", query
    )
    assert lines[0] == f"SQL_ID  {sql_id}, child number 0"
    assert lines[2:5] == [query, "", f"Plan hash value: {plan_hash}"]
    assert "   4 - access(:Z>=:Z AND :Z<=:Z)" in lines


def test_a_cursor_is_shown_by_its_id_to_another_session(server: Server) -> None:
    author = server.connect()
    author.execute("SELECT 42")
    author.execute("ALTER SESSION ENABLE PARALLEL DML")
    author.execute("SELECT 42")
    reader = server.connect()
    [(sql_id,)] = rows(reader, "SELECT sql_id FROM v$sqlarea WHERE sql_text = 'SELECT 42'")

    def children(arguments: str) -> list[str]:
        lines = rows(reader, f"SELECT * FROM TABLE(dbms_xplan.display_cursor({arguments}))", sql_id)
        return re.findall(rf"SQL_ID  {sql_id}, child number (\d)", str(lines))

    assert children("%s") == ["0"]
    assert children("%s, 1") == ["1"]
    assert children("%s, NULL") == ["0", "1"]


def test_traces_go_to_a_private_file_until_turned_off(server: Server, tmp_path: Path) -> None:
    connection = server.connect()
    connection.execute(f"ALTER SYSTEM SET user_dump_dest = '{tmp_path / 'traces'}'")
    query = "SELECT /*+ PARALLEL(2) */ count(*) FROM generate_series(1, {})"
    connection.execute("ALTER SESSION SET EVENTS '10391 trace name context forever, level 128'")
    connection.execute(query.format(111))
    connection.execute("ALTER SESSION SET EVENTS '10391 trace name context off'")
    connection.execute(query.format(222))
    connection.execute('ALTER SESSION SET "_px_trace" = "compilation","execution","messaging"')
    connection.execute(query.format(333))
    connection.execute('ALTER SESSION SET "_px_trace" = "none"')

    [(name,)] = rows(connection, "SELECT tracefile FROM v$process WHERE tracefile IS NOT NULL")
    path = Path(name)
    assert path.parent == tmp_path / "traces"
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path.parent, path)] == [0o700, 0o600]
    _, sets, px_trace = path.read_text().split("*** ")
    assert query.format(111) in sets
    assert "server sets: 1\n  set 1: 2 servers" in sets
    nodes = sorted(re.findall(r"server \d: P\d+ on node (\d)", sets))
    assert nodes == (["1", "2"] if server.launch.workers else ["1", "1"])
    assert query.format(333) in px_trace
    for fact in ("PDML allowed: no", "default DOP: ", "requested DOP: 2, granted DOP: 2", "QC on"):
        assert fact in px_trace
