"""Plans, tags and conflicts of UPDATE, DELETE and MERGE."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from tests.end_to_end.support import plan_steps, series_table
from tests.harness.launch import Launch
from tests.harness.server import Server
from tests.harness.session import Session

_QC = ["PX COORDINATOR", "PX SEND QC (RANDOM)"]
_SCAN = ["PX BLOCK ITERATOR", "TABLE ACCESS FULL"]
_HASHED = ["PX RECEIVE", "PX SEND HASH"]
_HASHED_SCAN = [*_HASHED, *_SCAN]
_SERIAL_SCAN = [*_HASHED, "PX SELECTOR", "TABLE ACCESS FULL"]
_BY_ADDRESS = ["PX RECEIVE", "PX SEND HASH (BLOCK ADDRESS)"]
_NOTE = "PDML is disabled in current session"
_ROWS = 20000
_EVEN_SUM, _ODD_SUM = 10000 * 10001, 10000 * 10000
_DELETE = "DELETE /*+ {} PQ_DISTRIBUTE(b HASH HASH) */ FROM a WHERE i IN (SELECT i FROM b)"


@pytest.fixture(scope="module")
def job() -> Iterator[Session]:
    settings = {"extent_rows": 4096, "parallel_degree_policy": "MANUAL"}
    with Session(Launch(2, settings)) as session:
        session.execute(series_table("a", _ROWS))
        session.execute("CREATE TABLE b AS SELECT 2 * i AS i FROM a ORDER BY i DESC")
        yield session


@pytest.mark.parametrize(
    ("mode", "statement", "operations", "tag", "total"),
    [
        (
            "DISABLE",
            _DELETE.format("PARALLEL(a 4)"),
            ["DELETE", *_QC, "HASH JOIN SEMI", *_HASHED_SCAN, *_SERIAL_SCAN],
            "DELETE 10000",
            _ODD_SUM,
        ),
        (
            "ENABLE",
            _DELETE.format("PARALLEL(a 4)"),
            [*_QC, "DELETE", *_BY_ADDRESS, "HASH JOIN SEMI", *_HASHED_SCAN, *_SERIAL_SCAN],
            "DELETE 10000",
            _ODD_SUM,
        ),
        (
            "ENABLE",
            _DELETE.format("PARALLEL(4)"),
            [*_QC, "DELETE", *_BY_ADDRESS, "HASH JOIN SEMI", *_HASHED_SCAN, *_HASHED_SCAN],
            "DELETE 10000",
            _ODD_SUM,
        ),
        (
            "ENABLE",
            "UPDATE /*+ PARALLEL(4) */ a SET i = 0 WHERE i % 2 = 1",
            [*_QC, "UPDATE", *_SCAN],
            "UPDATE 10000",
            _EVEN_SUM,
        ),
        (
            "FORCE",
            "UPDATE a SET i = 0 WHERE i % 2 = 1",
            [*_QC, "UPDATE", *_BY_ADDRESS, "PX SELECTOR", "TABLE ACCESS FULL"],
            "UPDATE 10000",
            _EVEN_SUM,
        ),
        (
            "ENABLE",
            """MERGE /*+ PARALLEL(4) PQ_DISTRIBUTE(b HASH HASH) */ INTO a USING b ON (a.i = b.i)
            WHEN MATCHED THEN UPDATE SET i = 0 WHEN NOT MATCHED THEN INSERT VALUES (1)""",
            [*_QC, "MERGE", *_BY_ADDRESS, "HASH JOIN OUTER", *_HASHED_SCAN, *_HASHED_SCAN],
            "MERGE 20000",
            _ODD_SUM + 10000,
        ),
    ],
    ids=["serial_change", "serial_source", "parallel", "in_place", "serial_query", "merge"],
)
def test_plan_shape(
    job: Session, mode: str, statement: str, operations: list[str], tag: str, total: int
) -> None:
    job.execute(f"ALTER SESSION {mode} PARALLEL DML")
    steps = [step["Operation"] for step in plan_steps(job, f"EXPLAIN {statement}")]
    # The optimizer may build on either input.
    shape = [step.replace(" RIGHT", "") for step in steps if not step.startswith("JOIN FILTER")]
    assert shape[0] == f"{tag.split()[0]} STATEMENT"
    assert sorted(shape[1:]) == sorted(operations)
    above_join = next((at for at, step in enumerate(operations) if "JOIN" in step), len(operations))
    assert shape[1 : above_join + 1] == operations[:above_join]
    assert (_NOTE in str(job.rows(f"EXPLAIN {statement}"))) == (mode == "DISABLE")
    job.execute("BEGIN")
    try:
        assert job.execute(statement).tag == tag
        assert job.value("SELECT sum(i) FROM a") == str(total)
    finally:
        job.execute("ROLLBACK")


def test_delete_counts_a_row_once(job: Session) -> None:
    job.execute("ALTER SESSION ENABLE PARALLEL DML; BEGIN")
    deleted = job.execute("DELETE /*+ PARALLEL(4) */ FROM a USING b WHERE a.i = b.i % 1000")
    job.execute("ROLLBACK")
    assert deleted.tag == "DELETE 499"


def _bytes_of(directory: Path) -> int:
    return sum(path.stat().st_size for path in directory.glob("data-*"))


def test_bulk_update_writes_only_its_column(launch: Launch, tmp_path: Path) -> None:
    with Session(launch.on(tmp_path)) as session:
        session.execute(
            "CREATE TABLE t AS SELECT i, sqrt(i) r, ln(i) s FROM generate_series(1, 200000) g(i)"
        )
        loaded = _bytes_of(tmp_path)
        session.execute("UPDATE t SET i = -i")
        assert _bytes_of(tmp_path) < loaded * 1.5
    with Session(launch.on(tmp_path)) as session:
        assert session.value("SELECT count(*) FROM t WHERE s = ln(-i)") == "200000"


def test_update_larger_than_memory() -> None:
    with Session(Launch(0, {"memory_limit": "48MB", "cpu_count": 2})) as session:
        session.execute(
            "CREATE TABLE t AS SELECT i, '' AS s FROM generate_series(1, 500000) AS g(i)"
        )
        session.execute("UPDATE t SET s = repeat('x', 200) || i")
        assert session.value("SELECT count(*) FROM t WHERE s = repeat('x', 200) || i") == "500000"


def test_only_writers_of_one_row_conflict(server: Server) -> None:
    with server.connect() as first, server.connect() as second:
        first.execute("CREATE TABLE t AS SELECT i, 0 AS n FROM generate_series(1, 3000) AS g(i)")
        for connection, remainder in ((first, 0), (second, 1)):
            connection.execute("BEGIN")
            connection.execute(f"UPDATE t SET n = {remainder + 1} WHERE i % 3 = {remainder}")
        second.execute("COMMIT")
        first.execute("COMMIT")

        first.execute("BEGIN")
        first.execute("UPDATE t SET n = n + 10")
        second.execute("DELETE FROM t WHERE i = 3000")
        with pytest.raises(psycopg.errors.SerializationFailure):
            first.execute("COMMIT")
        assert first.execute("SELECT count(*), sum(n) FROM t").fetchall() == [(2999, 2999)]


@pytest.mark.parametrize("arguments", [None, (1,)], ids=["simple", "extended"])
def test_autocommitted_update_is_run_again(server: Server, arguments: tuple[int] | None) -> None:
    def count_up() -> None:
        with server.connect() as connection:
            for _ in range(25):
                connection.execute(f"UPDATE t SET n = n + {'%s' if arguments else 1}", arguments)

    with server.connect() as connection, ThreadPoolExecutor() as pool:
        connection.execute("CREATE TABLE t AS SELECT 0 AS n")
        for client in [pool.submit(count_up) for _ in range(3)]:
            client.result()
        assert connection.execute("SELECT n FROM t").fetchall() == [(75,)]


def test_autocommitted_upserts_of_one_key_all_count(server: Server) -> None:
    def count_keys() -> None:
        with server.connect() as connection:
            for key in range(25):
                connection.execute(
                    f"INSERT INTO t SELECT {key}, 1 ON CONFLICT (k) DO UPDATE SET n = t.n + 1"
                )

    with server.connect() as connection, ThreadPoolExecutor() as pool:
        connection.execute("CREATE TABLE t (k INT PRIMARY KEY, n INT)")
        for client in [pool.submit(count_keys) for _ in range(3)]:
            client.result()
        assert connection.execute("SELECT n, count(*) FROM t GROUP BY n").fetchall() == [(3, 25)]


def test_loaders_exchange_their_own_partitions_together(server: Server) -> None:
    def load(key: int) -> None:
        with server.connect() as connection:
            connection.execute(f"CREATE TABLE stage{key} (k INT)")
            for count in range(1, 9):
                connection.execute(f"TRUNCATE stage{key}")
                connection.execute(f"INSERT INTO stage{key} SELECT {key} FROM range({count})")
                connection.execute(f"ALTER TABLE t EXCHANGE PARTITION p{key} WITH TABLE stage{key}")

    with server.connect() as connection, ThreadPoolExecutor() as pool:
        partitions = ", ".join(f"PARTITION p{key} VALUES ({key})" for key in range(3))
        connection.execute(f"CREATE TABLE t (k INT) PARTITION BY LIST (k) ({partitions})")
        list(pool.map(load, range(3)))
        assert connection.execute("SELECT count(*), sum(k) FROM t").fetchall() == [(24, 24)]


def test_insert_of_values_is_serial() -> None:
    ended = Launch().run(
        "-c", "CREATE TABLE t (k INT); EXPLAIN INSERT /*+ PARALLEL(4) */ INTO t VALUES (1)"
    )
    assert "PX COORDINATOR" not in ended.stdout
    assert "PDML is disabled because VALUES gives every row" in ended.stdout


def test_prepared_statement_returns_rows(server: Server) -> None:
    with server.connect() as connection:
        connection.execute("CREATE TABLE t (k INT, s TEXT)")
        for key in (1, 2):
            cursor = connection.execute(
                "INSERT INTO t VALUES (%s, %s) RETURNING k + %s, s", (key, "a", 10), prepare=True
            )
            assert (cursor.fetchall(), cursor.statusmessage) == ([(key + 10, "a")], "INSERT 0 1")
