"""Loads pxq and DuckDB with the same data, compares their answers and times them in turn."""

import argparse
import contextlib
import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.engines import Pxq, start_duckdb
from bench.measure import Race, load, progress, reference_answers, warm_page_cache
from bench.options import (
    add_shared_options,
    check_shared_options,
    launch_of,
    machine,
    prepare_process,
    versions,
)
from bench.peers.engines import PEERS
from bench.peers.trial import Task, export_tables, run_peer
from bench.report import Report
from bench.suites import SUITES
from bench.workload import Request, Workload
from tests.harness.launch import Launch, PxqCrashError
from tests.harness.session import StatementError

_ENGINES = ["pxq", "duckdb"]


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run.sh", description=__doc__)
    add = parser.add_argument
    add("suite", nargs="?", choices=SUITES, default="tpch")
    add("--queries", metavar="NAME,...", help="run only these; 3 stands for q03")
    add("--repeats", type=int, default=5, help="timed runs; the median counts (default: 5)")
    add("--answers-only", dest="repeats", action="store_const", const=0, help="time no query")
    add("--reuse", nargs="*", choices=_ENGINES, help="keep these loaded databases (or both)")
    add("--peers", nargs="*", choices=PEERS, help="also run these engines (or all of them)")
    add("--json", type=Path, help="the report (default: report.json beside the databases)")
    add_shared_options(parser)
    options = parser.parse_args()
    check_shared_options(parser, options)
    if options.repeats < 0:
        parser.error("--repeats must not be negative")
    options.reuse = _ENGINES if options.reuse == [] else options.reuse or []
    options.peers = list(PEERS) if options.peers == [] else options.peers or []
    return options


def _select_queries(workload: Workload, wanted: str | None) -> Workload:
    if wanted is None:
        return workload
    names = [f"q{int(name):02}" if name.isdigit() else name for name in wanted.split(",")]
    if unknown := set(names) - set(workload.queries):
        raise SystemExit(f"no query is named {min(unknown)}; try {', '.join(workload.queries)}")
    return replace(workload, queries={name: workload.queries[name] for name in names})


def _describe_setup(options: argparse.Namespace, launch: Launch) -> dict[str, object]:
    return {
        "suite": options.suite,
        "scale": options.scale,
        "workers": options.workers,
        **launch.settings,
        "repeats": options.repeats,
        **machine(),
    }


def _run(options: argparse.Namespace, folder: Path) -> Report:
    launch = launch_of(options)
    data = (options.data or folder / "data").resolve()
    workload = SUITES[options.suite](Request(options.scale, data, options.query_sets))
    workload = _select_queries(workload, options.queries)
    start_pxq = partial(Pxq, launch)

    if set(options.reuse) != set(_ENGINES):
        warm_page_cache(data)
    script = workload.load_script
    loads = {
        "pxq": load(start_pxq, folder / "pxq", script, "pxq" in options.reuse),
        "duckdb": load(start_duckdb, folder / "duckdb", script, "duckdb" in options.reuse),
    }
    answers = reference_answers(folder / "duckdb", workload.queries)

    results = {}
    duckdb = start_duckdb(folder / "duckdb")
    with contextlib.closing(
        Race(partial(start_pxq, folder / "pxq"), duckdb, options.repeats)
    ) as race:
        for name, query in workload.queries.items():
            progress(f"running {name}")
            results[name] = race.run(query, answers[name])
        peaks = race.peak_memory_bytes()
    tasks = {
        name: Task(query, answers[name], results[name]) for name, query in workload.queries.items()
    }
    if not loads["duckdb"].is_reused:
        shutil.rmtree(folder / "parquet", ignore_errors=True)
    peers = {
        name: run_peer(name, export_tables(folder / "duckdb", folder / "parquet"), tasks)
        for name in options.peers
    }
    setup = _describe_setup(options, launch)
    return Report(setup, versions(launch), loads, results, peers, peaks, workload.note)


def main() -> int:
    options = _parse_options()
    prepare_process(options)
    folder = (options.folder / f"{options.suite}-{options.scale:g}").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        report = _run(options, folder)
    except (StatementError, PxqCrashError) as error:
        raise SystemExit(f"pxq failed: {error}") from None
    print(report.as_table())
    json_path = options.json or folder / "report.json"
    json_path.write_text(report.as_json())
    progress(f"wrote {json_path}")
    return int(bool(report.problems()))


if __name__ == "__main__":
    sys.exit(main())
