"""Variables and backslash commands in scripts."""

import json
from pathlib import Path

import pytest

from tests.end_to_end.support import only_error
from tests.harness.launch import Launch

AWKWARD = 'it\'s "x"; -- \\ :n $$'


def values_of(query: str, *options: str, launch: Launch | None = None) -> list[object]:
    ended = (launch or Launch()).run("--format", "json", *options, "-c", query)
    assert ended.returncode == 0, ended.stderr
    [row] = json.loads(ended.stdout)
    return list(row.values())


def test_quoted_variables_stay_text(launch: Launch) -> None:
    options = ["-v", f"s={AWKWARD}", "-v", "n=1", "-v", "n=20"]
    query = """SELECT :"s", :n + 1 AS n FROM (SELECT :'s' AS :"s")"""
    assert values_of(query, *options, launch=launch) == [AWKWARD, 21]


def test_variables_leave_strings_comments_casts_and_unset_names() -> None:
    query = """SELECT ':n' a, E'\\':n' b, $q$:n$q$ c, '7'::int d, ":n" e, /* :n ' */ :n f, -- ' :n
        (ARRAY[4, 5, 6])[2:k]::text g, 5-:minus h FROM (SELECT 0 AS ":n", 3 AS k)"""
    options = ["-v", "n=1", "-v", "int=nonsense", "-v", "minus=-2"]
    assert values_of(query, *options) == [":n", "':n", ":n", 7, 0, 1, "{5,6}", 7]


def test_a_value_cannot_add_a_statement() -> None:
    ended = Launch().run("-v", "n=1; SELECT 2", "-c", "SELECT :n")
    assert (only_error(ended)[:5], ended.stdout) == ("42601", "")


@pytest.mark.parametrize("reference", [":day", ":'day'"])
def test_unset_variable_is_named(reference: str) -> None:
    assert "The variable day is not set" in Launch().run("-c", f"SELECT {reference}").stderr


@pytest.mark.parametrize("assignment", ["n", "=1", "1n=1", "a-b=1"])
def test_bad_assignment_is_a_wrong_call(assignment: str) -> None:
    assert Launch().run("-v", assignment).returncode == 2


def test_set_unset_echo_and_quit() -> None:
    script = "\\set a 'x ''y' :b\n\\unset b\n\\echo :a :b\n\\q\nSELECT 1;"
    ended = Launch().run("-v", "b=z", stdin=script)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "x 'yz :b\n")


@pytest.mark.parametrize("line", ["\\nope", "\\x maybe", "\\i", "\\i missing.sql", "\\echo 'a"])
def test_failed_command_stops_a_script(line: str) -> None:
    ended = Launch().run(stdin=f"{line}\nSELECT 1;")
    assert only_error(ended)
    assert ended.stdout == ""


def test_backslash_within_a_string_is_text() -> None:
    assert values_of("SELECT 'a\n\\q\n'") == ["a\n\\q\n"]


def test_included_files_share_the_session(tmp_path: Path) -> None:
    (tmp_path / "begin.sql").write_text("BEGIN; INSERT INTO t VALUES (:n);")
    script = f"CREATE TABLE t (k INT);\n\\i {tmp_path}/begin.sql\nROLLBACK; SELECT count(*) FROM t"
    assert values_of(script, "-v", "n=1") == [0]


def test_included_file_with_a_stray_rollback_is_not_run(tmp_path: Path) -> None:
    (tmp_path / "undo.sql").write_text("SELECT 1; ROLLBACK;")
    ended = Launch().run("-c", f"\\i {tmp_path}/undo.sql")
    assert (only_error(ended)[:5], ended.stdout) == ("25P01", "")


def test_file_that_includes_itself_fails(tmp_path: Path) -> None:
    script = tmp_path / "loop.sql"
    script.write_text(f"\\i {script}\n")
    assert only_error(Launch().run("-f", script)).startswith("54000")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("\\d", ["public,a_b,table", "public,axb,view", "s,It's,table"]),
        ("\\dt", ["public,a_b,table", "s,It's,table"]),
        ("\\d A_*", ["public,a_b,table"]),
        ("\\dt s.*", ["s,It's,table"]),
        ("\\dv", ["public,axb,view"]),
        ("\\di", ["public,by_k,a_b"]),
        ("\\dn s", ["s"]),
        ('\\d s."It\'s"', ['n,"numeric(5,2)",not null,1']),
        ("\\d+ AXB", ['k,integer,"",""', "definition", "SELECT k FROM a_b"]),
    ],
)
def test_describe(command: str, expected: list[str]) -> None:
    objects = """CREATE TABLE a_b (k INT); CREATE INDEX by_k ON a_b (k);
        CREATE VIEW axb AS SELECT k FROM a_b; CREATE SCHEMA s;
        CREATE TABLE s."It's" (n NUMERIC(5, 2) DEFAULT 1 NOT NULL)"""
    ended = Launch().run("--format", "csv", "-c", objects, "-c", command)
    assert ended.stdout.splitlines()[1:] == expected, ended.stderr
