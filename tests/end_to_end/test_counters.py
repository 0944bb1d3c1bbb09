"""What parallel statements add to the counters and wait events, on two workers of one core each."""

from collections.abc import Iterator

import pytest

from tests.end_to_end.support import eventually, series_table
from tests.harness.launch import Launch
from tests.harness.session import Session, StatementError

_SORT = "SELECT /*+ PARALLEL(4) */ i FROM t ORDER BY -i"
_WAITS = "SELECT event, total_waits FROM v$system_event"
_JOIN = "SELECT /*+ PARALLEL(4) PQ_DISTRIBUTE(b HASH HASH) */ 1 FROM t a JOIN t b USING (i)"


@pytest.fixture(scope="module")
def job() -> Iterator[Session]:
    settings = {"cpu_count": 1, "extent_rows": 1000, "parallel_degree_policy": "MANUAL"}
    with Session(Launch(2, settings)) as session:
        session.execute(series_table("t", 20_000))
        yield session


def _counters(job: Session, query: str) -> dict[str, int]:
    return {str(name): int(value or 0) for name, value in job.rows(query)}


def _gains(job: Session, query: str, statement: str) -> dict[str, int]:
    """The counters that the statement changes, and by how much."""
    before = _counters(job, query)
    job.execute(statement)
    after = _counters(job, query)
    return {name: value - before[name] for name, value in after.items() if value != before[name]}


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        (_SORT, "Queries"),
        ("DELETE /*+ ENABLE_PARALLEL_DML PARALLEL(2) */ FROM t WHERE i % 2 = 2", "DML"),
        ("CREATE TABLE copied PARALLEL 2 AS FROM t", "DDL"),
    ],
)
def test_each_kind_of_statement_is_counted(job: Session, statement: str, kind: str) -> None:
    query = """SELECT statistic, value FROM v$pq_sysstat WHERE statistic SIMILAR TO '%(ated|Trees)'
        UNION ALL SELECT statistic, session_total FROM v$pq_sesstat WHERE statistic LIKE '%ized'"""
    assert _gains(job, query, statement) == {
        f"{kind} Initiated": 1,
        f"{kind} Parallelized": 1,
        "DFO Trees": 1,
    }


def test_the_session_sees_where_its_servers_were(job: Session) -> None:
    job.execute(_JOIN)
    last = _counters(job, "SELECT statistic, last_query FROM v$pq_sesstat")
    assert (last["Servers"], last["Allocation Width"], last["Allocation Height"]) == (8, 2, 2)
    assert last["Distr Msgs Sent"] == last["Distr Msgs Recv'd"] > 0
    assert last["Local Msgs Sent"] == last["Local Msgs Recv'd"] > 0


@pytest.mark.parametrize(
    ("servers_per_node", "outcome"),
    [(4, "not downgraded"), (2, "downgraded 50 to 75 pct"), (0, "downgraded to serial")],
)
def test_downgrades_are_counted(job: Session, servers_per_node: int, outcome: str) -> None:
    job.execute(f"ALTER SYSTEM SET parallel_max_servers = {servers_per_node}")
    query = "SELECT name, value FROM v$sysstat WHERE name LIKE '%Parallel%'"
    gains = _gains(job, query, _JOIN)
    job.execute("ALTER SYSTEM SET parallel_max_servers = AUTO")
    assert gains == {f"Parallel operations {outcome}": 1}


@pytest.mark.parametrize(
    ("statement", "event"),
    [
        (_JOIN, "PX Deq: Table Q Normal"),
        (_JOIN, "PX Deq: Execution Msg"),
        (_JOIN, "PX Idle Wait"),
        (_SORT, "PX Deq: Table Q Sample"),
        (_SORT, "PX Deq: Table Q Get Keys"),
    ],
)
def test_waits_are_counted(job: Session, statement: str, event: str) -> None:
    """Whether a thread has to wait is a race, so the statement is repeated until one does."""
    eventually(lambda: event in _gains(job, _WAITS, statement), True)


def test_a_failed_statement_waits_for_the_nodes_to_stop(job: Session) -> None:
    def has_waited() -> bool:
        with pytest.raises(StatementError, match="division by zero"):
            job.execute("SELECT /*+ PARALLEL(4) */ max(1 / (i - 7)) FROM t")
        return _counters(job, _WAITS)["PX Deq: Signal ACK"] > 0

    eventually(has_waited, True)


def test_a_session_has_its_own_waits(job: Session) -> None:
    job.execute("SELECT /*+ PARALLEL(2) */ pg_sleep(0.05) FROM t WHERE i = 1")
    assert job.rows(
        """SELECT total_waits > 0, time_waited_micro > 0, max_wait <= time_waited
        FROM v$session_event WHERE sid = pg_backend_pid() AND event = 'PX Deq: Execute Reply'"""
    ) == [("true", "true", "true")]


def test_the_pool_accounts_for_its_servers_and_buffers(job: Session) -> None:
    query = "SELECT statistic, value FROM v$px_process_sysstat"
    job.execute(f"{_JOIN}; ALTER SYSTEM SET parallel_server_idle_time = 0.01")
    eventually(lambda: _counters(job, query)["Servers Available"], 0)
    pool = _counters(job, query)
    job.execute("ALTER SYSTEM SET parallel_server_idle_time = 60")
    assert pool["Servers Started"] == pool["Servers Shutdown"] >= pool["Servers Highwater"] >= 8
    for kind in ("Buffers", "Memory Chunks"):
        assert pool[f"{kind} Allocated"] >= pool[f"{kind} HWM"] >= pool[f"{kind} Current"]
        assert pool[f"{kind} Freed"] > 0


def test_a_new_degree_gives_a_new_child_cursor(job: Session) -> None:
    query = "SELECT max(i) FROM t"
    job.execute(f"{query}; ALTER TABLE t PARALLEL 2; {query}; ALTER TABLE t NOPARALLEL")
    assert job.rows(
        f"""SELECT child_number, px_servers_executions FROM v$sql WHERE sql_fulltext = '{query}'
        ORDER BY 1"""
    ) == [("0", "0"), ("1", "2")]


def test_changes_of_different_kinds_have_different_plan_hashes(job: Session) -> None:
    job.execute("DELETE FROM t WHERE i % 2 = 2; UPDATE t SET i = 0 WHERE i % 2 = 2")
    hashes = job.value(
        """SELECT count(DISTINCT plan_hash_value) FROM v$sql
        WHERE sql_text SIMILAR TO '(DELETE FROM|UPDATE) t %'"""
    )
    assert hashes == "2"


def test_a_serial_statement_is_monitored_by_hint_or_after_five_seconds(job: Session) -> None:
    kept = ["SELECT /*+ MONITOR */ 1 AS watched", "SELECT pg_sleep(5) AS watched"]
    others = [
        "SELECT 1 AS watched",
        "SELECT /*+ NO_MONITOR PARALLEL(2) */ max(i) AS watched FROM t",
    ]
    job.execute(";".join(kept + others))
    monitored = job.rows("SELECT sql_text FROM v$sql_monitor WHERE sql_text LIKE '% AS watched%'")
    assert {text for (text,) in monitored} == set(kept)


def test_a_hash_partition_is_cached_on_one_node(job: Session) -> None:
    """Each partition is too large for every node to cache what it likes."""
    job.execute(
        """SET parallel_degree_policy = AUTO; SET extent_rows = 65536;
        CREATE TABLE halves PARTITION BY HASH (i) (PARTITION a, PARTITION b)
        AS SELECT i FROM generate_series(1, 4400000) AS g(i)"""
    )
    homes = "SELECT count(*) FROM v$px_cache WHERE table_name = 'HALVES' AND cached_extents > 0"
    for partition, home_count in (("a", "1"), ("b", "2")):
        job.execute(f"SELECT /*+ PARALLEL(2) */ sum(i % 7) FROM halves PARTITION ({partition})")
        assert job.value(homes) == home_count
    job.execute("SET parallel_degree_policy = MANUAL")
