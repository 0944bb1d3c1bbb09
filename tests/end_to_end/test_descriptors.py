"""Paths that name the caller's descriptors, in one process and under --workers."""

import shlex
import subprocess
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from tests.harness.launch import Launch

_EXPORT = "COPY (SELECT i FROM generate_series(1, 3) AS g(i)) TO"


def _run(folder: Path, redirections: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    launch = Launch()
    command = shlex.join(launch.command("--format", "csv", *arguments))
    return subprocess.run(
        ["bash", "-c", f"exec {command} {redirections}"],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=launch.timeout_seconds,
        check=False,
    )


@pytest.mark.parametrize("options", [[], ["--workers", "2"]], ids=["single", "workers"])
def test_standard_streams_that_are_files(tmp_path: Path, options: list[str]) -> None:
    numbers = pyarrow.table({"i": range(1000)})
    pyarrow.parquet.write_table(numbers, tmp_path / "numbers", row_group_size=100)
    script = (
        "SELECT /*+ PARALLEL(2) */ sum(i % 10) AS a FROM read_parquet('/dev/stdin');"
        f"{_EXPORT} '/dev/stdout'; SELECT 4 AS b"
    )
    ended = _run(tmp_path, "<numbers >log", *options, "-c", script)
    assert ended.returncode == 0, ended.stderr
    assert (tmp_path / "log").read_text() == "a\n4500\n1\n2\n3\nb\n4\n"


def test_other_descriptors_of_one_process(tmp_path: Path) -> None:
    (tmp_path / "log").write_text("earlier\n")
    script = f"{_EXPORT} '/dev/fd/8'; SELECT n FROM read_csv('/dev/fd/7')"
    assert _run(tmp_path, r"7< <(printf 'n\n5\n') 8>>log", "-c", script).stdout == "n\n5\n"
    assert (tmp_path / "log").read_text() == "earlier\n1\n2\n3\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", "SELECT * FROM read_csv('/dev/fd/7')"],
        ["-c", f"{_EXPORT} '/dev/fd/7'"],
        ["-f", "/dev/fd/7"],
    ],
    ids=["read", "write", "script"],
)
def test_a_launcher_passes_on_no_others(tmp_path: Path, arguments: list[str]) -> None:
    ended = _run(tmp_path, "7<>file", "--workers", "1", *arguments)
    assert ended.returncode != 0
    assert '"/dev/fd/7" was not open when this process started' in ended.stderr
