"""The benchmark runs, and its queries get right answers. No time is judged here."""

import json
import subprocess
import sys
from pathlib import Path

from tests.end_to_end.support import needs_shared
from tests.harness.paths import ROOT, SHARED


def test_operators_suite(tmp_path: Path) -> None:
    options = ["--scale=0.001", "--repeats=1", "--queries=join_semi", f"--folder={tmp_path}"]
    subprocess.run([sys.executable, "-m", "bench", "operators", *options], cwd=ROOT, check=True)
    report = json.loads((tmp_path / "operators-0.001" / "report.json").read_text())
    assert report["geometric_mean_ratio"] > 0
    [query] = report["queries"].values()
    assert len(query["pxq_seconds"]) == len(query["duckdb_seconds"]) == 1


def test_server_benchmark(tmp_path: Path) -> None:
    options = ["parallel", "transfer", "--rows=1000", f"--folder={tmp_path}"]
    subprocess.run([sys.executable, "-m", "bench.server", *options], cwd=ROOT, check=True)
    figures = json.loads((tmp_path / "server.json").read_text())["figures"]
    assert sum(figure["advantage"] is not None for figure in figures) == 4


@needs_shared(SHARED / "suites" / "tpch")
def test_changes_benchmark(tmp_path: Path) -> None:
    options = ["merge", "split", "commits", "--scale=0.01", "--repeats=1", "--commits=10"]
    command = [sys.executable, "-m", "bench.changes", *options, f"--folder={tmp_path}"]
    subprocess.run(command, cwd=ROOT, check=True)
    figures = json.loads((tmp_path / "changes.json").read_text())["figures"]
    assert sum(figure["advantage"] is not None for figure in figures) == 4


def test_memory_benchmark(tmp_path: Path) -> None:
    options = ["join", "--limit=48", "--factor=0.5", "--answers-only"]
    command = [sys.executable, "-m", "bench.memory", *options, f"--folder={tmp_path}"]
    subprocess.run(command, cwd=ROOT, check=True)
    outcomes = json.loads((tmp_path / "memory.json").read_text())["queries"]
    assert [outcome["problem"] for outcome in outcomes.values()] == [None]


def test_scale_benchmark(tmp_path: Path) -> None:
    """With more than eight workers, the plan goes down a tree."""
    options = ["--fewest-workers=11", "--workers=11", "--scale=0.2", f"--folder={tmp_path}"]
    subprocess.run([sys.executable, "-m", "bench.scale", *options], cwd=ROOT, check=True)
    counts = {
        each["statement"]: each
        for each in json.loads((tmp_path / "scale.json").read_text())["counts"]
    }
    plan_bytes = counts["sum"]["control_bytes"] / 3  # which the first worker passes to three others
    assert 8 * plan_bytes < counts["sum"]["coordinator_sent_bytes"] < 9 * plan_bytes
    # Four rounds end the first queue, where an END to each worker would take ten messages.
    assert counts["group"]["control_messages"] - counts["sum"]["control_messages"] == 4


def test_cluster_benchmark(tmp_path: Path) -> None:
    options = ["skew", "--setups=shared", "--scale=0.02", "--repeats=1", f"--folder={tmp_path}"]
    subprocess.run(
        [sys.executable, "-m", "bench.cluster", *options, "--dop=2"], cwd=ROOT, check=True
    )
    runs = json.loads((tmp_path / "cluster.json").read_text())["skew"]["shared"]
    assert max(runs["skewed"]["consumed_rows"]) < 1.2 * min(runs["skewed"]["consumed_rows"])
    assert max(runs["unspread"]["consumed_rows"]) > 2 * min(runs["unspread"]["consumed_rows"])


@needs_shared(SHARED / "suites" / "tpch")
def test_files_benchmark(tmp_path: Path) -> None:
    options = ["parquet", "--scale=0.01", "--repeats=1"]
    command = [sys.executable, "-m", "bench.files", *options, f"--folder={tmp_path}"]
    subprocess.run(command, cwd=ROOT, check=True)
    figures = json.loads((tmp_path / "files.json").read_text())["figures"]
    assert sum(figure["advantage"] is not None for figure in figures) == 3
