"""What SQLAlchemy, pandas and psql learn of keys, defaults and indexes."""

import subprocess

import pandas
import sqlalchemy

from tests.harness.server import Server

TABLES = """
    CREATE TABLE owners (id INT PRIMARY KEY, a INT, b TEXT DEFAULT 'none', UNIQUE (b, a));
    CREATE TABLE pets (owner INT NOT NULL REFERENCES owners ON DELETE CASCADE,
                       legs INT CHECK (legs >= 0));
    CREATE INDEX by_legs ON pets (legs, owner)
"""


def test_sqlalchemy_reflects_constraints(server: Server, engine: sqlalchemy.Engine) -> None:
    server.connect().execute(TABLES)
    inspector = sqlalchemy.inspect(engine)
    columns = [(c["name"], c["nullable"], c["default"]) for c in inspector.get_columns("owners")]
    assert columns == [("id", False, None), ("a", True, None), ("b", True, "'none'")]
    assert inspector.get_pk_constraint("owners")["constrained_columns"] == ["id"]
    assert [u["column_names"] for u in inspector.get_unique_constraints("owners")] == [["b", "a"]]
    assert [c["sqltext"] for c in inspector.get_check_constraints("pets")] == ["legs >= 0"]
    assert [i["column_names"] for i in inspector.get_indexes("pets")] == [["legs", "owner"]]
    (key,) = inspector.get_foreign_keys("pets")
    assert (key["referred_table"], key["referred_columns"]) == ("owners", ["id"])
    assert key["options"] == {"ondelete": "CASCADE"}


def test_pandas_writes_and_replaces_a_table(engine: sqlalchemy.Engine) -> None:
    frame = pandas.DataFrame({"x": [1.5, 2.5], "name": ["a", "b"]})
    frame.to_sql("frame", engine)
    frame.to_sql("frame", engine, if_exists="replace")
    frame.to_sql("frame", engine, if_exists="append")
    found = pandas.read_sql_table("frame", engine)
    assert found.to_dict("list") == {"index": [0, 1] * 2, "x": [1.5, 2.5] * 2, "name": [*"abab"]}


def test_psql_describes_constraints(server: Server) -> None:
    server.connect().execute(TABLES)
    commands = [r"\d owners", r"\d pets", r"\d by_legs", r"\di"]
    arguments = ["psql", "-X", "-vON_ERROR_STOP=1", *(f"-c{command}" for command in commands)]
    shown = subprocess.check_output([*arguments, server.conninfo], text=True, timeout=60)
    for line in [
        '"owners_pkey" PRIMARY KEY, btree (id)',
        '"owners_b_a_key" UNIQUE CONSTRAINT, btree (b, a)',
        'TABLE "pets" CONSTRAINT "pets_owner_fkey" FOREIGN KEY (owner) REFERENCES owners(id)',
        '"pets_legs_check" CHECK (legs >= 0)',
        'btree, for table "public.pets"',
    ]:
        assert line in shown
