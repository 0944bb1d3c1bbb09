"""What the cases share: both engines, warm, on copies of the loaded TPC-H databases."""

import contextlib
import os
import shutil
import statistics
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.engines import DuckDB, Pxq, start_duckdb
from bench.measure import load, progress
from bench.suites import tpch
from bench.workload import Request
from tests.harness.answers import find_difference
from tests.harness.launch import Launch


@dataclass
class Contest:
    pxq: Pxq
    duckdb: DuckDB
    options: Namespace

    def on_both(self, script: str) -> None:
        """Not timed. DuckDB checkpoints, so that none of this is left for a timed statement."""
        self.pxq.load(script)
        self.duckdb.load(script)

    def check(self, query: str) -> None:
        if problem := find_difference(self.duckdb.answer(query), self.pxq.rows(query)):
            raise SystemExit(f"pxq's answer to {query} is wrong: {problem}")

    def medians(self, *measures: Callable[[], float]) -> list[float]:
        return medians(self.options.repeats, *measures)


def medians(repeats: int, *measures: Callable[[], float]) -> list[float]:
    """Of each measure, over rounds in which they take turns."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def timed(action: Callable[[], object]) -> float:
    """Nothing that was written earlier is left for the action's syncs."""
    os.sync()
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


@contextlib.contextmanager
def start(launch: Launch, options: Namespace) -> Iterator[Contest]:
    folder = (options.folder / f"tpch-{options.scale:g}").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    data = (options.data or folder / "data").resolve()
    script = tpch.prepare(Request(options.scale, data, options.query_sets)).load_script
    load(partial(Pxq, launch), folder / "pxq", script, options.reuse)
    load(start_duckdb, folder / "duckdb", script, options.reuse)
    with contextlib.ExitStack() as resources:
        copies = resources.enter_context(_copies(folder))
        pxq = resources.enter_context(contextlib.closing(Pxq(launch, copies / "pxq")))
        duckdb = resources.enter_context(contextlib.closing(start_duckdb(copies / "duckdb")))
        yield Contest(pxq, duckdb, options)


@contextlib.contextmanager
def _copies(folder: Path) -> Iterator[Path]:
    """The loaded databases stay as they are, for other runs."""
    copies = folder / "changed"
    shutil.rmtree(copies, ignore_errors=True)
    progress(f"copying the databases to {copies}")
    try:
        for engine in ("pxq", "duckdb"):
            shutil.copytree(folder / engine, copies / engine)
        yield copies
    finally:
        shutil.rmtree(copies)
