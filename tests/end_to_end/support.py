"""What several test modules need."""

import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.harness.launch import Launch
from tests.harness.paths import SHARED
from tests.harness.session import Session


def needs_shared(folder: Path) -> pytest.MarkDecorator:
    return pytest.mark.skipif(not folder.is_dir(), reason=f"{SHARED} lacks {folder.name}")


def eventually(observe: Callable[[], object], expected: object) -> None:
    """Polls for what another thread or process is bringing about."""
    deadline = time.monotonic() + Launch.timeout_seconds
    while (observed := observe()) != expected and time.monotonic() < deadline:
        time.sleep(0.005)
    assert observed == expected


def series_table(name: str, row_count: int) -> str:
    return f"CREATE TABLE {name} AS SELECT i FROM generate_series(1, {row_count}) AS g(i)"


def only_error(ended: subprocess.CompletedProcess[str]) -> str:
    """The first line of the one error that failed the job, however many ranks met it."""
    errors: list[str] = re.findall(r"^ERROR:  (.*)", ended.stderr, re.MULTILINE)
    assert ended.returncode == 1, ended.stderr
    assert len(errors) == 1, ended.stderr
    return errors[0]


def plan_steps(session: Session, explain: str) -> list[dict[str, str]]:
    """The rows of a plan's table, keyed by its headings."""
    lines = [line for (line,) in session.rows(explain) if line and line.startswith("|")]
    headings, *steps = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    return [dict(zip(headings, step, strict=True)) for step in steps]
