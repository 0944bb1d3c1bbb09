"""pxq check, recovery, and what a killed job leaves behind."""

from dataclasses import replace
from pathlib import Path

from tests.end_to_end.support import only_error, series_table
from tests.harness.launch import Launch
from tests.harness.processes import kill_session
from tests.harness.session import Session

_ROW_COUNT = 100_000
_VERSION_OFFSET = 12


def _load(session: Session, table_count: int) -> None:
    session.execute("SET default_dop = 1")
    for number in range(table_count):
        session.execute(series_table(f"t{number}", _ROW_COUNT))


def _kill(session: Session) -> None:
    kill_session(session.process.pid)
    session.kill()


def _flip(path: Path, offset: int) -> None:
    content = bytearray(path.read_bytes())
    content[offset] ^= 0x40
    path.write_bytes(content)


def test_check_names_every_bad_file(launch: Launch, tmp_path: Path) -> None:
    with Session(Launch().on(tmp_path)) as writer:
        _load(writer, 5)
        check = replace(launch, database=tmp_path, subcommand="check")
        sound = check.run()
    assert sound.returncode == 0, sound.stderr
    assert f"on {launch.workers or 1} worker" in sound.stdout
    assert "5 data files" in sound.stdout

    in_chunk, in_footer, cut, missing, _ = files = sorted(tmp_path.glob("data-*"))
    _flip(in_chunk, 1000)
    _flip(in_footer, -60)
    cut.write_bytes(cut.read_bytes()[:-1])
    missing.unlink()
    damaged = check.run()
    assert only_error(damaged).startswith("XX001")
    assert [damaged.stdout.count(path.name) for path in files] == [1, 1, 1, 1, 0]


def test_recovery_names_a_lost_file_and_keeps_the_rest(launch: Launch, tmp_path: Path) -> None:
    writer = Session(Launch().on(tmp_path))
    try:
        _load(writer, 2)
    finally:
        _kill(writer)
    lost = min(tmp_path.glob("data-*"))
    lost.unlink()
    ended = launch.on(tmp_path).run("-c", "SELECT max(i + i) FROM t1; SELECT sum(i) FROM t0")
    assert f"on {launch.workers or 1} worker" in ended.stderr
    assert ended.stderr.count(lost.name) == 2  # a warning, and the second query's error
    assert str(2 * _ROW_COUNT) in ended.stdout
    assert only_error(ended).startswith("58P01")
    assert Launch().on(tmp_path).run("-c", "DROP TABLE t0").stderr == "DROP TABLE\n"


def test_newer_format_is_refused_untouched(tmp_path: Path) -> None:
    launch = Launch().on(tmp_path)
    with Session(launch) as writer:
        _load(writer, 1)
    _flip(tmp_path / "catalog.pxq", _VERSION_OFFSET)
    (tmp_path / "lock.pxq").unlink()
    (tmp_path / "data-00000099.pxq").write_text("not an orphan to the newer program")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for ended in (launch.run(), launch.run("--read-only"), launch.run("check")):
        assert only_error(ended).startswith("0A000")
        assert "newer" in ended.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_only_a_dead_jobs_temporary_database_is_removed(tmp_path: Path) -> None:
    launch = Launch().with_settings(temp_directory=tmp_path)
    durable = tmp_path / "pxq-mine00"
    assert Launch().on(durable).run("-c", series_table("t", _ROW_COUNT)).returncode == 0
    kept = set(tmp_path.rglob("*"))
    with Session(launch) as living:
        _load(living, 1)
        doomed = Session(launch)
        try:
            _load(doomed, 1)
        finally:
            _kill(doomed)
        assert len(list(tmp_path.iterdir())) == 3
        assert launch.run("-c", "SELECT 1").returncode == 0
        assert len(list(tmp_path.iterdir())) == 2
        assert living.value("SELECT max(i + i) FROM t0") == str(2 * _ROW_COUNT)
    assert set(tmp_path.rglob("*")) == kept
