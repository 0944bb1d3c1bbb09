"""The breadth benchmark runs, at small sizes."""

import json
import subprocess
import sys
from pathlib import Path

from tests.harness.launch import Launch
from tests.harness.paths import ROOT


def test_breadth_suite(launch: Launch, tmp_path: Path) -> None:
    options = ["--seed=1", "--warm-ups=0", "--repeats=1", f"--folder={tmp_path}"]
    if launch.workers:
        options += ["100k", f"--workers={launch.workers}", "--interfaces=shell"]
    else:
        options += ["20k", "flights"]
    subprocess.run([sys.executable, "-m", "bench.breadth", *options], cwd=ROOT, check=True)
    for size in json.loads((tmp_path / "breadth.json").read_text())["sizes"].values():
        assert all(mean > 0 for mean in size["geometric_mean_ratio"].values())
        for timings in size["timings"].values():
            assert all(len(timings[name]["seconds"]) == 1 for name in size["statements"])
