"""Disk use returns to near the live size without anybody asking."""

from pathlib import Path

from tests.end_to_end.support import eventually, only_error, plan_steps
from tests.harness.launch import Launch
from tests.harness.session import Session

_ROWS = 400_000
_LOAD = (
    "CREATE TABLE t AS SELECT i AS k, i * 7919 % 1000003 AS v, i * 104729 % 1000033 AS w "
    f"FROM generate_series(1, {_ROWS}) AS g(i)"
)


def _data_bytes(database: Path) -> int:
    try:
        return sum(path.stat().st_size for path in database.glob("data-*"))
    except FileNotFoundError:
        return _data_bytes(database)


def _run(job: Launch, script: str, *options: str) -> list[str]:
    ended = job.run("--format", "csv", *options, "-c", script)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout.splitlines()[1:]


def test_a_script_tidies_up_before_it_exits(launch: Launch, tmp_path: Path) -> None:
    job = launch.on(tmp_path)
    _run(job, _LOAD + "; CREATE INDEX t_v ON t (v)")
    loaded = _data_bytes(tmp_path)
    _run(job, "DELETE FROM t WHERE k % 2 = 0", "--set", "auto_compaction=off")
    assert _data_bytes(tmp_path) == loaded
    _run(job, "DELETE FROM t WHERE k % 10 <> 1")
    assert _data_bytes(tmp_path) < loaded / 5
    kept = range(1, _ROWS + 1, 10)
    query = "SELECT /*+ INDEX(t t_v) */ count(*), sum(k) FROM t WHERE v >= 0"
    assert _run(job, query) == [f"{len(kept)},{sum(kept)}"]


def test_an_idle_job_frees_overwritten_values_unseen(launch: Launch, tmp_path: Path) -> None:
    counters = "SELECT * FROM v$pq_sysstat WHERE statistic LIKE '%Initiated'"
    with Session(launch.on(tmp_path)) as session:
        session.execute(_LOAD)
        loaded = _data_bytes(tmp_path)
        session.execute("UPDATE t SET v = w, w = v")
        before = session.rows(counters)
        eventually(lambda: _data_bytes(tmp_path) < loaded * 1.4, True)
        assert session.rows(counters) == before
        assert session.value("SELECT count(*) FROM v$session WHERE program = 'pxq'") == "1"
        assert session.value("SELECT count(*) FROM t WHERE w = k * 7919 % 1000003") == str(_ROWS)


def test_many_small_loads_end_in_few_files(tmp_path: Path) -> None:
    loads = "".join(
        f"INSERT INTO t SELECT i, i % 97 FROM generate_series({first}, {first + 99}) AS g(i);"
        for first in range(0, 5000, 100)
    )
    job = Launch().on(tmp_path)
    _run(job, "CREATE TABLE t (k INT, v INT); CREATE INDEX t_v ON t (v);" + loads)
    assert len(list(tmp_path.glob("data-*"))) <= 8
    assert _run(job, "SELECT k FROM t") == [str(key) for key in range(5000)]


def test_analyze_renews_estimates(session: Session) -> None:
    session.execute("CREATE TABLE t AS SELECT i AS k, i AS v FROM generate_series(1, 9000) AS g(i)")
    session.execute("BEGIN; UPDATE t SET v = k % 3; ANALYZE t; COMMIT")
    assert plan_steps(session, "EXPLAIN SELECT v FROM t GROUP BY v")[1]["Rows"] == "3"


def test_vacuum_does_not_commit_for_the_user() -> None:
    ended = Launch().run("-c", "BEGIN; CREATE TABLE t (k INT); VACUUM")
    assert only_error(ended).startswith("25001")
