"""Loads pxq and DuckDB with the same data, compares their answers and times them in turn."""

import argparse
import contextlib
import os
import platform
import re
import sys
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path

from bench.engines import Pxq, start_duckdb
from bench.measure import Race, load, progress, warm_page_cache
from bench.report import Report
from bench.suites import SUITES
from bench.workload import Request, Workload
from tests.harness.answers import Answer
from tests.harness.launch import Launch, PxqCrashError
from tests.harness.paths import BUILD, PXQ, SHARED
from tests.harness.session import StatementError

_ENGINES = ["pxq", "duckdb"]


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run.sh", description=__doc__)
    add = parser.add_argument
    cores = len(os.sched_getaffinity(0))
    add("suite", nargs="?", choices=SUITES, default="tpch")
    add("--scale", type=float, default=1, help="of the data (default: 1)")
    add("--queries", metavar="NAME,...", help="run only these; 3 stands for q03")
    add("--repeats", type=int, default=5, help="timed runs; the median counts (default: 5)")
    add("--answers-only", dest="repeats", action="store_const", const=0, help="time no query")
    add("--cores", type=int, default=cores, help="for each engine (default: all)")
    add("--workers", type=int, default=0, help="under mpirun, sharing the cores (default: none)")
    add("--dop", type=int, help="the degree of parallelism of every statement (default: auto)")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a parameter of pxq")
    add("--reuse", nargs="*", choices=_ENGINES, help="keep these loaded databases (or both)")
    add("--folder", type=Path, default=BUILD / "bench", help="for data, databases and reports")
    add("--data", type=Path, help="a folder that already has the suite's files at this scale")
    add("--query-sets", type=Path, default=SHARED / "suites", help="default: %(default)s")
    add("--json", type=Path, help="the report (default: report.json beside the databases)")
    add("--pxq", type=Path, default=PXQ, help="the program (default: %(default)s)")
    add("--timeout", type=float, default=1800, metavar="SECONDS", help="for one pxq statement")
    options = parser.parse_args()
    if not 1 <= options.cores <= cores:
        parser.error(f"--cores must be from 1 to {cores}")
    if options.scale <= 0 or options.repeats < 0 or options.workers < 0:
        parser.error("--scale must be positive, and --repeats and --workers not negative")
    if not all("=" in setting for setting in options.set):
        parser.error("--set takes NAME=VALUE")
    if options.data and not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    if not options.pxq.is_file():
        parser.error(f"{options.pxq} does not exist")
    options.reuse = _ENGINES if options.reuse == [] else options.reuse or []
    return options


def _launch(options: argparse.Namespace) -> Launch:
    settings = dict(setting.split("=", 1) for setting in options.set)
    if options.dop is not None:
        settings["default_dop"] = options.dop
    return Launch(
        options.workers, settings, program=options.pxq.resolve(), timeout_seconds=options.timeout
    )


def _select_queries(workload: Workload, wanted: str | None) -> Workload:
    if wanted is None:
        return workload
    names = [f"q{int(name):02}" if name.isdigit() else name for name in wanted.split(",")]
    if unknown := set(names) - set(workload.queries):
        raise SystemExit(f"no query is named {min(unknown)}; try {', '.join(workload.queries)}")
    return replace(workload, queries={name: workload.queries[name] for name in names})


def _reference_answers(database: Path, queries: dict[str, str]) -> dict[str, Answer]:
    """In a process of their own: the widened queries must not count in DuckDB's peak memory."""
    progress("computing DuckDB's answers")
    with contextlib.closing(start_duckdb(database)) as duckdb:
        return {name: duckdb.answer(query) for name, query in queries.items()}


def _describe_setup(options: argparse.Namespace, launch: Launch) -> dict[str, object]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "suite": options.suite,
        "scale": options.scale,
        "workers": options.workers,
        **launch.settings,
        "repeats": options.repeats,
        "cores": options.cores,
        "processor": model[1] if model else platform.machine(),
    }


def _run(options: argparse.Namespace, folder: Path) -> Report:
    launch = _launch(options)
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
    answers = _reference_answers(folder / "duckdb", workload.queries)

    results = {}
    duckdb = start_duckdb(folder / "duckdb")
    with contextlib.closing(
        Race(partial(start_pxq, folder / "pxq"), duckdb, options.repeats)
    ) as race:
        for name, query in workload.queries.items():
            progress(f"running {name}")
            results[name] = race.run(query, answers[name])
        peaks = race.peak_memory_bytes()
    versions = {
        "pxq": replace(launch, workers=0).run("--version").stdout.strip().removeprefix("pxq "),
        "duckdb": metadata.version("duckdb"),
    }
    return Report(_describe_setup(options, launch), versions, loads, results, peaks, workload.note)


def main() -> int:
    options = _parse_options()
    # Both engines inherit these cores.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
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
