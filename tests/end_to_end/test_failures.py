"""A failure ends its statement on every rank, with one message, no hang and no partial load."""

import signal
import time
from pathlib import Path

import pytest

from tests.end_to_end.support import eventually, only_error, series_table
from tests.harness.launch import Job, Launch
from tests.harness.session import Session, StatementError
from tests.harness.sql_text import literal

_ROW_COUNT = 400_000
_FAILS_ON_ONE_ROW = "CAST(CASE WHEN i = 333333 THEN i * 100000 ELSE i END AS INTEGER)"


@pytest.mark.parametrize(
    ("statement", "sqlstate", "culprit"),
    [
        ("SELECT i FROM t WHERE WHERE", "42601", "WHERE"),
        ("SELECT * FROM absent", "42P01", "absent"),
        ("SELECT absent FROM t", "42703", "absent"),
        (f"SELECT sum({_FAILS_ON_ONE_ROW}) FROM t", "22003", "INTEGER"),
        ("SELECT sum(1 / (i - i)) FROM t", "22012", "division by zero"),
    ],
)
def test_one_message(launch: Launch, statement: str, sqlstate: str, culprit: str) -> None:
    parallel = launch.with_settings(default_dop=4)
    error = only_error(parallel.run("-c", series_table("t", _ROW_COUNT), "-c", statement))
    assert error.startswith(sqlstate)
    assert culprit in error


@pytest.mark.parametrize(
    "statement",
    [
        f"INSERT INTO target SELECT {_FAILS_ON_ONE_ROW} FROM t",
        f"INSERT INTO target SELECT count(*) FROM t GROUP BY {_FAILS_ON_ONE_ROW}",
        f"INSERT INTO target SELECT {_FAILS_ON_ONE_ROW} AS k FROM t ORDER BY k",
        f"INSERT INTO target SELECT k FROM t JOIN t AS u(k) ON k = {_FAILS_ON_ONE_ROW}",
    ],
    ids=["scan", "group", "sort", "join"],
)
def test_overflow_on_one_server_loads_nothing(session: Session, statement: str) -> None:
    session.execute("SET default_dop = 4; SET join_distribution = hash")
    session.execute(f"{series_table('t', _ROW_COUNT)}; CREATE TABLE target (k INTEGER)")
    with pytest.raises(StatementError, match="22003"):
        session.execute(statement)
    assert session.value("SELECT count(*) FROM target") == "0"
    assert session.value("SELECT count(*) FROM t a JOIN t b ON a.i = b.i") == str(_ROW_COUNT)


def test_bad_csv_field_is_located_and_loads_nothing(launch: Launch, tmp_path: Path) -> None:
    lines = ["id,weight", *(f"{row},{row % 97}" for row in range(_ROW_COUNT))]
    lines[345_678 - 1] = "1,heavy"
    path = tmp_path / "parcels.csv"
    path.write_text("\n".join(lines))
    stored = launch.on(tmp_path / "db").with_settings(default_dop=4)
    create = "CREATE TABLE parcels (id INTEGER, weight INTEGER)"
    error = only_error(
        stored.run("-c", create, "-c", f"COPY parcels FROM {literal(path)} (HEADER)")
    )
    for fact in [str(path), "line 345678", "weight", "heavy"]:
        assert fact in error
    with Session(stored) as session:
        assert session.value("SELECT count(*) FROM parcels") == "0"


def test_ctrl_c_ends_a_load_and_leaves_no_rows(launch: Launch, tmp_path: Path) -> None:
    stored = launch.on(tmp_path)
    endless = """CREATE TABLE t (k BIGINT);
        INSERT INTO t SELECT i FROM generate_series(1, 1000000000000000) AS g(i) WHERE i % 97 = 0"""
    with Job(stored, "-c", endless) as job:
        deadline = time.monotonic() + launch.timeout_seconds
        while not any(tmp_path.glob("data-*")):
            assert job.process.poll() is None and time.monotonic() < deadline
            time.sleep(0.01)
        job.process.send_signal(signal.SIGINT)
        assert only_error(job.finish()).startswith("57014")
        eventually(job.ranks, [])  # mpirun does not wait for the ranks that it kills
    with Session(stored) as session:
        assert session.value("SELECT count(*) FROM t") == "0"
    assert not any(tmp_path.glob("data-*"))
