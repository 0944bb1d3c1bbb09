"""Runs SQL test files under each configuration. A file under one configuration is one test."""

import argparse
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.harness.configurations import (
    CONFIGURATIONS,
    add_configuration_options,
    chosen_configurations,
)
from tests.harness.launch import Launch, PxqCrashError
from tests.harness.paths import ROOT, SHARED
from tests.harness.tally import Tally
from tests.sqllogic.runner import FileRunner

_SHARED_CASES = SHARED / "cases"


class Run:
    def __init__(self, files: list[Path], is_verbose: bool) -> None:
        self.tally = Tally()
        self.interrupted = threading.Event()
        self._files = files
        self._is_verbose = is_verbose
        self._lock = threading.Lock()

    def run_configuration(self, name: str, launch: Launch) -> None:
        runner = FileRunner(name, launch)
        try:
            for path in self._files:
                if self.interrupted.is_set():
                    return
                started = time.monotonic()
                failures = runner.run(path)
                self._report(f"{time.monotonic() - started:6.2f} s  {path} [{name}]", failures)
            runner.close()
        except PxqCrashError as error:
            self._report(name, [f"[{name}] after the last file\n{error}"])
        finally:
            runner.kill()

    def _report(self, title: str, failures: list[str]) -> None:
        with self._lock:
            self.tally.failed += bool(failures)
            self.tally.passed += not failures
            for failure in failures:
                print(f"FAILED {failure}\n", flush=True)
            if self._is_verbose:
                print(title, flush=True)


def _files_under(paths: list[Path]) -> list[Path]:
    return [
        file
        for path in paths
        for file in (sorted(path.rglob("*.test")) if path.is_dir() else [path])
    ]


def _default_files() -> tuple[list[Path], list[str]]:
    """Returns the files to run, and a reason for each that is left out."""
    files = _files_under([ROOT / "tests" / "sql"])
    if not _SHARED_CASES.is_dir():
        return files, [f"{_SHARED_CASES} is absent"]
    return files + _files_under([_SHARED_CASES]), []


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m tests.sqllogic", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders (default: all)")
    add_configuration_options(parser, default=list(CONFIGURATIONS))
    # A job spends about half its time waiting for mpirun or for this process.
    parser.add_argument("-j", "--jobs", type=int, default=2 * len(os.sched_getaffinity(0)))
    parser.add_argument("-v", "--verbose", action="store_true", help="list each file and its time")
    options = parser.parse_args()
    for path in options.paths:
        if not path.exists():
            parser.error(f"{path} does not exist")
    launches = chosen_configurations(options)
    files, skip_reasons = (_files_under(options.paths), []) if options.paths else _default_files()

    run = Run(files, options.verbose)
    for reason in skip_reasons:
        print(f"skipped: {reason}")
        run.tally.skipped += len(launches)
    slowest_first = sorted(launches, key=lambda name: -launches[name].workers)
    with ThreadPoolExecutor(options.jobs) as pool:
        try:
            list(
                pool.map(
                    run.run_configuration, slowest_first, [launches[name] for name in slowest_first]
                )
            )
        finally:
            run.interrupted.set()
    return run.tally.close()


if __name__ == "__main__":
    sys.exit(main())
