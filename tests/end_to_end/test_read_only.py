"""--read-only jobs keep a snapshot, and its files, beside a writer."""

import os
import re
import subprocess
from pathlib import Path

import psycopg
import pytest

from tests.end_to_end.support import eventually, only_error, series_table
from tests.harness.launch import Launch
from tests.harness.paths import PXQ, ROOT
from tests.harness.processes import kill_session
from tests.harness.server import Server
from tests.harness.session import Session, StatementError

_MANUAL = ROOT / "docs" / "storage.md"
_ROW_COUNT = 100_000
_SUM = str(_ROW_COUNT * (_ROW_COUNT + 1) // 2)


def _data_files(database: Path) -> set[Path]:
    return set(database.glob("data-*"))


def _contents(database: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in database.iterdir()}


def _reader(launch: Launch) -> Session:
    reader = Session(launch, "--read-only")
    reader.execute("SELECT 1")
    return reader


@pytest.fixture
def database(tmp_path: Path) -> Path:
    assert Launch().on(tmp_path).run("-c", series_table("t", _ROW_COUNT)).returncode == 0
    return tmp_path


def test_snapshot_outlives_a_drop(launch: Launch, database: Path) -> None:
    old_files = _data_files(database)
    with Session(Launch().on(database)) as writer:
        with _reader(launch.on(database)) as reader:
            writer.execute("DROP TABLE t; CREATE TABLE t AS SELECT 5 AS i")
            newer_reader = _reader(Launch().on(database))
            assert reader.value("SELECT sum(i) FROM t") == _SUM
        with newer_reader:
            eventually(lambda: old_files & _data_files(database), set())
            assert newer_reader.value("SELECT sum(i) FROM t") == "5"


def test_later_writers_keep_files_until_the_reader_dies(database: Path) -> None:
    launch = Launch().on(database)
    with _reader(launch) as reader:
        assert launch.run("-c", "DROP TABLE t").returncode == 0
        with Session(launch) as writer:
            writer.execute(series_table("u", _ROW_COUNT))
            assert reader.value("SELECT sum(i) FROM t") == _SUM
    doomed = _reader(launch)
    try:
        with Session(launch) as writer:
            writer.execute("DROP TABLE u")
            assert _data_files(database)
            kill_session(doomed.process.pid)
            eventually(lambda: _data_files(database), set())
    finally:
        doomed.kill()


def test_changes_are_refused_and_nothing_is_written(database: Path) -> None:
    (database / "data-00000099.pxq").write_text("the writer's, not yet committed")
    before = _contents(database)
    with _reader(Launch().on(database)) as reader:
        for statement in [
            "INSERT INTO t VALUES (1)",
            "INSERT INTO t SELECT * FROM t",
            "CREATE TABLE u (i INT)",
            "CREATE VIEW v AS SELECT 1",
            "DROP TABLE t",
            "ALTER TABLE t PARALLEL 2",
            "ALTER SYSTEM SET default_dop = 2",
            "CALL DBMS_RESOURCE_MANAGER.CALIBRATE_IO()",
            "SET SESSION CHARACTERISTICS AS TRANSACTION READ WRITE; DROP TABLE t",
        ]:
            with pytest.raises(StatementError, match="25006"):
                reader.execute(statement)
        reader.execute("ALTER SYSTEM SET default_dop = 2 SCOPE = MEMORY")
        assert reader.value("SHOW transaction_read_only") == "on"
    assert _contents(database) == before


def test_server_leaves_the_writers_connection_file(database: Path) -> None:
    with Server(Launch().on(database)) as writer:
        writer.connect().execute("INSERT INTO t VALUES (0)")
        before = _contents(database)
        with Server(Launch().on(database), "--read-only") as reader:
            connection = reader.connect()
            assert connection.execute("SELECT min(i) FROM t").fetchone() == (0,)
            with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
                connection.execute("DROP TABLE t")
            assert (reader.directory / f"read-only-{reader.port}" / "connection.conf").exists()
        assert _contents(database) == before


def test_no_database_is_created(tmp_path: Path) -> None:
    assert only_error(Launch().on(tmp_path / "absent").run("--read-only")).startswith("58P01")
    assert only_error(Launch().on(tmp_path).run("--read-only")).startswith("55000")
    assert not any(tmp_path.iterdir())
    assert Launch().run("--read-only").returncode == 2


def test_backup_beside_a_writer(tmp_path: Path) -> None:
    """It runs the commands that the manual gives."""
    [commands] = re.findall(r"```bash\n(coproc.*?)```", _MANUAL.read_text(), re.DOTALL)
    environment = {**os.environ, "PATH": f"{PXQ.parent}:{os.environ['PATH']}"}
    with Session(Launch().on(tmp_path / "db")) as writer:
        writer.execute(series_table("t", _ROW_COUNT))
        with subprocess.Popen(["bash", "-c", commands], cwd=tmp_path, env=environment) as backup:
            while backup.poll() is None:
                writer.execute(f"BEGIN; DROP TABLE t; {series_table('t', _ROW_COUNT)}; COMMIT")
    assert backup.returncode == 0
    with Session(Launch().on(tmp_path / "copy")) as copy:
        assert copy.value("SELECT sum(i) FROM t") == _SUM
