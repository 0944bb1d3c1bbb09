"""Values, cursors and large results, through psycopg."""

import math
import random
import time
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest

from tests.harness.launch import Launch
from tests.harness.server import Server
from tests.harness.wire import Wire, query, summary

FORMATS = pytest.mark.parametrize("binary", [False, True], ids=["text", "binary"])
VALUES: list[tuple[str, object]] = [
    ("BOOLEAN", True),
    ("SMALLINT", -32768),
    ("INTEGER", 0),
    ("BIGINT", -(2**63)),
    ("DECIMAL(15,2)", Decimal("-0.05")),
    ("DECIMAL(20,20)", Decimal("-0.00000000000000000001")),
    ("DECIMAL(38,3)", Decimal("9" * 35 + ".999")),
    ("NUMBER", Decimal("120.5")),
    ("DOUBLE PRECISION", 0.1 + 0.2),
    ("TEXT", "naïve " * 20),
    ("VARCHAR(5)", ""),
    ("DATE", date(1999, 12, 31)),
    ("TIMESTAMP", datetime.fromisoformat("1969-07-20 20:17:40.25")),
]


@FORMATS
def test_values_come_back_as_they_went(server: Server, binary: bool) -> None:
    cursor = server.connect().cursor(binary=binary)
    columns = ", ".join(f"c{index} {name}" for index, (name, _) in enumerate(VALUES))
    cursor.execute(f"CREATE TABLE t ({columns})")
    rows = [tuple(value for _, value in VALUES), (None,) * len(VALUES)]
    places = ", ".join(["%b" if binary else "%t"] * len(VALUES))
    cursor.executemany(f"INSERT INTO t VALUES ({places})", rows)
    assert cursor.execute("SELECT * FROM t ORDER BY c0").fetchall() == rows
    with cursor.connection.transaction(), cursor.connection.cursor("c", binary=binary) as named:
        assert named.execute("SELECT * FROM t ORDER BY c0").fetchall() == rows


@FORMATS
def test_a_prepared_statement_takes_values_of_any_size(server: Server, binary: bool) -> None:
    cursor = server.connect().cursor(binary=binary)
    for value in (1, 32767, 2**40, Decimal(3), Decimal("1.25"), Decimal("1E-20"), 10**30):
        assert cursor.execute("SELECT %s + 1", [value], prepare=True).fetchone() == (value + 1,)


@FORMATS
def test_arrays(server: Server, binary: bool) -> None:
    cursor = server.connect().cursor(binary=binary)
    place = "%b" if binary else "%t"
    sql = f"SELECT count(*) FROM generate_series(1, 9) AS g(i) WHERE i = ANY({place})"
    assert cursor.execute(sql, [[2, 3, 50]]).fetchone() == (2,)
    assert cursor.execute("SELECT ARRAY['a b', NULL]").fetchone() == (["a b", None],)


def test_doubles_have_the_fewest_digits_that_read_back(server: Server) -> None:
    generator = random.Random(1)
    reals = [generator.random() * 10.0 ** generator.randint(-8, 17) for _ in range(5000)]
    reals += [math.nextafter(10.0**power, end) for power in range(-8, 17) for end in (0, math.inf)]
    reals += [2.0**power for power in range(-20, 55)]
    rows = ", ".join(f"({index}, {real:.17e})" for index, real in enumerate(reals))
    with Wire(server) as wire:
        replies = wire.exchange(query(f"SELECT x FROM (VALUES {rows}) AS v(i, x) ORDER BY i"))
    assert [Decimal(reply[2:]) for reply in replies[1:-2]] == [Decimal(repr(x)) for x in reals]


def test_a_cursor_moves_forward_through_a_spooled_result(server: Server) -> None:
    connection = server.connect(autocommit=False)
    with connection.cursor("c") as cursor:
        cursor.execute(
            "SELECT i FROM generate_series(1, 300000) AS g(i) WHERE i > %s ORDER BY i", [5]
        )
        assert cursor.fetchmany(2) == [(6,), (7,)]
        cursor.scroll(100000)
        assert cursor.fetchone() == (100008,)
        assert cursor.fetchall() == [(number,) for number in range(100009, 300001)]
        assert cursor.fetchone() is None


def test_only_committed_holdable_cursors_outlive_their_transaction(server: Server) -> None:
    connection = server.connect()
    connection.execute("BEGIN; DECLARE kept CURSOR WITH HOLD FOR SELECT 1")
    connection.execute("DECLARE plain NO SCROLL CURSOR FOR SELECT 2; COMMIT")
    connection.execute("BEGIN; DECLARE undone CURSOR WITH HOLD FOR SELECT 3; ROLLBACK")
    assert connection.execute("FETCH NEXT FROM kept").fetchall() == [(1,)]
    connection.execute("CLOSE kept")
    for name in ("kept", "plain", "undone"):
        with pytest.raises(psycopg.errors.InvalidCursorName):
            connection.execute(f"FETCH {name}")
    with pytest.raises(psycopg.errors.NoActiveSqlTransaction):
        connection.execute("DECLARE c CURSOR FOR SELECT 1")
    for sql in ("DECLARE c SCROLL CURSOR FOR SELECT 1", "FETCH PRIOR FROM c", "MOVE -1 IN c"):
        with pytest.raises(psycopg.errors.FeatureNotSupported):
            connection.execute(sql)


def test_a_statement_ends_while_its_client_reads_nothing(server: Server) -> None:
    rows = 400000
    select = f"SELECT i FROM generate_series(1, {rows}) AS g(i) ORDER BY i"
    observer = server.connect()
    observer.execute("CREATE TABLE done (k INT)")
    with Wire(server) as stalled:
        stalled.send(query(f"{select}; INSERT INTO done VALUES (1)"))
        deadline = time.monotonic() + server.launch.timeout_seconds
        while observer.execute("SELECT * FROM done").fetchone() is None:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        replies = [summary(reply) for reply in stalled.read_until("Z")]
    assert replies[1:-3] == [f"D:{number}" for number in range(1, rows + 1)]
    assert replies[-3:] == [f"C:SELECT {rows}", "C:INSERT 0 1", "Z:I"]


def test_several_threads_print_a_large_result_in_order(tmp_path: Path) -> None:
    rows = [(i, None if i % 5 == 0 else f"t{i}") for i in range(1, 200_001)]
    large = """SELECT i, CASE WHEN i % 5 > 0 THEN 't' || i END
        FROM generate_series(1, 200000) AS g(i) ORDER BY i"""
    with Server(Launch(workers=0).with_settings(cpu_count="5"), "-d", tmp_path / "db") as server:
        connection = server.connect()
        with pytest.raises(psycopg.errors.DivisionByZero):
            connection.execute("SELECT i, 7 % (300000 - i) FROM generate_series(1, 300000) g(i)")
        assert connection.execute(large).fetchall() == rows
        assert connection.execute(large, binary=True).fetchall() == rows
        with connection.cursor().copy(f"COPY ({large}) TO STDOUT") as copy:
            assert list(copy.rows()) == [(str(i), text) for i, text in rows]


def test_a_result_that_cannot_be_spooled_fails_alone(tmp_path: Path) -> None:
    spools = tmp_path / "spools"
    spools.mkdir()
    declare = "DECLARE {} CURSOR WITH HOLD FOR SELECT * FROM generate_series(1, 500000)"
    launch = Launch(workers=0).with_settings(temp_directory=str(spools))
    with Server(launch, "-d", tmp_path / "db") as server:
        connection = server.connect()
        connection.execute(declare.format("spooled"))
        spools.rmdir()  # it is empty, since a spool has no name
        spools.touch()  # so that it cannot be created again
        with pytest.raises(psycopg.OperationalError, match="could not create a file"):
            connection.execute(declare.format("failed"))
        with pytest.raises(psycopg.errors.InvalidCursorName):
            connection.execute("FETCH failed")
        assert connection.execute("MOVE ALL IN spooled").statusmessage == "MOVE 500000"
