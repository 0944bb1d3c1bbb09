"""Runs TPC-H, and a join, a GROUP BY and a sort of ten times the memory, under a fixed memory
limit beside DuckDB."""

import argparse
import json
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path

from bench.engines import Pxq, start_duckdb
from bench.measure import load, progress
from bench.memory import oversized
from bench.memory.report import MEBIBYTE, table_lines
from bench.memory.trial import Limits, Outcome, run_queries
from bench.options import (
    add_shared_options,
    check_shared_options,
    launch_of,
    machine,
    prepare_process,
    versions,
)
from bench.suites import tpch
from bench.workload import Request
from tests.harness.launch import PxqCrashError
from tests.harness.session import StatementError

_PARTS = ["tpch", *oversized.QUERIES]
_MEBIBYTES_PER_SCALE = 102.4


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/memory.sh", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"of {', '.join(_PARTS)} (default: all)")
    add("--limit", type=float, metavar="MB", help="for each worker (default: 1,024 at scale 10)")
    add("--factor", type=float, default=10, help="oversized input over the memory (default: 10)")
    add("--repeats", type=int, default=3, help="timed runs; the median counts (default: 3)")
    add("--answers-only", dest="repeats", action="store_const", const=0, help="time no query")
    add("--reuse", action="store_true", help="keep the databases that are already loaded")
    add("--json", type=Path, help="the report (default: memory.json in the folder)")
    add_shared_options(parser)
    options = parser.parse_args()
    check_shared_options(parser, options)
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"no part is named {min(unknown)}; try {', '.join(_PARTS)}")
    if options.limit is None:
        options.limit = options.scale * _MEBIBYTES_PER_SCALE
    if options.limit < 1 or options.factor <= 0 or options.repeats < 0:
        parser.error("--limit must be at least 1, --factor positive and --repeats not negative")
    return options


def _run_part(part: str, options: argparse.Namespace, limits: Limits) -> dict[str, Outcome]:
    launch = launch_of(options)
    if part == "tpch":
        folder = (options.folder / f"tpch-{options.scale:g}").resolve()
        data = (options.data or folder / "data").resolve()
        workload = tpch.prepare(Request(options.scale, data, options.query_sets))
        progress(workload.note)
    else:
        folder = (options.folder / "oversized").resolve()
        workload = oversized.prepare(part, round(options.factor * limits.total_bytes))
    folder.mkdir(parents=True, exist_ok=True)
    load(partial(Pxq, launch), folder / "pxq", workload.load_script, options.reuse)
    load(start_duckdb, folder / "duckdb", workload.load_script, options.reuse)
    return run_queries(launch, folder, workload.queries, limits, options.repeats)


def main() -> int:
    options = _parse_options()
    prepare_process(options)
    worker_bytes = round(options.limit * MEBIBYTE)
    limits = Limits(worker_bytes, worker_bytes * max(options.workers, 1))
    try:
        parts = {part: _run_part(part, options, limits) for part in options.parts or _PARTS}
    except (StatementError, PxqCrashError) as error:
        raise SystemExit(f"pxq failed: {error}") from None
    launch = launch_of(options)
    setup = {
        **versions(launch),
        "scale": options.scale,
        "workers": options.workers,
        "MB per worker": options.limit,
        "factor": options.factor,
        **launch.settings,
        **machine(),
    }
    print(", ".join(f"{name} {value}" for name, value in setup.items()), end="\n\n")
    print("\n".join(table_lines(parts, limits)))
    outcomes = {name: outcome for part in parts.values() for name, outcome in part.items()}
    report = {"setup": setup, "queries": {name: asdict(each) for name, each in outcomes.items()}}
    json_path = options.json or options.folder / "memory.json"
    json_path.write_text(json.dumps(report, indent=2) + "\n")
    progress(f"wrote {json_path}")
    return int(any(outcome.problem for outcome in outcomes.values()))


if __name__ == "__main__":
    sys.exit(main())
