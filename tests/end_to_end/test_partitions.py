"""Plans over partitioned tables, and the files and extents that loading one makes."""

from collections.abc import Iterator
from pathlib import Path

import psycopg
import pytest

from tests.end_to_end.support import plan_steps
from tests.harness.launch import Launch
from tests.harness.server import Server
from tests.harness.session import Session

_ROWS = 80_000
_SERIES = f"SELECT i AS k, i % 7 AS v FROM generate_series(0, {_ROWS - 1}) AS g(i)"
_QC = ["PX COORDINATOR", "PX SEND QC (RANDOM)"]
_FULL = "TABLE ACCESS FULL"
_BY_HASH = "PX PARTITION HASH ALL"


@pytest.fixture(scope="module")
def job(launch: Launch) -> Iterator[Session]:
    with Session(launch) as session:
        session.execute(
            f"""CREATE TABLE a PARTITION BY HASH (k) PARTITIONS 8 AS {_SERIES};
            CREATE TABLE b PARTITION BY HASH (k) PARTITIONS 8 AS {_SERIES};
            CREATE TABLE r PARTITION BY RANGE (k) INTERVAL (10000)
                (PARTITION first VALUES LESS THAN (10000)) AS {_SERIES};
            CREATE TABLE few AS SELECT * FROM (VALUES (15000), (35000)) AS v(k)"""
        )
        yield session


def _operations(session: Session, statement: str) -> list[str]:
    steps = plan_steps(session, f"EXPLAIN {statement}")[1:]
    return [step["Operation"] for step in steps if "JOIN FILTER" not in step["Operation"]]


@pytest.mark.parametrize(
    ("source", "iterator", "start", "stop", "count"),
    [
        ("r", "RANGE ALL", "1", "8", _ROWS),
        ("r WHERE k >= 20000 AND k < 40000", "RANGE ITERATOR", "3", "4", 20_000),
        ("r PARTITION (sys_i2)", "RANGE SINGLE", "3", "3", 10_000),
        ("a WHERE k = 0", "HASH SINGLE", "1", "1", 1),
        ("r WHERE k IN (SELECT k FROM few)", "RANGE JOIN-FILTER", ":BF0000", ":BF0000", 2),
        ("r WHERE k = (SELECT max(k) FROM few)", "RANGE ITERATOR", "KEY", "KEY", 1),
    ],
    ids=["all", "range", "named", "hash", "join_filter", "key"],
)
def test_pruning(
    job: Session, source: str, iterator: str, start: str, stop: str, count: int
) -> None:
    for hint, above in (
        ("NO_PARALLEL", f"PARTITION {iterator}"),
        ("PARALLEL(2)", "PX BLOCK ITERATOR"),
    ):
        query = f"SELECT /*+ {hint} */ count(*) FROM {source}"
        assert [
            (step["Operation"], step["Pstart"], step["Pstop"])
            for step in plan_steps(job, f"EXPLAIN {query}")
            if step["Pstart"]
        ] == [(above, start, stop), (_FULL, start, stop)]
        assert job.rows(query) == [(str(count),)]


def test_a_join_filter_skips_hash_partitions(job: Session) -> None:
    steps = plan_steps(job, "EXPLAIN ANALYZE SELECT v FROM a JOIN few USING (k) WHERE few.k < 2e4")
    assert [step["Method"] for step in steps if step["Name"] == "A"] == ["1 partition"]


def test_tables_partitioned_alike_join_in_place(job: Session) -> None:
    query = "SELECT /*+ PARALLEL(4) */ a.k FROM a JOIN b ON a.k = b.k AND a.v + b.v = 12"
    assert _operations(job, query) == [*_QC, _BY_HASH, "HASH JOIN", _FULL, _FULL]
    expected = [k for k in range(_ROWS) if k % 7 == 6]
    assert sorted(int(str(k)) for (k,) in job.rows(query)) == expected
    assert job.rows(
        "SELECT tq_id, process, num_rows FROM v$pq_tqstat WHERE server_type = 'Consumer'"
    ) == [("0", "QC", str(len(expected)))]


def test_partial_partition_wise_join(job: Session) -> None:
    query = """SELECT /*+ PARALLEL(4) PQ_DISTRIBUTE(b PARTITION, NONE) */ v
        FROM few JOIN b USING (k)"""
    sent = ["PX RECEIVE", "PX SEND PARTITION (KEY)", "PX BLOCK ITERATOR", _FULL]
    assert _operations(job, query) == [
        *[*_QC, "HASH JOIN", *sent],
        *["PX PARTITION HASH JOIN-FILTER", _FULL],
    ]
    assert sorted(job.rows(query)) == [("0",), ("6",)]


def test_groups_of_the_partition_key_stay_in_place(job: Session) -> None:
    query = "SELECT /*+ PARALLEL(4) */ k FROM a GROUP BY k HAVING sum(v + k) < 3"
    operations = [step for step in _operations(job, query) if step != "FILTER"]
    assert operations == [*_QC, _BY_HASH, "HASH GROUP BY", _FULL]
    assert sorted(job.rows(query)) == [("0",), ("1",)]


def test_a_split_runs_in_the_servers(job: Session) -> None:
    split = """ALTER TABLE r SPLIT PARTITION first AT (10)
        INTO (PARTITION x, PARTITION y) PARALLEL 2"""
    assert _operations(job, split) == [*_QC, "LOAD AS SELECT", "PX BLOCK ITERATOR", _FULL]
    job.execute(f"BEGIN; {split}")
    assert job.rows("SELECT count(*), sum(k) FROM r PARTITION (x)") == [("10", "45")]
    job.execute("ROLLBACK")


def test_a_thousand_partitions_share_files(launch: Launch, tmp_path: Path) -> None:
    on_disk = launch.on(tmp_path / "db")
    with Session(on_disk) as session:
        session.execute(
            f"CREATE TABLE t PARALLEL 4 PARTITION BY HASH (k) PARTITIONS 1000 AS {_SERIES}"
        )
        assert 1 <= len(list(tmp_path.rglob("data-*"))) <= 4
    with Session(on_disk) as session:
        assert session.rows("SELECT count(*), max(extents) FROM dba_segments") == [("1000", "1")]
        assert session.rows("SELECT count(*), sum(k) FROM t WHERE k IN (5, 77777)") == [
            ("2", "77782")
        ]


def test_a_load_larger_than_memory_still_writes_whole_extents() -> None:
    with Session(Launch(0, {"memory_limit": "64MB"})) as session:
        session.execute(
            """CREATE TABLE t PARTITION BY HASH (i) PARTITIONS 100 AS
            SELECT i, repeat('x', 200) || i AS padding FROM generate_series(1, 500000) AS g(i)"""
        )
        assert session.rows("SELECT count(*), max(extents) FROM dba_segments") == [("100", "1")]
        assert session.rows("SELECT count(*), sum(i) FROM t") == [("500000", "125000250000")]


def test_only_partition_operations_conflict_with_loads(server: Server) -> None:
    with server.connect() as first, server.connect() as second:
        first.execute(
            """CREATE TABLE t (k BIGINT) PARTITION BY RANGE (k) INTERVAL (1000)
                (PARTITION p VALUES LESS THAN (1000))"""
        )
        load = "INSERT INTO t SELECT i FROM generate_series(0, 2999) AS g(i)"
        first.execute(f"BEGIN; {load}")
        second.execute(load)
        first.execute("COMMIT")

        first.execute(f"BEGIN; {load}")
        second.execute("ALTER TABLE t SPLIT PARTITION p AT (10) INTO (PARTITION p, PARTITION q)")
        with pytest.raises(psycopg.errors.SerializationFailure):
            first.execute("COMMIT")
        assert first.execute(
            "SELECT num_rows FROM user_tab_partitions ORDER BY partition_position"
        ).fetchall() == [(20,), (1980,), (2000,), (2000,)]
