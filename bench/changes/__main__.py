"""Times DML, DDL and lookups by key beside DuckDB and PostgreSQL, and checks the answers."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.changes import bulk, contest, partitions, single_rows
from bench.measure import progress
from bench.options import add_shared_options, check_shared_options, launch_of, prepare_process
from bench.server.figures import Figure, report
from tests.harness.launch import Launch

_TPCH_CASES: dict[str, Callable[[contest.Contest], Iterator[Figure]]] = {
    **bulk.CHANGES,
    "scan": bulk.scan_after_delete,
    "split": partitions.split,
    "files": partitions.many_partitions,
}
_SERVER_CASES = {
    "lookup": single_rows.lookups,
    "inserts": single_rows.inserts,
    "commits": single_rows.commits,
}
_CASES = [*_TPCH_CASES, *_SERVER_CASES]


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/changes.sh", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help=f"of {', '.join(_CASES)} (default: all)")
    add("--repeats", type=int, default=3, help="timed runs; the median counts (default: 3)")
    add("--inserts", type=int, default=100_000, help="in the one transaction (default: 100,000)")
    add("--commits", type=int, default=2000, help="by each client in a run (default: 2,000)")
    add("--reuse", action="store_true", help="keep the databases that are already loaded")
    add("--json", type=Path, help="the report (default: changes.json in the folder)")
    add_shared_options(parser)
    options = parser.parse_args()
    check_shared_options(parser, options)
    if unknown := set(options.cases) - set(_CASES):
        parser.error(f"no case is named {min(unknown)}; try {', '.join(_CASES)}")
    if min(options.repeats, options.inserts, options.commits) < 1:
        parser.error("--repeats, --inserts and --commits must be positive")
    return options


def _measure(launch: Launch, options: argparse.Namespace) -> Iterator[Figure]:
    chosen = options.cases or _CASES
    if on_tpch := [name for name in chosen if name in _TPCH_CASES]:
        with contest.start(launch, options) as engines:
            for name in on_tpch:
                progress(f"measuring {name}")
                yield from _TPCH_CASES[name](engines)
    for name in chosen:
        if name in _SERVER_CASES:
            progress(f"measuring {name}")
            yield from _SERVER_CASES[name](launch, options)


def main() -> None:
    options = _parse_options()
    prepare_process(options)
    launch = launch_of(options)
    report(launch, options, list(_measure(launch, options)), "changes.json")


if __name__ == "__main__":
    main()
