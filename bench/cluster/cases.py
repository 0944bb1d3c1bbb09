"""What runs on each setup, and how its figures are shown."""

import re
import statistics
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import skew
from bench.cluster.setups import Run
from bench.suites import tpch
from bench.workload import Request, Workload

Runs = dict[str, dict[str, Run]]  # by setup, then by query

_SKEWED_FACTS_AT_SCALE_1 = 10_000_000
_PARTITION_KEYS = {
    "lineitem": "l_orderkey",
    "orders": "o_orderkey",
    "partsupp": "ps_partkey",
    "part": "p_partkey",
}
_PARTITIONS = 8


@dataclass(frozen=True)
class Case:
    folder: Path  # has DuckDB's database, and pxq's
    database: str
    workload: Workload
    pxq_script: str
    least_workers: int
    lines: Callable[[Runs], Iterator[str]]


def _tpch(options: Namespace) -> tuple[Path, Workload]:
    folder = (options.folder / f"tpch-{options.scale:g}").resolve()
    data = (options.data or folder / "data").resolve()
    return folder, tpch.prepare(Request(options.scale, data, options.query_sets))


def plain(options: Namespace) -> Case:
    folder, workload = _tpch(options)
    return Case(folder, "pxq", workload, workload.load_script, 1, _suite_lines)


def partitioned(options: Namespace) -> Case:
    folder, workload = _tpch(options)
    script = workload.load_script
    for table, key in _PARTITION_KEYS.items():
        script, count = re.subn(
            rf"(?i)(CREATE TABLE {table}\b[^;]*)",
            rf"\1 PARTITION BY HASH ({key}) PARTITIONS {_PARTITIONS}",
            script,
        )
        if count != 1:
            raise SystemExit(f"the schema does not create {table}")
    return Case(folder, "pxq-partitioned", workload, script, 1, _suite_lines)


def skewed(options: Namespace) -> Case:
    script = skew.load_script(round(options.scale * _SKEWED_FACTS_AT_SCALE_1))
    queries = {
        "uniform": skew.join_on("uniform"),
        "skewed": skew.join_on("skewed"),
        "unspread": skew.join_on("skewed", f"{skew.HASH_BOTH} NO_PQ_SKEW(facts)"),
    }
    folder = (options.folder / f"skew-{options.scale:g}").resolve()
    return Case(folder, "pxq", Workload(script, queries), script, 2, _skew_lines)


CASES = {"plain": plain, "partitioned": partitioned, "skew": skewed}


def _line(title: str, figures: list[float], places: int = 1) -> str:
    return f"{title:34}" + "".join(f"{figure:10.{places}f}" for figure in figures)


def _heading(runs: Runs) -> str:
    return f"{'':34}" + "".join(f"{setup:>10}" for setup in runs)


def _query_lines(runs: Runs) -> Iterator[str]:
    yield _heading(runs)
    for query in next(iter(runs.values())):
        yield _line(f"{query}, ms", [each[query].seconds * 1e3 for each in runs.values()])


def _suite_lines(runs: Runs) -> Iterator[str]:
    yield from _query_lines(runs)
    suites = [list(each.values()) for each in runs.values()]
    means = [statistics.geometric_mean(run.seconds for run in suite) for suite in suites]
    yield _line("geometric mean, ms", [mean * 1e3 for mean in means])
    by_setup = dict(zip(runs, means, strict=True))
    if "two-core" in runs:
        yield _line("time over two-core's", [mean / by_setup["two-core"] for mean in means], 2)
    if "one-core" in runs:
        yield _line("speed over one-core's", [by_setup["one-core"] / mean for mean in means], 2)
    cpu = [statistics.geometric_mean(run.cpu_seconds for run in suite) for suite in suites]
    yield _line("geometric mean of CPU time, ms", [mean * 1e3 for mean in cpu])
    sent = [sum(run.sent_bytes for run in suite) for suite in suites]
    yield _line("sent between ranks, MB", [total / 1e6 for total in sent])


def _skew_lines(runs: Runs) -> Iterator[str]:
    yield from _query_lines(runs)
    for query in next(iter(runs.values())):
        chosen = [each[query] for each in runs.values()]
        if query != "uniform":
            ratios = [each[query].seconds / each["uniform"].seconds for each in runs.values()]
            yield _line(f"{query}, time over uniform's", ratios, 2)
        yield _line(f"{query}, CPU ms", [run.cpu_seconds * 1e3 for run in chosen])
        balances = [max(run.consumed_rows) / max(min(run.consumed_rows), 1) for run in chosen]
        yield _line(f"{query}, most rows over fewest", balances, 2)
