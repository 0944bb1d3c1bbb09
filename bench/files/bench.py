"""What the cases share: the loaded TPC-H databases, scratch space, and checks."""

import contextlib
import shutil
from argparse import Namespace
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from bench.engines import Pxq, start_duckdb
from bench.measure import Load, load
from bench.server.figures import Figure
from bench.suites import tpch
from bench.workload import Request, Workload
from tests.harness.launch import Launch

MEGABYTE = 1e6


class Bench:
    def __init__(self, launch: Launch, options: Namespace) -> None:
        self.launch = launch
        self.options = options
        self.folder: Path = (options.folder / f"tpch-{options.scale:g}").resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data: Path = (options.data or self.folder / "data").resolve()
        self._may_reuse: bool = options.reuse

    @cached_property
    def workload(self) -> Workload:
        return tpch.prepare(Request(self.options.scale, self.data, self.options.query_sets))

    def load(self, is_timed: bool = False) -> tuple[Load, Load]:
        """Leaves the tables in the folders `pxq` and `duckdb`, as bench/run.sh does."""
        script = self.workload.load_script
        may_reuse = self._may_reuse and not is_timed
        self._may_reuse = True
        return (
            load(partial(Pxq, self.launch), self.folder / "pxq", script, may_reuse),
            load(start_duckdb, self.folder / "duckdb", script, may_reuse),
        )

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = self.folder / "scratch"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder)


def beside_duckdb(title: str, pxq: float, duckdb: float) -> Figure:
    """For what is better when it is less."""
    return Figure(title, pxq, "DuckDB", duckdb, duckdb / pxq)


def megabytes(title: str, pxq_bytes: int, duckdb_bytes: int) -> Figure:
    return beside_duckdb(f"{title}, MB", pxq_bytes / MEGABYTE, duckdb_bytes / MEGABYTE)


def require_right(problem: str | None, subject: str) -> None:
    if problem:
        raise SystemExit(f"pxq is wrong for {subject}: {problem}")
