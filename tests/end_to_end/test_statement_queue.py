"""The statement queue, seen from many connections.

A statement here sleeps on its servers until it is cancelled, so each test decides when servers are
freed, and nothing depends on timing.
"""

import random
import socket
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from tests.end_to_end.support import eventually, series_table
from tests.harness.launch import Launch
from tests.harness.server import Connection, Server

HEAD = "PX Queuing: statement queue"
BEHIND = "enq: JX - SQL statement queue"
ROWS = 10_000_000  # enough for every server to get some
TARGET = 4  # of the whole cluster


class Sleeper:
    """A connection whose statement has been sent, and is queued or running."""

    def __init__(self, connection: Connection, hints: str) -> None:
        self.connection = connection
        self.sid = connection.info.backend_pid
        connection.pgconn.send_query(
            f"SELECT /*+ {hints} */ count(pg_sleep(1000)) FROM generate_series(1, {ROWS})".encode()
        )

    def cancel(self) -> None:
        self.connection.cancel_safe()
        result = self.connection.pgconn.get_result()
        assert result is not None
        assert result.error_field(psycopg.pq.DiagnosticField.SQLSTATE) == b"57014"

    def drop_socket(self) -> None:
        with socket.fromfd(self.connection.fileno(), socket.AF_UNIX, socket.SOCK_STREAM) as copy:
            copy.shutdown(socket.SHUT_RDWR)


class Cluster:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.node_count = max(server.launch.workers, 1)
        self.admin = server.connect()
        self.limit("parallel_servers_target", TARGET)

    def limit(self, parameter: str, total: int) -> None:
        self.run(f"ALTER SYSTEM SET {parameter} = {total // self.node_count} SCOPE = MEMORY")

    def run(self, statement: str) -> None:
        self.admin.execute(statement.encode())

    def start(self, dop: int, hint: str = "", connection: Connection | None = None) -> Sleeper:
        """Returns once the statement has arrived."""
        sleeper = Sleeper(connection or self.server.connect(), f"PARALLEL({dop}) {hint}")
        eventually(lambda: sleeper.sid in self._states(), True)
        return sleeper

    def expect(self, states: dict[Sleeper, int | str]) -> None:
        """Each statement holds that many servers or waits on that event, and there is no other."""
        eventually(self._states, {sleeper.sid: state for sleeper, state in states.items()})
        busy = sum(state for state in states.values() if isinstance(state, int))
        in_use = "SELECT /*+ NO_PARALLEL */ count(*) FROM gv$px_process WHERE status = 'IN USE'"
        eventually(lambda: self.admin.execute(in_use).fetchone(), (busy,))

    def _states(self) -> dict[int, int | str]:
        rows = self.admin.execute(
            "SELECT /*+ NO_PARALLEL */ m.sid, m.status, m.px_servers_allocated, s.event"
            " FROM v$sql_monitor m JOIN v$session s ON s.sid = m.sid WHERE m.px_qcsid IS NULL"
            " AND (m.status = 'QUEUED' OR m.status = 'EXECUTING' AND m.px_servers_allocated > 0)"
        )
        return {sid: event if status == "QUEUED" else held for sid, status, held, event in rows}


@pytest.fixture
def cluster(launch: Launch) -> Iterator[Cluster]:
    with Server(launch) as server:
        yield Cluster(server)


@pytest.fixture
def two_nodes() -> Iterator[Cluster]:
    with Server(Launch(workers=2)) as server:
        yield Cluster(server)


def test_twenty_statements_start_in_arrival_order_at_full_dop(cluster: Cluster) -> None:
    line = [cluster.start(TARGET) for _ in range(20)]
    while line:
        running, *waiting = line
        cluster.expect(
            {running: TARGET}
            | dict.fromkeys(waiting[:1], HEAD)
            | dict.fromkeys(waiting[1:], BEHIND)
        )
        line.pop(0).cancel()
    cluster.expect({})


def test_a_small_statement_does_not_overtake_a_large_one(cluster: Cluster) -> None:
    first, large, small = cluster.start(2), cluster.start(4), cluster.start(2)
    cluster.expect({first: 2, large: HEAD, small: BEHIND})
    first.cancel()
    cluster.expect({large: 4, small: HEAD})


def test_a_waiter_that_is_cancelled_or_disconnects_gives_up_its_place(cluster: Cluster) -> None:
    first, cancelled, dropped, small = (cluster.start(dop) for dop in (2, 4, 4, 2))
    cancelled.cancel()
    cluster.expect({first: 2, dropped: HEAD, small: BEHIND})
    dropped.drop_socket()
    cluster.expect({first: 2, small: 2})
    first.drop_socket()
    cluster.expect({small: 2})


def test_raising_the_target_admits_several_in_turn(cluster: Cluster) -> None:
    first, second, third, fourth = (cluster.start(dop) for dop in (4, 2, 2, 2))
    cluster.limit("parallel_servers_target", 8)
    cluster.expect({first: 4, second: 2, third: 2, fourth: HEAD})


def test_a_statement_above_the_target_waits_until_nothing_is_busy(cluster: Cluster) -> None:
    cluster.limit("parallel_max_servers", 8)
    first, huge = cluster.start(2), cluster.start(12)
    cluster.expect({first: 2, huge: HEAD})
    first.cancel()
    cluster.expect({huge: 8})


def test_skipping_the_queue_passes_the_target_but_not_the_maximum(cluster: Cluster) -> None:
    cluster.limit("parallel_max_servers", 10)
    first, waiter = cluster.start(4), cluster.start(2)
    skipper = cluster.start(8, "NO_STMT_QUEUING")
    first.cancel()
    cluster.expect({waiter: HEAD, skipper: 6})
    manual = cluster.server.connect()
    manual.execute("SET parallel_degree_policy = MANUAL; SET parallel_min_percent = 60")
    with pytest.raises(psycopg.errors.InsufficientResources, match="ORA-12827"):
        manual.execute("SELECT /*+ PARALLEL(8) */ count(*) FROM generate_series(1, 9)")
    hinted = cluster.start(2, "STMT_QUEUING", manual)
    cluster.expect({waiter: HEAD, hinted: BEHIND, skipper: 6})


def test_the_adaptive_rule_lowers_the_dop_under_load(launch: Launch) -> None:
    with Server(launch.with_settings(cpu_count=1, parallel_adaptive_multi_user="TRUE")) as server:
        cluster = Cluster(server)
        cores = cluster.node_count
        first, second = (
            cluster.start(3 * cores, "NO_STMT_QUEUING"),
            cluster.start(12, "NO_STMT_QUEUING"),
        )
        cluster.expect({first: 3 * cores, second: 3})


def test_a_queue_timeout_cancels_or_runs(cluster: Cluster) -> None:
    first = cluster.start(4)
    connection = cluster.server.connect()
    connection.execute("SET parallel_queue_timeout = 0.05")
    statement = "SELECT /*+ PARALLEL(2) */ sum(i) FROM generate_series(1, 100) AS g(i)"
    with pytest.raises(psycopg.errors.QueryCanceled, match="ORA-07454"):
        connection.execute(statement)
    connection.execute("SET pq_timeout_action = RUN")
    assert connection.execute(statement).fetchone() == (5050,)
    cluster.expect({first: 4})


def test_resuming_a_node_admits_the_head(two_nodes: Cluster) -> None:
    two_nodes.run("ALTER SYSTEM DRAIN NODE 2")
    first, second = two_nodes.start(2), two_nodes.start(2)
    two_nodes.expect({first: 2, second: HEAD})
    two_nodes.run("ALTER SYSTEM RESUME NODE 2")
    two_nodes.expect({first: 2, second: 2})


def test_draining_every_node_lets_running_and_waiting_statements_finish(cluster: Cluster) -> None:
    first, connection = cluster.start(4), cluster.server.connect()
    connection.pgconn.send_query(b"SELECT /*+ PARALLEL(2) */ count(*) FROM generate_series(1, 7)")
    queued = "SELECT count(*) FROM v$sql_monitor WHERE status = 'QUEUED'"
    eventually(lambda: cluster.admin.execute(queued).fetchone(), (1,))
    for node in range(1, cluster.node_count + 1):
        cluster.run(f"ALTER SYSTEM DRAIN NODE {node}")
    result = connection.pgconn.get_result()
    assert result is not None
    assert result.get_value(0, 0) == b"7"
    cluster.expect({first: 4})


def test_a_service_has_its_own_nodes_and_target_in_the_one_line(two_nodes: Cluster) -> None:
    server = two_nodes.server
    with pytest.raises(psycopg.OperationalError, match='service "etl" does not exist'):
        server.connect(dbname="etl")
    two_nodes.run("CREATE SERVICE etl ON NODES (2); CREATE SERVICE adhoc ON NODES (1)")
    first, second, other = (
        two_nodes.start(2, connection=server.connect(dbname=service))
        for service in ("etl", "ETL", "adhoc")
    )
    two_nodes.expect({first: 2, second: HEAD, other: BEHIND})
    nodes = two_nodes.admin.execute("SELECT inst_id FROM gv$px_process WHERE status = 'IN USE'")
    assert nodes.fetchall() == [(2,), (2,)]
    second.cancel()
    two_nodes.expect({first: 2, other: 2})


def test_a_service_outlives_its_job_and_a_session_its_service(tmp_path: Path) -> None:
    database = tmp_path / "db"
    with Server(Launch(workers=2).on(database)) as server:
        server.connect().execute("CREATE SERVICE etl ON NODES (1, 2)")
    with Server(Launch().on(database)) as server:
        connection = server.connect(dbname="etl")
        nodes = connection.execute("SELECT nodes FROM v$services WHERE name = 'etl'")
        assert nodes.fetchall() == [("1",)]
        connection.execute("DROP SERVICE etl")
        total = connection.execute("SELECT /*+ PARALLEL(2) */ count(*) FROM generate_series(1, 9)")
        assert total.fetchone() == (9,)


def test_answers_and_the_maximum_hold_while_limits_and_membership_change() -> None:
    rows, maximum = 20_000, 6
    hints = ["", "NO_STMT_QUEUING", "PQ_DISTRIBUTE(b HASH HASH)"]
    changes = [f"{verb} NODE {node}" for verb in ("DRAIN", "RESUME") for node in (1, 2, 3)]
    changes += [f"SET parallel_servers_target = {target} SCOPE = MEMORY" for target in (0, 2, 6)]

    def client(connection: Connection, seed: int) -> None:
        choose = random.Random(seed).choice
        for _ in range(40):
            if seed == 0:
                connection.execute(f"ALTER SYSTEM {choose(changes)}".encode())
            query = (
                f"SELECT /*+ PARALLEL({choose([2, 3, 5, 8, 24])}) {choose(hints)} */ count(*)"
                " FROM (SELECT a.i FROM t a JOIN t b ON a.i = b.i + 1 GROUP BY a.i) AS joined"
            )
            assert connection.execute(query.encode()).fetchone() == (rows - 1,)

    with Server(Launch(workers=3).with_settings(parallel_max_servers=maximum)) as server:
        admin = server.connect()
        admin.execute(series_table("t", rows).encode())
        with ThreadPoolExecutor(12) as pool:
            list(pool.map(client, [server.connect() for _ in range(12)], range(12)))
        admin.execute("; ".join(f"ALTER SYSTEM RESUME NODE {node}" for node in (1, 2, 3)).encode())
        assert admin.execute("SELECT servers_busy FROM v$services").fetchone() == (0,)
        high_water = "SELECT max(value) FROM gv$pq_sysstat WHERE statistic = 'Servers Highwater'"
        assert admin.execute(high_water).fetchone() == (maximum,)
