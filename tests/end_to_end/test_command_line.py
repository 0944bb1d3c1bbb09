"""Options, output formats and exit statuses, which are the same with and without a launcher."""

import json
import re
from pathlib import Path

import pytest

from tests.end_to_end.support import only_error
from tests.harness.launch import Launch

_AWKWARD_VALUES = """SELECT 1 AS n, 2.50 AS price, 'a,"b"' AS said, '' AS blank,
    CAST(NULL AS VARCHAR) AS missing, true AS flag, DATE '2024-02-29' AS leap"""


def test_csv_tells_null_from_empty_text(launch: Launch) -> None:
    ended = launch.run("--format", "csv", "-c", _AWKWARD_VALUES)
    assert (ended.returncode, ended.stderr) == (0, "SELECT 1\n")
    assert ended.stdout.splitlines() == [
        "n,price,said,blank,missing,flag,leap",
        '1,2.50,"a,""b""","",,true,2024-02-29',
    ]


def test_json_keeps_types(launch: Launch) -> None:
    [row] = json.loads(launch.run("--format", "json", "-c", _AWKWARD_VALUES).stdout)
    assert list(row) == ["n", "price", "said", "blank", "missing", "flag", "leap"]
    assert list(row.values()) == [1, 2.5, 'a,"b"', "", None, True, "2024-02-29"]


def test_a_large_result_keeps_its_order(launch: Launch) -> None:
    count, long_row = 150_000, 100_000
    query = f"""SELECT i, repeat('x', CASE i WHEN {long_row} THEN 700000 ELSE i % 3 + 1 END) AS t
        FROM generate_series(1, {count}) AS g(i) ORDER BY i"""
    rows = [(i, "x" * (700_000 if i == long_row else i % 3 + 1)) for i in range(1, count + 1)]
    as_csv = launch.run("--format", "csv", "-c", query).stdout
    assert as_csv.splitlines() == ["i,t", *(f"{i},{t}" for i, t in rows)]
    as_json = launch.run("--format", "json", "-c", query).stdout
    assert json.loads(as_json) == [{"i": i, "t": t} for i, t in rows]


def test_a_large_result_that_fails_leaves_nothing_for_the_next() -> None:
    failing = "SELECT i, 7 % (500000 - i) AS r FROM generate_series(1, 500000) AS g(i)"
    launch = Launch(workers=0).with_settings(cpu_count="4", parallel_degree_policy="MANUAL")
    ended = launch.run("--format", "csv", "--keep-going", "-c", failing, "-c", "SELECT 1 AS last")
    assert only_error(ended).startswith("22012")
    _, *lines, name, value = ended.stdout.splitlines()
    assert (name, value) == ("last", "1")
    assert len(lines) > 200_000
    assert lines == [f"{i},{7 % (500_000 - i)}" for i in range(1, len(lines) + 1)]


def test_table_aligns_its_columns() -> None:
    query = "SELECT * FROM (VALUES ('x', 1), ('longer', 22), (NULL, 333)) v(word, n) ORDER BY n"
    lines = [line for line in Launch().run("-c", query).stdout.splitlines() if "|" in line]
    cells = [re.findall(r"\w+", line) for line in lines]
    assert cells == [["word", "n"], ["x", "1"], ["longer", "22"], ["NULL", "333"]]
    assert len({line.rindex("|") for line in lines}) == 1


def test_commands_and_files_run_in_order(launch: Launch, tmp_path: Path) -> None:
    script = tmp_path / "fill.sql"
    script.write_text(
        "INSERT INTO t VALUES (1), (2); -- a ; in a comment\nINSERT INTO t VALUES (4)"
    )
    arguments = ["-c", "CREATE TABLE t (k INT)", "-f", str(script), "-c", "SELECT sum(k) s FROM t"]
    ended = launch.run("--format", "csv", *arguments)
    assert (ended.returncode, ended.stdout) == (0, "s\n7\n")
    assert ended.stderr == "CREATE TABLE\nINSERT 0 2\nINSERT 0 1\nSELECT 1\n"


def test_script_stops_at_its_first_error(launch: Launch) -> None:
    ended = launch.run("--format", "csv", stdin="SELECT 1 AS a;\nSELECT nothing;\nSELECT 3 AS c;")
    assert only_error(ended).startswith("42703")
    assert "LINE 2:" in ended.stderr
    assert ended.stdout == "a\n1\n"


def test_keep_going_still_fails(launch: Launch) -> None:
    ended = launch.run("--format", "csv", "--keep-going", "-c", "SELEC 1; SELECT 2 AS b")
    assert only_error(ended).startswith("42601")
    assert ended.stdout == "b\n2\n"


def test_timing_goes_to_standard_error() -> None:
    ended = Launch().run("--format", "csv", "--timing", "-c", "SELECT 1 AS a")
    assert ended.stdout == "a\n1\n"
    assert re.fullmatch(r"SELECT 1\nTime: \d+\.\d{3} ms\n", ended.stderr)


@pytest.mark.parametrize(
    ("arguments", "culprit"),
    [
        (["--frobnicate"], "--frobnicate"),
        (["--format", "xml"], "xml"),
        (["--set", "no_such_thing=1"], "no_such_thing"),
        (["--set", "memory_limit=plenty"], "plenty"),
    ],
)
def test_wrong_call_is_named_once(launch: Launch, arguments: list[str], culprit: str) -> None:
    ended = launch.run(*arguments, "-c", "SELECT 1")
    assert (ended.returncode, ended.stdout) == (2, "")
    assert ended.stderr.count(culprit) == 1


def test_workers_option_starts_a_job() -> None:
    query = "SELECT count(DISTINCT pid) AS n FROM v$px_node"
    ended = Launch().run("--workers", "3", "--format", "csv", "-c", query)
    assert (ended.returncode, ended.stdout) == (0, "n\n3\n")


def test_a_token_may_be_longer_than_the_scanners_buffers() -> None:
    ended = Launch().run("--format", "csv", stdin=f"SELECT length('{'x' * 3_000_000}') AS n")
    assert ended.stdout == "n\n3000000\n"
