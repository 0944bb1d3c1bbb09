"""psycopg 3, and SQLAlchemy and pandas on top of it."""

from datetime import date
from decimal import Decimal

import pandas
import pytest
import sqlalchemy
from psycopg.types import TypeInfo

from tests.harness.server import USER, Server

SALES = [
    (1, "tea", Decimal("2.50"), date(2024, 2, 29), 0.25),
    (2, "café", Decimal("-10000.05"), date(1999, 12, 31), 1.5),
    (3, None, None, None, None),
]


@pytest.mark.parametrize("binary", [False, True], ids=["text", "binary"])
def test_psycopg_reads_rows_before_and_after_it_prepares(server: Server, binary: bool) -> None:
    connection = server.connect(autocommit=False)
    query = "SELECT * FROM sales WHERE id = ANY(%s) ORDER BY id"
    for run in range(8):
        wanted = [run % 3 + 1, 99]
        assert connection.execute(query, [wanted], binary=binary).fetchall() == [SALES[run % 3]]


def test_psycopg_sees_its_own_session(server: Server) -> None:
    connection = server.connect(application_name="report")
    query = "SELECT current_user, pg_backend_pid(), current_setting(%s)"
    row = connection.execute(query, ["application_name"]).fetchone()
    assert row == (USER, connection.info.backend_pid, "report")


def test_psycopg_looks_types_up(server: Server) -> None:
    connection = server.connect()
    found = TypeInfo.fetch(connection, "integer")
    assert found is not None
    assert (found.name, found.oid, found.array_oid, found.regtype) == ("int4", 23, 1007, "integer")
    assert TypeInfo.fetch(connection, "hstore") is None


def test_sqlalchemy_connects_and_lists_names(engine: sqlalchemy.Engine) -> None:
    inspector = sqlalchemy.inspect(engine)
    assert engine.dialect.server_version_info == (15, 0)
    assert inspector.default_schema_name == "public"
    assert inspector.get_schema_names() == ["information_schema", "public"]
    assert sorted(inspector.get_table_names()) == ["numbers", "sales"]
    assert inspector.get_view_names() == ["cheap"]
    assert inspector.has_table("sales")
    assert not inspector.has_table("absent")


def test_pandas_read_sql(engine: sqlalchemy.Engine) -> None:
    frame = pandas.read_sql("SELECT id, item, price FROM sales WHERE id < 3 ORDER BY id", engine)
    assert frame.to_dict("list") == {
        "id": [1, 2],
        "item": ["tea", "café"],
        "price": [2.5, -10000.05],
    }


def test_pandas_read_sql_query_in_chunks(engine: sqlalchemy.Engine) -> None:
    query = sqlalchemy.text("SELECT i FROM numbers WHERE i > :low ORDER BY i")
    with engine.connect().execution_options(stream_results=True) as connection:
        chunks = pandas.read_sql_query(query, connection, params={"low": 7500}, chunksize=1000)
        ends = [(chunk["i"].iloc[0], len(chunk)) for chunk in chunks]
    assert ends == [(7501, 1000), (8501, 1000), (9501, 500)]
