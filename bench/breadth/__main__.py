"""Times every operator, function family and statement beside DuckDB, and checks the answers."""

import argparse
import contextlib
import fnmatch
import random
import re
import secrets
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from bench.breadth import constants, data, flights, function_queries, operator_queries, statements
from bench.breadth.case import Case
from bench.breadth.clients import INTERFACES, DuckDBClient
from bench.breadth.report import PEER, Outcome, Report
from bench.breadth.trial import Runs, run_duckdb, run_pxq
from bench.engines import Pxq, start_duckdb
from bench.measure import load, progress
from bench.options import (
    add_engine_options,
    check_engine_options,
    launch_of,
    machine,
    prepare_process,
    versions,
)
from tests.harness.launch import PxqCrashError
from tests.harness.session import StatementError

_FLIGHTS = "flights"
_MULTIPLES = {"": 1, "k": 1000, "M": 1_000_000}
_QUERIES = operator_queries.QUERIES | function_queries.QUERIES
_GENERATED_CASES = {name: Case(query) for name, query in _QUERIES.items()} | statements.CASES
_FLIGHT_CASES = {name: Case(query) for name, query in flights.QUERIES.items()}


def _row_count(size: str) -> int:
    found = re.fullmatch(r"(\d+)([kM]?)", size)
    return int(found[1]) * _MULTIPLES[found[2]] if found else 0


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/breadth.sh", description=__doc__)
    add = parser.add_argument
    sizes = ["1k", "1M", "50M", _FLIGHTS]
    add("sizes", nargs="*", default=sizes, help=f"row counts (default: {' '.join(sizes)})")
    add("--cases", nargs="+", default=["*"], metavar="PATTERN", help="such as 'window_*'")
    add("--sample", type=int, metavar="N", help="only N of the cases, drawn by the seed")
    add("--interfaces", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    add("--seed", type=int, default=secrets.randbelow(10**9), help="default: a new one")
    add("--repeats", type=int, default=3, help="timed runs; the median counts (default: 3)")
    add("--warm-ups", type=int, default=1, help="runs before those (default: 1)")
    add("--reuse", action="store_true", help="keep the loaded data, and so its seed")
    add("--json", type=Path, help="the report (default: breadth.json in the folder)")
    add_engine_options(parser)
    options = parser.parse_args()
    check_engine_options(parser, options)
    if any(size != _FLIGHTS and _row_count(size) < data.LEAST_ROWS for size in options.sizes):
        parser.error(f"a size is {_FLIGHTS}, or at least {data.LEAST_ROWS} rows, such as 20k or 5M")
    if options.repeats < 1 or options.warm_ups < 0 or (options.sample or 1) < 1:
        parser.error("--repeats and --sample must be positive, and --warm-ups not negative")
    names = [*_GENERATED_CASES, *_FLIGHT_CASES]
    for pattern in options.cases:
        if not fnmatch.filter(names, pattern):
            parser.error(f"no case is named {pattern}; try {', '.join(names)}")
    return options


def _select(cases: dict[str, Case], options: argparse.Namespace) -> dict[str, Case]:
    names = {name for pattern in options.cases for name in fnmatch.filter(cases, pattern)}
    if options.sample and options.sample < len(names):
        names = set(random.Random(options.seed).sample(sorted(names), options.sample))
    return {name: case for name, case in cases.items() if name in names}


def _data_seed(folder: Path, options: argparse.Namespace) -> int:
    """The name of the data's folder keeps its seed."""
    if options.reuse and (kept := next(folder.glob("data-*[0-9]"), None)):
        return int(kept.name.removeprefix("data-"))
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(folder)
    return int(options.seed)


def _warming_script(database: Path) -> str:
    with contextlib.closing(DuckDBClient(database)) as duckdb:
        duckdb.prepare(statements.CLEAN_UP)
        duckdb.time("SELECT name, column_names FROM (SHOW ALL TABLES)")
        # A minimum alone could be answered from statistics.
        return ";".join(
            f"SELECT {', '.join(f'max(hash({column}))' for column in columns)} FROM {table}"
            for table, columns in duckdb.fetched.rows
            if isinstance(columns, list)
        )


def _run_size(size: str, cases: dict[str, Case], options: argparse.Namespace) -> Outcome:
    folder = (options.folder / f"breadth-{size}").resolve()
    progress(f"preparing {folder}")
    if size == _FLIGHTS:
        data_seed, rows, files = None, data.LEAST_ROWS, folder / "data"
        script = flights.prepare(files)
    else:
        data_seed, rows = _data_seed(folder, options), _row_count(size)
        files = folder / f"data-{data_seed}"
        script = data.prepare(files, rows, data_seed)
    launch = launch_of(options)
    load(partial(Pxq, launch), folder / "pxq", script, options.reuse)
    load(start_duckdb, folder / PEER, script, options.reuse)

    runs = Runs(options.warm_ups, options.repeats, _warming_script(folder / PEER))
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        paths = {"data": files, "scratch": scratch}
        values = constants.draw(options.seed, rows)
        values |= {name: str(path).replace("'", "''") for name, path in paths.items()}
        cases = {name: constants.fill_case(case, values) for name, case in cases.items()}
        progress(f"running {len(cases)} cases in DuckDB")
        peer_timings, answers = run_duckdb(partial(DuckDBClient, folder / PEER), runs, cases)
        timings = {PEER: peer_timings}
        for interface in options.interfaces:
            progress(f"running them through pxq's {interface}")
            start = partial(INTERFACES[interface], launch.on(folder / "pxq"))
            timings[interface] = run_pxq(start, runs, cases, answers)
    return Outcome(data_seed, cases, timings)


def main() -> int:
    options = _parse_options()
    prepare_process(options)
    progress(f"seed {options.seed}")
    launch = launch_of(options)
    setup = {name: getattr(options, name) for name in ("seed", "workers", "warm_ups", "repeats")}
    report = Report({**setup, **launch.settings, **machine()}, versions(launch), {})
    for size in options.sizes:
        if cases := _select(_FLIGHT_CASES if size == _FLIGHTS else _GENERATED_CASES, options):
            try:
                report.sizes[size] = _run_size(size, cases, options)
            except (StatementError, PxqCrashError) as error:
                raise SystemExit(f"pxq failed: {error}") from None
    if not report.sizes:
        raise SystemExit("none of these sizes has any of these cases")
    print(report.as_table())
    json_path = options.json or options.folder / "breadth.json"
    json_path.write_text(report.as_json())
    progress(f"wrote {json_path}")
    return int(not report.is_right())


if __name__ == "__main__":
    sys.exit(main())
