"""Plans, views and processes of a job under mpirun."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.end_to_end.support import plan_steps, series_table
from tests.harness.launch import Launch
from tests.harness.session import Session

_BIG_ROWS, _SMALL_ROWS = 1_000_000, 1000
_TCP_LISTEN = "0A"
_QC = ["PX COORDINATOR", "PX SEND QC (RANDOM)"]
_SCAN = ["PX BLOCK ITERATOR", "TABLE ACCESS FULL"]
_HASHED_SCAN = ["PX RECEIVE", "PX SEND HASH", *_SCAN]
_UNIQUE = ["HASH UNIQUE", "PX RECEIVE", "PX SEND HASH"]
_JOIN = """SELECT /*+ PARALLEL(4) PQ_DISTRIBUTE(big {}) */ big.i
    FROM small JOIN big ON small.i = big.i"""


@pytest.fixture(scope="module")
def job() -> Iterator[Session]:
    with Session(Launch(2, {"extent_rows": 4096})) as session:
        session.execute(f"{series_table('big', _BIG_ROWS)}; {series_table('small', _SMALL_ROWS)}")
        yield session


@pytest.mark.parametrize(
    ("query", "operations"),
    [
        ("SELECT /*+ NO_PARALLEL */ i FROM big", ["TABLE ACCESS FULL"]),
        ("SELECT /*+ PARALLEL(4) */ i FROM big", [*_QC, *_SCAN]),
        (
            "SELECT /*+ PARALLEL(4) */ sum(i) FROM big",
            ["SORT AGGREGATE", *_QC, "SORT AGGREGATE", *_SCAN],
        ),
        (
            "SELECT /*+ PARALLEL(4) */ i FROM big ORDER BY i DESC",
            [
                *["PX COORDINATOR", "PX SEND QC (ORDER)", "SORT ORDER BY"],
                *["PX RECEIVE", "PX SEND RANGE", *_SCAN],
            ],
        ),
        (_JOIN.format("HASH HASH"), [*_QC, "HASH JOIN", *_HASHED_SCAN, *_HASHED_SCAN]),
        (
            _JOIN.format("BROADCAST NONE"),
            [*_QC, "HASH JOIN", "PX RECEIVE", "PX SEND BROADCAST", *_SCAN, *_SCAN],
        ),
        (
            "SELECT /*+ PARALLEL(4) */ i FROM big UNION SELECT i FROM small",
            [*_QC, *_UNIQUE, "UNION-ALL", *_SCAN, *_SCAN],
        ),
        (
            "SELECT /*+ PARALLEL(big 4) NO_PARALLEL(small) */ i FROM big UNION SELECT i FROM small",
            [
                *[*_QC, *_UNIQUE, "UNION-ALL", *_SCAN],
                *["PX RECEIVE", "PX SEND ROUND-ROBIN", "TABLE ACCESS FULL"],
            ],
        ),
        (
            """SELECT /*+ NO_PARALLEL ORDERED */ big.i FROM small a, small b, big
            WHERE big.i = a.i AND big.i % 7 = b.i""",
            ["HASH JOIN", "MERGE JOIN CARTESIAN", *3 * ["TABLE ACCESS FULL"]],
        ),
    ],
    ids=[
        *["serial", "scan", "aggregate", "sort", "hash_join", "broadcast_join"],
        *["union", "union_with_serial_branch", "star"],
    ],
)
def test_plan_shape(job: Session, query: str, operations: list[str]) -> None:
    steps = [step["Operation"] for step in plan_steps(job, f"EXPLAIN {query}")]
    without_filters = [step for step in steps if not step.startswith("JOIN FILTER")]
    if "UNION-ALL" in steps and steps[steps.index("UNION-ALL") - 1] == "HASH UNIQUE":
        del without_filters[steps.index("UNION-ALL") - 1]  # the partial one is optional
    assert without_filters == ["SELECT STATEMENT", *operations]


def test_plan_numbers_its_table_queues(job: Session) -> None:
    steps = plan_steps(job, f"EXPLAIN {_JOIN.format('HASH HASH')}")
    sends = [step for step in steps if step["Operation"].startswith("PX SEND")]
    assert [(send["Name"], send["TQ"], send["IN-OUT"], send["PQ Distrib"]) for send in sends] == [
        (":TQ10002", "Q1,02", "P->S", "QC (RAND)"),
        (":TQ10000", "Q1,00", "P->P", "HASH"),
        (":TQ10001", "Q1,01", "P->P", "HASH"),
    ]


def test_table_queue_statistics_count_each_row_once(job: Session) -> None:
    job.execute("SELECT /*+ PARALLEL(4) */ i FROM big WHERE i % 10 = 3")
    assert job.rows(
        """SELECT server_type, count(*), count(DISTINCT instance), sum(num_rows)
        FROM v$pq_tqstat GROUP BY 1 ORDER BY 1"""
    ) == [("Consumer", "1", "1", "100000"), ("Producer", "4", "2", "100000")]


def test_message_size_sets_the_number_of_messages(job: Session) -> None:
    join = _JOIN.format("HASH HASH").replace("FROM small", "FROM medium small")

    def message_count(size: int) -> int:
        job.execute(f"SET parallel_execution_message_size = {size}; {join}")
        return int(str(job.value("SELECT sum(row_messages) FROM v$pq_traffic")))

    job.execute(series_table("medium", 100_000))
    few, many = message_count(1 << 20), message_count(1024)
    job.execute("RESET parallel_execution_message_size")
    assert many > 5 * few


def test_node_view_lists_the_worker_processes(job: Session) -> None:
    nodes = job.rows("SELECT inst_id, status, pid FROM v$px_node ORDER BY inst_id")
    assert [node[:2] for node in nodes] == [("1", "ACTIVE"), ("2", "ACTIVE")]
    worker_pids = {node[2] for node in nodes}
    assert len(worker_pids) == 2
    assert worker_pids < set(map(str, job.ranks()))


def test_no_rank_listens_on_tcp(job: Session) -> None:
    job.execute(_JOIN.format("HASH HASH"))
    sockets = [
        line.split()
        for table in Path("/proc/net").glob("tcp*")
        for line in table.read_text().splitlines()[1:]
    ]
    listening = {f"socket:[{fields[9]}]" for fields in sockets if fields[3] == _TCP_LISTEN}
    assert len(job.ranks()) == 3
    for pid in job.ranks():
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                assert str(descriptor.readlink()) not in listening


@pytest.mark.parametrize("degree", [1, 4])
def test_limit_ends_an_endless_scan(session: Session, degree: int) -> None:
    endless = "SELECT i FROM generate_series(1, 1000000000000000) AS g(i) WHERE i % 1000 = 7"
    assert len(session.rows(f"SET default_dop = {degree}; {endless} LIMIT 5")) == 5


def test_limit_stops_a_table_scan_early(job: Session) -> None:
    steps = plan_steps(job, "EXPLAIN ANALYZE SELECT /*+ PARALLEL(4) */ i FROM big LIMIT 5")
    [scan] = [step for step in steps if step["Operation"] == "TABLE ACCESS FULL"]
    assert 5 <= int(scan["A-Rows"]) < _BIG_ROWS // 10


@pytest.mark.parametrize("row_count", [0, 1, 2])
def test_more_workers_than_rows(row_count: int) -> None:
    with Session(Launch(4, {"default_dop": 7, "join_distribution": "hash"})) as session:
        session.execute(series_table("t", row_count))
        rows = session.rows(
            "SELECT a.i, count(*) FROM t a JOIN t b ON a.i = b.i GROUP BY a.i ORDER BY a.i"
        )
    assert rows == [(str(key), "1") for key in range(1, row_count + 1)]
