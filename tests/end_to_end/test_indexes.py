"""Plans that build and read indexes, and indexes under concurrent transactions."""

from collections.abc import Iterator

import psycopg
import pytest

from tests.end_to_end.support import plan_steps
from tests.harness.launch import Launch
from tests.harness.server import Server
from tests.harness.session import Session

_ROWS = 30_000
_QC = ["PX COORDINATOR", "PX SEND QC (RANDOM)"]
_ORDERED_QC = ["PX COORDINATOR", "PX SEND QC (ORDER)"]
_SORTED_BLOCKS = ["SORT CREATE INDEX", "PX RECEIVE", "PX SEND RANGE", "PX BLOCK ITERATOR"]
_REBUILD = [*_ORDERED_QC, "INDEX BUILD NON UNIQUE", *_SORTED_BLOCKS, "INDEX FAST FULL SCAN"]


@pytest.fixture(scope="module")
def job() -> Iterator[Session]:
    with Session(Launch(2, {"parallel_degree_policy": "MANUAL"})) as session:
        session.execute(
            f"""CREATE TABLE t AS
                SELECT i % 30 AS p, i * 7 % {_ROWS} AS k, i % 1000 AS v
                FROM generate_series(0, {_ROWS - 1}) AS g(i);
            CREATE TABLE r PARTITION BY RANGE (p) INTERVAL (10)
                (PARTITION first VALUES LESS THAN (10)) AS SELECT * FROM t;
            CREATE INDEX t_v ON t (v); CREATE INDEX r_v ON r (v) LOCAL"""
        )
        yield session


@pytest.mark.parametrize(
    ("statement", "operations", "check", "expected"),
    [
        (
            "CREATE UNIQUE INDEX t_k ON t (k) PARALLEL 4",
            [*_ORDERED_QC, "INDEX BUILD UNIQUE", *_SORTED_BLOCKS, "TABLE ACCESS FULL"],
            "SELECT v FROM t WHERE k = 70",
            10,
        ),
        ("ALTER INDEX t_v REBUILD PARALLEL 4", _REBUILD, "SELECT sum(p) FROM t WHERE v = 0", 300),
        (
            "ALTER INDEX r_v REBUILD PARTITION sys_i1 PARALLEL 4",
            _REBUILD,
            "SELECT /*+ INDEX(r) */ count(*) FROM r WHERE v = 0 AND p = 10",
            10,
        ),
        (
            "CREATE TABLE few PARALLEL 4 AS SELECT * FROM t WHERE v = 0",
            [
                *_QC,
                "LOAD AS SELECT NEW",
                "PX RECEIVE",
                "PX SEND ROUND-ROBIN",
                "TABLE ACCESS BY INDEX ROWID",
                "INDEX RANGE SCAN",
            ],
            "SELECT count(*) FROM few",
            30,
        ),
        (
            "SELECT /*+ INDEX(r) PARALLEL_INDEX(r, r_v, 2) */ k FROM r WHERE v = 0 AND p < 20",
            [
                *_QC,
                "PX PARTITION RANGE ITERATOR",
                "TABLE ACCESS BY LOCAL INDEX ROWID",
                "INDEX RANGE SCAN",
            ],
            "SELECT /*+ INDEX(r) PARALLEL_INDEX(r, 2) */ sum(p) FROM r WHERE v = 0 AND p < 20",
            100,
        ),
        (
            "UPDATE /*+ ENABLE_PARALLEL_DML PARALLEL(4) */ r SET v = -1 WHERE k < 3000",
            ["INDEX MAINTENANCE", *_QC, "UPDATE", "PX BLOCK ITERATOR", "TABLE ACCESS FULL"],
            "SELECT /*+ INDEX(r) */ max(k) + count(*) FROM r WHERE v = -1",
            5999,
        ),
    ],
    ids=["build", "rebuild", "one_partition", "serial_source", "local_scan", "maintenance"],
)
def test_plan_and_result(
    job: Session, statement: str, operations: list[str], check: str, expected: int
) -> None:
    steps = plan_steps(job, f"EXPLAIN {statement}")[1:]
    assert [step["Operation"] for step in steps] == operations
    if "REBUILD PARTITION" in statement:
        assert (steps[-1]["Pstart"], steps[-1]["Pstop"]) == ("2", "2")
    job.execute(statement)
    assert job.rows(check) == [(str(expected),)]


def test_the_second_commit_of_a_key_fails(server: Server) -> None:
    with server.connect() as first, server.connect() as second:
        first.execute("CREATE TABLE t (k INT); CREATE UNIQUE INDEX ON t (k)")
        for source in ("VALUES (0)", "SELECT * FROM generate_series(1, 500)"):
            for connection in (first, second):
                connection.execute(f"BEGIN; INSERT INTO t {source}")
            first.execute("COMMIT")
            with pytest.raises(psycopg.errors.UniqueViolation):
                second.execute("COMMIT")
        assert second.execute("SELECT count(*) FROM t").fetchall() == [(501,)]


def test_a_rebuild_runs_beside_writers(server: Server) -> None:
    with server.connect() as builder, server.connect() as writer:
        builder.execute("CREATE TABLE t AS SELECT i, -i AS k FROM generate_series(1, 900) AS g(i)")
        builder.execute("CREATE INDEX t_k ON t (k)")
        builder.execute("BEGIN; ALTER INDEX t_k REBUILD")
        writer.execute("DELETE FROM t WHERE k = -1")
        writer.execute("UPDATE t SET k = 0 WHERE i > 500")
        builder.execute("COMMIT")
        entries = "SELECT /*+ INDEX_FFS(t) */ count(*), sum(k) FROM t"
        assert writer.execute(entries).fetchall() == [(899, 1 - 500 * 501 // 2)]
