"""The databases of tests/format hold what write.sql put there, and can still be changed."""

import hashlib
import shutil
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import psycopg
import pytest

from tests.durability.model import check_files
from tests.format import FOLDER
from tests.harness.launch import Launch
from tests.harness.server import Connection, Server

_SAMPLES = sorted(FOLDER.glob("version-*"))


@pytest.fixture(params=_SAMPLES, ids=lambda sample: sample.name)
def connection(request: pytest.FixtureRequest, tmp_path: Path) -> Iterator[Connection]:
    launch = Launch().on(shutil.copytree(request.param, tmp_path / "db"))
    check_files(launch)
    with Server(launch) as server:
        yield server.connect()


def _loaded_row(i: int) -> tuple[object, ...]:
    return (
        *(i, i % 3 == 0, i % 100 - 49, i if i % 10 else None, i % 4 * 3_000_000_000),
        *(Decimal(i % 8) / 4, i % 2 * Decimal("100000000000000000000000000.5"), i % 4 / 8),
        *(f"é{i % 5}", f"text {i}", date(2020, 1, 1) + timedelta(i % 30)),
        None if i % 2 else datetime(2021, 2, 3, 4, 5, 6, 789000),
    )


def _value(connection: Connection, query: str) -> object:
    [(value,)] = connection.execute(query)
    return value


def test_rows_of_every_type(connection: Connection) -> None:
    numbers = (-32768, 2**31 - 1, 1 - 2**63, Decimal("-0.01"), Decimal("-1.5"), 1e300)
    assert connection.execute("SELECT * FROM kinds ORDER BY id").fetchall() == [
        *(_loaded_row(i) for i in range(1, 6001) if i % 1000 != 1),
        (6001, True, *numbers, "", "loose", date.min, datetime.max),
        (6002, *[None] * 11),
    ]
    assert _value(connection, "SELECT count(*) FROM evens") == 3001
    assert _value(connection, "SHOW parallel_servers_target") == "21"
    assert _value(connection, "SELECT count(*) FROM v$services WHERE lower(name) = 'reports'") == 1


@pytest.mark.parametrize(
    "connection", [sample for sample in _SAMPLES if sample.name != "version-3"], indirect=True
)
def test_text_stored_as_symbols(connection: Connection) -> None:
    rows = connection.execute("SELECT * FROM prose ORDER BY i").fetchall()
    assert rows == [(i, hashlib.md5(str(i).encode()).hexdigest()) for i in range(1, 5001)]


def test_partitions_and_indexes(connection: Connection) -> None:
    middle = connection.execute("SELECT * FROM children PARTITION (middle) ORDER BY id")
    assert middle.fetchall() == [(i, i % 10 + 1, i % 2, "added") for i in range(2001, 4001)]
    indexed = "SELECT /*+ INDEX(children) */ sum(id) FROM children WHERE "
    assert _value(connection, indexed + "id = 4321") == 4321
    assert _value(connection, indexed + "parent = 1") == sum(range(10, 6001, 10))
    for table in ("hashed", "listed", "stepped"):  # each row is where pruning looks for it
        for i in range(1, 101):
            assert _value(connection, f"SELECT sum(i) FROM {table} WHERE i = {i}") == i


def test_constraints(connection: Connection) -> None:
    for statement, sqlstate in {
        "INSERT INTO parents VALUES (1, 'new')": "23505",
        "INSERT INTO parents VALUES (11, 'p1')": "23505",
        "INSERT INTO children (id) VALUES (5000)": "23505",
        "INSERT INTO children (id) VALUES (NULL)": "23502",
        "INSERT INTO children (id, parent) VALUES (0, 11)": "23503",
        "UPDATE children SET amount = -1 WHERE id = 1": "23514",
    }.items():
        with pytest.raises(psycopg.errors.lookup(sqlstate)):
            connection.execute(statement)
    connection.execute("INSERT INTO children (id) VALUES (0)")
    assert _value(connection, "SELECT amount FROM children WHERE id = 0") == 7
