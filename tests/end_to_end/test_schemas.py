"""Schemas and temporary tables across sessions, restarts and crashes."""

from pathlib import Path

import psycopg
import pytest

from tests.end_to_end.support import eventually
from tests.harness.launch import Launch
from tests.harness.server import Server
from tests.harness.session import Session, StatementError

_ROW_COUNT = 200_000
_TEMPORARY = f"CREATE TEMP TABLE t AS SELECT i FROM generate_series(1, {_ROW_COUNT}) g(i)"


def _data_files(database: Path) -> list[Path]:
    return list(database.glob("data-*"))


def test_temporary_tables_are_private_and_leave_nothing(launch: Launch, tmp_path: Path) -> None:
    with Server(launch.on(tmp_path)) as server, server.connect() as other:
        other.execute("CREATE TABLE t (i INT); INSERT INTO t VALUES (1)")
        with server.connect() as owner:
            owner.execute(_TEMPORARY)
            with owner.transaction():
                owner.execute("INSERT INTO t VALUES (0); INSERT INTO public.t VALUES (2)")
                other.execute("INSERT INTO t VALUES (4)")
            counted = owner.execute("SELECT /*+ PARALLEL(4) */ count(*) FROM t").fetchall()
            assert counted == [(_ROW_COUNT + 1,)]
            assert other.execute("SELECT sum(i) FROM t").fetchall() == [(7,)]
            assert other.execute("SELECT count(*) FROM dba_tables").fetchall() == [(1,)]
            assert _data_files(tmp_path)
        eventually(lambda: _data_files(tmp_path), [])


def test_a_crash_keeps_schemas_and_loses_temporary_tables(tmp_path: Path) -> None:
    launch = Launch().on(tmp_path)
    doomed = Session(launch)
    try:
        doomed.execute(f"BEGIN; {_TEMPORARY}; CREATE SCHEMA s; CREATE TABLE s.t (i INT); COMMIT")
        doomed.execute("INSERT INTO s.t VALUES (5)")
        assert _data_files(tmp_path)
    finally:
        doomed.kill()
    with Session(launch) as session:
        assert session.value("SELECT i FROM s.t") == "5"
        assert not _data_files(tmp_path)
        with pytest.raises(StatementError, match="does not exist"):
            session.execute("SELECT * FROM t")


@pytest.mark.parametrize("order", [1, -1])
def test_no_table_outlives_its_schema(server: Server, order: int) -> None:
    slower, faster = ["DROP SCHEMA raced", "CREATE TABLE raced.t (i INT)"][::order]
    with server.connect() as first, server.connect() as second:
        first.execute("CREATE SCHEMA raced")
        first.execute(f"BEGIN; {slower}")
        second.execute(faster)
        with pytest.raises(psycopg.errors.SerializationFailure):
            first.execute("COMMIT")
        second.execute("DROP SCHEMA IF EXISTS raced CASCADE")


def test_psql_lists_schemas(server: Server) -> None:
    script = "CREATE SCHEMA s; CREATE TABLE s.inside (i INT);\n\\dn s\n\\dt s.*\n"
    listed = server.psql("-qAt", stdin=script + "DROP SCHEMA s CASCADE;")
    rows = [line.split("|")[:-1] for line in listed.stdout.splitlines()]
    assert rows == [["s"], ["s", "inside", "table"]]
