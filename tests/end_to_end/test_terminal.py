"""The prompt, tables and the progress bar, as a user at a terminal meets them."""

import re
import stat
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.harness.terminal import PROMPT, Terminal

UP, CTRL_C = "\x10", "\x03"
ENDLESS = "SELECT count(pg_sleep(0.01)) FROM generate_series(1, 1000000);"


@pytest.fixture
def terminal(tmp_path: Path) -> Iterator[Terminal]:
    with Terminal(tmp_path) as opened:
        opened.read_to_prompt()
        yield opened


def cells(line: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) == "W" for character in line)
    return len(line) + wide - sum(unicodedata.combining(character) > 0 for character in line)


@pytest.mark.parametrize("workers", [[], ["--workers", "2"]], ids=["one_process", "two_workers"])
def test_bar_ctrl_c_history_and_completion(tmp_path: Path, workers: list[str]) -> None:
    with Terminal(tmp_path, *workers, "--progress", "0.3", "--set", "batch_rows=1") as terminal:
        terminal.read_to_prompt()
        terminal.type(ENDLESS + "\n")
        terminal.read_through(r"\r\d+ s  \[\.{20}\] 0%, \d+ (h|min) .* left  generating rows")
        terminal.type(CTRL_C)
        assert "\r\x1b[KERROR:  57014" in terminal.read_to_prompt()
        terminal.type(UP)
        terminal.read_through(re.escape(ENDLESS))
        terminal.type(CTRL_C)
        terminal.read_to_prompt()
        terminal.type("sel\t")
        terminal.read_through("ect")
        assert " 42\n" in terminal.enter(" 6 * 7;")
        assert terminal.leave() == 0


def test_bar_is_gone_before_results(tmp_path: Path) -> None:
    query = "SELECT 'done' AS state, pg_sleep(0.3)"
    with Terminal(tmp_path, "--progress", "0.01", "--format", "csv", "-c", query) as terminal:
        before, _, after = terminal.read_through("SELECT 1").partition("state")
    assert re.fullmatch(r"(\r\d+ s  [^\r]*\x1b\[K)+\r\x1b\[K", before)
    assert after == ',pg_sleep\ndone,""\nSELECT 1'


def test_history_is_private_and_outlives_a_killed_job(tmp_path: Path) -> None:
    with Terminal(tmp_path) as first, Terminal(tmp_path) as second:
        first.read_to_prompt()
        second.read_to_prompt()
        first.enter("SELECT 'Zoë' || 1;")
        second.enter("SELECT 2;")
    assert stat.S_IMODE((tmp_path / ".pxq_history").stat().st_mode) == 0o600
    with Terminal(tmp_path) as later:
        later.read_to_prompt()
        assert "Zoë1" in later.enter(UP + UP)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("SEL", "SELECT"),
        ("select * from fli", "select * from flights"),
        ("select * from v$session_l", "select * from v$session_longops"),
        ("select * from public.fli", "select * from public.flights"),
        ("select carri", "select carrier"),
        ("select 1 from flights f where f.d", "select 1 from flights f where f.delay"),
        ("select 1 from flights where odd", 'select 1 from flights where "Odd Name"'),
        ("update flights set dela", "update flights set delay"),
        ("select regexp_repl", "select regexp_replace"),
        ("set statement_t", "set statement_timeout"),
        ("select * from 'tri", "select * from 'trips.csv"),
        ("select :'co", "select :'colour"),
        ("\\tim", "\\timing"),
        ("\\d fli", "\\d flights"),
        ("\\i tri", "\\i trips.csv"),
    ],
)
def test_completion(terminal: Terminal, tmp_path: Path, typed: str, completed: str) -> None:
    (tmp_path / "trips.csv").touch()
    terminal.enter('CREATE TABLE flights (carrier TEXT, delay INT, "Odd Name" INT);')
    terminal.enter("\\set colour red")
    terminal.type(typed)
    terminal.read_through(re.escape(typed))
    terminal.type("\t")
    terminal.read_through(".")
    terminal.type("\x0c")  # redraws the line whole
    terminal.read_through(re.escape(PROMPT + completed))


def test_completion_lists_choices_and_leaves_the_transaction(terminal: Terminal) -> None:
    terminal.enter("BEGIN;")
    terminal.enter("CREATE TABLE north_a (k INT); CREATE TABLE north_b (k INT);")
    terminal.type("select * from north_\t")
    terminal.read_through("north_a  north_b(?s:.*)from north_")
    assert "SELECT 0" in terminal.enter("a;")
    assert "42P01" in terminal.enter("\\d missing")
    assert terminal.enter("COMMIT;") == "COMMIT\n"


def test_pasted_tabs_stay_tabs(terminal: Terminal) -> None:
    assert " 3\n" in terminal.enter("SELECT\tlength('a\tb');")


def test_command_within_a_statement_keeps_it(terminal: Terminal) -> None:
    assert re.search("between\n(?s:.*) 42\n", terminal.enter("SELECT 6 *\n\\echo between\n7;"))


def test_long_text_is_wrapped_without_loss(terminal: Terminal) -> None:
    shown = terminal.enter("SELECT repeat('漢字e' || chr(769), 40) AS words, 12.5 AS n;")
    heading, _, *rows = shown.partition("\n\n")[0].splitlines()
    assert max(map(cells, rows)) <= 80
    assert len({cells(line.partition("|")[0]) for line in [heading, *rows]}) == 1
    assert "".join(row.partition("|")[0].strip(" +") for row in rows) == "漢字e\u0301" * 40


def test_too_many_columns_become_records(terminal: Terminal) -> None:
    terminal.enter("CREATE TABLE t AS SELECT 1234567890 AS a;")
    query = "SELECT a,a,a,a,a,a,a,a,a + 1 AS last FROM t;"
    assert re.match(r"-\[ RECORD 1 \]-*\n( a    \| 1234567890\n){8} last", terminal.enter(query))
    terminal.enter("\\x off")
    assert "1234567890 | 1234567891" in terminal.enter(query)


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_data_cannot_command_the_terminal(terminal: Terminal, form: str) -> None:
    terminal.enter(f"\\format {form}")
    terminal.enter("CREATE TABLE t AS SELECT chr(27) || chr(155) || chr(8238) || chr(127) s;")
    for query in ["SELECT s FROM t;", "SELECT s::INT FROM t;"]:
        shown = terminal.enter(query)
        assert "\\u009b\\u202e" in shown
        assert shown.replace("\n", "").isprintable()
