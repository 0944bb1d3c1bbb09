"""$1 and its like in each place of a query, and pg_sleep."""

import time
from datetime import date, datetime
from decimal import Decimal

import psycopg
import pytest

from tests.harness.server import Connection, Server

FEBRUARY = datetime.fromisoformat("2020-02-01")


@pytest.fixture
def connection(server: Server) -> Connection:
    opened = server.connect()
    opened.execute("CREATE TABLE t (k INT, price DECIMAL(8,2), code VARCHAR(3), day DATE)")
    opened.execute(
        "INSERT INTO t VALUES (1, 1.01, 'a', '2020-01-01'), (2, 2.5, 'b', '2020-02-03'),"
        " (3, NULL, NULL, NULL)"
    )
    return opened


def test_a_parameter_stands_wherever_a_constant_may(connection: Connection) -> None:
    cases: list[tuple[str, list[object], list[object]]] = [
        ("SELECT k FROM t ORDER BY %s, k DESC LIMIT %s OFFSET %s", [1, 2, 1], [2, 1]),
        ("SELECT k FROM t WHERE price > %s ORDER BY k", ["1.005"], [1, 2]),
        ("SELECT k FROM t WHERE k = ANY (%s) ORDER BY k", [[1, 3]], [1, 3]),
        ("SELECT k FROM t WHERE code = ANY (%s)", [["b", "longer"]], [2]),
        ("SELECT count(*) FROM t WHERE code <> ALL (%s)", [[]], [3]),
        ("SELECT k FROM t WHERE day IN (%s, %s)", [date(2020, 1, 1), None], [1]),
        ("SELECT price * %s FROM t WHERE k = 1", [Decimal("1.001")], [Decimal("1.01101")]),
        ("SELECT date_trunc(%s, day) FROM t WHERE k = 2", ["month"], [FEBRUARY]),
        ("SELECT date_part(%s, day) FROM t WHERE k = 2", ["day"], [3]),
        ("SELECT * FROM unnest(%s) ORDER BY 1", [[5, None]], [5, None]),
        ("SELECT code ~ %s FROM t ORDER BY k", ["^b"], [False, True, None]),
    ]
    for sql, arguments, expected in cases:
        assert [value for (value,) in connection.execute(sql, arguments)] == expected, sql


def test_a_fraction_is_not_rounded_to_an_inferred_integer(connection: Connection) -> None:
    with pytest.raises(psycopg.errors.DatatypeMismatch):
        connection.execute("SELECT k + %s FROM t", ["1.5"])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(pg_sleep(0.05)) FROM generate_series(1, 4)",
        "SELECT count(*) FROM generate_series(1, 4) WHERE pg_sleep(0.05) IS NOT NULL",
        "SELECT pg_sleep(0.1), pg_sleep(0.1)",
    ],
)
def test_every_call_of_pg_sleep_waits(server: Server, sql: str) -> None:
    session = server.connect()
    session.execute("SET parallel_degree_policy = MANUAL")
    start = time.monotonic()
    session.execute(sql)
    assert time.monotonic() - start >= 0.2
