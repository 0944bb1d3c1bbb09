"""The database directory: any job can read it, one may write it, and damage is noticed."""

import stat
from pathlib import Path

import pytest

from tests.end_to_end.support import only_error, series_table
from tests.harness.launch import Launch
from tests.harness.processes import kill_session
from tests.harness.session import Session

_ROW_COUNT = 300_000
_SUMMARY = "SELECT count(*), count(DISTINCT i), sum(i) FROM t"
_EXPECTED_SUMMARY = [(str(_ROW_COUNT), str(_ROW_COUNT), str(_ROW_COUNT * (_ROW_COUNT + 1) // 2))]


def _load(launch: Launch) -> None:
    with Session(launch) as session:
        session.execute(series_table("t", _ROW_COUNT))


@pytest.mark.parametrize(("loaders", "readers"), [(0, 3), (3, 0), (4, 1), (1, 2)])
def test_read_by_another_number_of_ranks(tmp_path: Path, loaders: int, readers: int) -> None:
    _load(Launch(loaders, {"default_dop": 5, "extent_rows": 7001}, tmp_path))
    with Session(Launch(readers, database=tmp_path)) as session:
        for degree in (1, 2, 7):
            assert session.rows(f"SET default_dop = {degree}; {_SUMMARY}") == _EXPECTED_SUMMARY


def test_commit_survives_a_kill(launch: Launch, tmp_path: Path) -> None:
    session = Session(launch.on(tmp_path))
    try:
        session.execute(series_table("t", _ROW_COUNT))
        kill_session(session.process.pid)
    finally:
        session.kill()
    with Session(Launch().on(tmp_path)) as reopened:
        assert reopened.rows(_SUMMARY) == _EXPECTED_SUMMARY


def test_open_transaction_dies_with_the_job(launch: Launch, tmp_path: Path) -> None:
    session = Session(launch.on(tmp_path))
    try:
        session.execute(f"{series_table('t', _ROW_COUNT)}; CREATE VIEW v (a, b, c) AS {_SUMMARY}")
        committed = sorted(tmp_path.glob("data-*"))
        session.execute("BEGIN; INSERT INTO t SELECT * FROM t; DROP VIEW v")
        kill_session(session.process.pid)
    finally:
        session.kill()
    with Session(Launch().on(tmp_path)) as reopened:
        assert reopened.rows("SELECT * FROM v") == _EXPECTED_SUMMARY
    assert sorted(tmp_path.glob("data-*")) == committed


def test_error_in_a_view_points_at_its_name() -> None:
    statement = "SELECT 1 FROM v"
    setup = "CREATE TABLE t (a INT); CREATE VIEW v AS SELECT a FROM t; DROP TABLE t"
    ended = Launch().run("-c", setup, "-c", statement)
    assert only_error(ended) == '42P01: table "t" does not exist'
    _, line, caret, detail = ended.stderr[ended.stderr.index("ERROR") :].splitlines()
    assert line.endswith(statement)
    assert caret.index("^") == len(line) - 1
    assert 'view "v"' in detail


def test_second_writer_is_refused(launch: Launch, tmp_path: Path) -> None:
    with Session(Launch().on(tmp_path)) as first:
        first.execute(series_table("t", _ROW_COUNT))
        assert only_error(launch.on(tmp_path).run("-c", "DROP TABLE t")).startswith("55006")
        assert first.rows(_SUMMARY) == _EXPECTED_SUMMARY


@pytest.mark.parametrize("pattern", ["data-*", "catalog*"])
@pytest.mark.parametrize("is_truncated", [False, True], ids=["flipped", "truncated"])
def test_damage_is_named(launch: Launch, tmp_path: Path, pattern: str, is_truncated: bool) -> None:
    _load(Launch().on(tmp_path))
    victim = max(tmp_path.glob(pattern), key=lambda path: path.stat().st_size)
    content = bytearray(victim.read_bytes())
    middle = len(content) // 2
    content[middle] ^= 1
    victim.write_bytes(content[:middle] if is_truncated else content)
    ended = launch.on(tmp_path).run("-c", _SUMMARY)
    assert only_error(ended).startswith("XX001")
    assert victim.name in ended.stderr


def test_foreign_directory_is_left_alone(launch: Launch, tmp_path: Path) -> None:
    (tmp_path / "thesis.txt").write_text("draft")
    assert only_error(launch.on(tmp_path).run("-c", "SELECT 1")).startswith("55000")
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_new_directory_is_private(tmp_path: Path) -> None:
    _load(Launch().on(tmp_path / "db"))
    assert stat.S_IMODE((tmp_path / "db").stat().st_mode) == 0o700


def test_temporary_database_is_removed(launch: Launch, tmp_path: Path) -> None:
    with Session(launch.with_settings(temp_directory=tmp_path)) as session:
        session.execute(series_table("t", _ROW_COUNT))
        assert any(tmp_path.iterdir())
    assert not any(tmp_path.iterdir())
