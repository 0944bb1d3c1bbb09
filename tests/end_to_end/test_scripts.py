"""Scripts written with Oracle's habits."""

from pathlib import Path

import pytest

from tests.harness.launch import Launch

_SQLPLUS_SCRIPT = """SET PAGESIZE 100
rem it's a remark; not SQL
COL n FORMAT 999 -
    HEADING number
PROMPT halving
SELECT 8
/ 2 AS
col
/
SELECT 'a
/
' AS slash;
/
SELECT 3 AS n
/"""


def test_sqlplus_lines_need_no_semicolon() -> None:
    ended = Launch().run("--format", "csv", "-c", _SQLPLUS_SCRIPT)
    assert ended.returncode == 0
    assert ended.stdout.splitlines() == ["col", "4", "slash", '"a', "/", '"', "n", "3"]
    assert "\nhalving\n" in ended.stderr
    assert ended.stderr.count("has no effect") == 2


_NIGHTLY_SCRIPT = """WHENEVER SQLERROR EXIT SQL.SQLCODE ROLLBACK
CREATE TABLE t (k INT);
SET AUTOCOMMIT OFF
INSERT INTO t VALUES (1);
ROLLBACK;
INSERT INTO t VALUES (2);
SELECT k FROM t;
{ending}
EXIT
SELECT 3;"""


@pytest.mark.parametrize(("ending", "status"), [("COMMIT;", 0), ("", 1)])
def test_a_sqlplus_script_ends_at_exit(ending: str, status: int) -> None:
    ended = Launch().run("--format", "csv", "-c", _NIGHTLY_SCRIPT.format(ending=ending))
    assert (ended.returncode, ended.stdout.splitlines()) == (status, ["k", "2"])


@pytest.mark.parametrize("before", ["", "BEGIN; COMMIT;", "BEGIN; ROLLBACK;"])
def test_a_stray_rollback_stops_the_script_from_running(before: str, tmp_path: Path) -> None:
    script = tmp_path / "undo.sql"
    script.write_text(f"{before} INSERT INTO t VALUES (1);\nROLLBACK;")
    ended = Launch().run("-c", "CREATE TABLE t (k INT)", "-f", str(script))
    assert ended.returncode == 1
    assert ended.stderr.startswith("ERROR:  25P01")
    assert "LINE 2: ROLLBACK" in ended.stderr


@pytest.mark.parametrize("opening", ["BEGIN", "SET AUTOCOMMIT OFF"])
def test_a_transaction_may_span_scripts(opening: str) -> None:
    undo = "INSERT INTO t VALUES (1); ROLLBACK; SELECT count(*) AS n FROM t"
    ended = Launch().run("--format", "csv", "-c", f"CREATE TABLE t (k INT); {opening}", "-c", undo)
    assert (ended.returncode, ended.stdout) == (0, "n\n0\n")
