"""Measures what it costs to split two cores over two workers, and over two hosts."""

import argparse
import json
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from bench.cluster.cases import CASES, Case, Runs
from bench.cluster.setups import SETUPS, run, start
from bench.engines import Pxq, start_duckdb
from bench.measure import load, progress, reference_answers
from bench.options import (
    add_shared_options,
    check_shared_options,
    launch_of,
    machine,
    prepare_process,
    versions,
)
from tests.harness.hosts import lack_of_hosts
from tests.harness.launch import Launch


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.cluster", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)} (default: all)")
    add("--setups", default=",".join(SETUPS), metavar="NAME,...", help="default: %(default)s")
    add("--repeats", type=int, default=5, help="timed runs; the median counts (default: 5)")
    add("--reuse", action="store_true", help="keep the databases that are already loaded")
    add("--json", type=Path, help="the report (default: cluster.json in the folder)")
    add_shared_options(parser)
    parser.set_defaults(cores=2)
    options = parser.parse_args()
    check_shared_options(parser, options)
    options.setups = options.setups.split(",")
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no case is named {min(unknown)}; try {', '.join(CASES)}")
    if unknown := set(options.setups) - set(SETUPS):
        parser.error(f"no setup is named {min(unknown)}; try {', '.join(SETUPS)}")
    if options.cores != 2 or options.workers != 0:
        parser.error("--setups says how many cores and workers there are")
    if options.repeats < 1:
        parser.error("--repeats must be positive")
    if any(SETUPS[name].has_hosts for name in options.setups) and (lack := lack_of_hosts()):
        parser.error(f"{lack}; leave tcp and gigabit out of --setups")
    return options


def _measure(case: Case, launch: Launch, options: argparse.Namespace) -> Runs:
    setups = [name for name in options.setups if SETUPS[name].workers >= case.least_workers]
    if not setups:
        return {}
    case.folder.mkdir(parents=True, exist_ok=True)
    database = case.folder / case.database
    load(partial(Pxq, replace(launch, workers=0)), database, case.pxq_script, options.reuse)
    load(start_duckdb, case.folder / "duckdb", case.workload.load_script, may_reuse=True)
    answers = reference_answers(case.folder / "duckdb", case.workload.queries)
    runs: Runs = {}
    for setup in setups:
        progress(f"running on {setup}")
        with start(SETUPS[setup], launch.on(database)) as session:
            runs[setup] = {
                name: run(session, name, query, answers[name], options.repeats)
                for name, query in case.workload.queries.items()
            }
    return runs


def main() -> None:
    options = _parse_options()
    prepare_process(options)
    launch = launch_of(options)
    setup = {**versions(launch), "scale": options.scale, **launch.settings, **machine()}
    print(", ".join(f"{name} {value}" for name, value in setup.items()))
    report: dict[str, object] = {"setup": setup}
    for name in options.cases or CASES:
        case = CASES[name](options)
        if runs := _measure(case, launch, options):
            print("", name, *case.lines(runs), case.workload.note, sep="\n", flush=True)
        report[name] = runs
    options.folder.mkdir(parents=True, exist_ok=True)
    json_path = options.json or options.folder / "cluster.json"
    json_path.write_text(json.dumps(report, indent=2, default=asdict) + "\n")
    progress(f"wrote {json_path}")


if __name__ == "__main__":
    main()
