"""The runner notices each way in which a file can be wrong, and files do not affect each other."""

import contextlib
from pathlib import Path

import pytest

from tests.harness.launch import Launch
from tests.sqllogic.runner import FileRunner

_ENDLESS = "SELECT max(i % 7) FROM generate_series(1, 1000000000000000) AS g(i)"


def _run(folder: Path, *files: str) -> list[str]:
    failures = []
    with contextlib.closing(FileRunner("single", Launch(timeout_seconds=3))) as runner:
        for content in files:
            (folder / "case.test").write_text(content)
            failures += runner.run(folder / "case.test")
    return failures


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("query I\nSELECT 1\n----\n2", "-2\n+1"),
        ("query I\nSELECT 1\n----", "+1"),
        ("query T\nSELECT ''\n----\nNULL", "+(empty)"),
        ("query I\nSELECT 1, 2\n----\n1\t2", "expected 1 columns"),
        ("statement ok\nSELECT absent; SELECT 1", "42703"),
        ("statement error 42601\nSELECT 1", "succeeded"),
        ("statement error 42601\nSELECT absent", "42703"),
        ("statement error 42703\nSELECT absent\n----\nother words", "other words"),
        ("querry I\nSELECT 1", "not the start of a record"),
        (f"statement ok\n{_ENDLESS}", "no answer"),
    ],
)
def test_failure_is_reported(tmp_path: Path, content: str, complaint: str) -> None:
    [failure] = _run(tmp_path, content)
    assert complaint in failure


@pytest.mark.parametrize(
    "leftover",
    [
        "SET default_dop = 5",
        "ALTER SYSTEM SET default_dop = 5",
        "SET AUTOCOMMIT OFF",
        "CREATE TABLE u (k INT); ALTER TABLE u RENAME TO t; CREATE VIEW v AS SELECT k FROM t",
        "BEGIN; CREATE TABLE t (k INT)",
        "CREATE TEMP TABLE t (k INT)",
    ],
)
def test_files_start_clean(tmp_path: Path, leftover: str) -> None:
    expects_nothing_left = (
        "query T\nSHOW default_dop\n----\n0\n\n"
        "statement ok\nCREATE TABLE t (k INT); CREATE TABLE v (k INT)\n\n"
        "statement error 25P01\nSAVEPOINT outside_any_transaction"
    )
    assert _run(tmp_path, f"statement ok\n{leftover}", expects_nothing_left) == []
