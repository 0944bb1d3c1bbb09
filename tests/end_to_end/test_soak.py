"""A few seconds of the soak."""

import subprocess
import sys

from tests.harness.launch import Launch
from tests.harness.paths import ROOT


def test_many_disturbed_clients(launch: Launch) -> None:
    options = ["--connections=40", "--seconds=4", f"--workers={launch.workers}"]
    subprocess.run([sys.executable, "-m", "tests.soak", *options], cwd=ROOT, check=True)
