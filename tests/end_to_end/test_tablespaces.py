"""Where a tablespace's files lie, and whose they are."""

import shutil
from pathlib import Path

import pytest

from tests.end_to_end.support import only_error
from tests.harness.launch import Launch
from tests.harness.server import Server
from tests.harness.session import Session, StatementError

_ROWS = 12_000
# The values are scattered, so that the bytes on the disk follow the rows.
_LOAD = f"SELECT i AS k, i * i * 7919 % 1000003 AS v FROM generate_series(1, {_ROWS}) AS g(i)"
_SUM = str(_ROWS * (_ROWS + 1) // 2)


def _files(directory: Path) -> list[Path]:
    return sorted(directory.glob("pxq-*/*"))


def _bytes(directory: Path) -> int:
    return sum(path.stat().st_size for path in _files(directory))


def _extent_count(file: Path) -> int:
    """The second word of its trailer of 48 bytes."""
    return int.from_bytes(file.read_bytes()[-40:-32], "little")


def test_a_serial_load_stripes_and_keeps_its_order(session: Session, tmp_path: Path) -> None:
    places = [tmp_path / name for name in "abc"]
    names = ", ".join(f"'{place}'" for place in places)
    session.execute(f"CREATE TABLESPACE s DATAFILE {names}; SET extent_rows = 1000")
    session.execute("ALTER SESSION DISABLE PARALLEL QUERY; ALTER SESSION DISABLE PARALLEL DDL")
    session.execute(f"CREATE TABLE t TABLESPACE s AS {_LOAD}")
    assert [_extent_count(_files(place)[0]) for place in places] == [4, 4, 4]
    assert all(len(_files(place)) == 1 for place in places)
    assert {_files(place)[0].parent.stat().st_mode & 0o777 for place in places} == {0o700}
    assert session.rows("SELECT k FROM t") == [(str(key),) for key in range(1, _ROWS + 1)]
    session.execute("UPDATE t SET v = v + 1; VACUUM FULL t")
    assert all(_files(place) for place in places)
    session.execute("DROP TABLE t")
    assert not any(list(place.iterdir()) for place in places)


def test_partitions_and_indexes_go_where_they_are_sent(session: Session, tmp_path: Path) -> None:
    cold, hot = tmp_path / "cold", tmp_path / "hot"
    session.execute(
        f"CREATE TABLESPACE cold DATAFILE '{cold}'; CREATE TABLESPACE hot DATAFILE '{hot}';"
        "CREATE TABLE t PARALLEL 3 TABLESPACE hot PARTITION BY RANGE (k) "
        "(PARTITION old VALUES LESS THAN (2000) TABLESPACE cold, "
        f"PARTITION new VALUES LESS THAN (MAXVALUE)) AS {_LOAD}"
    )
    assert 0 < _bytes(cold) * 3 < _bytes(hot)
    session.execute("ALTER TABLE t MOVE TABLESPACE users")
    assert not _files(cold) + _files(hot)
    session.execute("CREATE INDEX i ON t (v) TABLESPACE cold; ALTER INDEX i REBUILD TABLESPACE hot")
    assert _files(hot)
    assert not _files(cold)
    with pytest.raises(StatementError, match="22012"):
        session.execute(
            "SET extent_rows = 100; CREATE TABLE u TABLESPACE cold AS "
            f"SELECT 1 / (k - {_ROWS}) AS x FROM ({_LOAD})"
        )
    assert not _files(cold)


def test_a_copy_never_touches_the_originals_files(tmp_path: Path) -> None:
    original, place = tmp_path / "db", tmp_path / "place"
    place.mkdir()
    (place / "data-00000001.pxq").write_text("somebody else's")
    script = f"CREATE TABLESPACE s DATAFILE '{place}'; CREATE TABLE t TABLESPACE s AS {_LOAD}"
    assert Launch().on(original).run("-c", script).returncode == 0
    files = _files(place)

    linked = shutil.copytree(original, tmp_path / "linked", symlinks=True)
    assert only_error(Launch().on(linked).run("-c", "DROP TABLE t")).startswith("55000")
    with Session(Launch().on(shutil.copytree(linked, tmp_path / "whole"))) as session:
        session.execute("ALTER TABLE t MOVE")
        assert len(_files(place)) > len(files)
        assert session.value("SELECT sum(k) FROM t") == _SUM
        session.execute("DROP TABLESPACE s INCLUDING CONTENTS")

    assert _files(place) == files
    assert (place / "data-00000001.pxq").read_text() == "somebody else's"
    with Session(Launch().on(original)) as session:
        assert session.value("SELECT sum(k) FROM t") == _SUM


def test_a_temporary_database_leaves_nothing(tmp_path: Path) -> None:
    script = f"CREATE TABLESPACE s DATAFILE '{tmp_path}' SIZE 1M; CREATE TABLE t TABLESPACE s AS "
    ended = Launch().run("-c", script + _LOAD)
    assert ended.returncode == 0
    assert "NOTICE:  SIZE" in ended.stderr
    assert not list(tmp_path.iterdir())


def test_clients_are_told_what_a_clause_does_not_do() -> None:
    notices: list[str] = []
    with Server(Launch()) as server, server.connect() as connection:
        connection.add_notice_handler(lambda notice: notices.append(notice.message_primary or ""))
        connection.execute("CREATE TABLE t (k INT) NOLOGGING")
        connection.execute("SET client_min_messages = warning")
        connection.execute("ALTER TABLE t NOLOGGING")
    assert [notice.split()[0] for notice in notices] == ["NOLOGGING"]
