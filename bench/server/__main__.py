"""Measures `pxq serve`: idle cost, latency and large results beside PostgreSQL, and throughput
with many clients beside DuckDB."""

import argparse
from pathlib import Path

from bench.measure import progress
from bench.options import add_shared_options, check_shared_options, launch_of, prepare_process
from bench.server.figures import Figure, report
from bench.server.latency import idle, parallel, select_one
from bench.server.throughput import throughput
from bench.server.transfer import transfer

_PARTS = {
    "idle": idle,
    "latency": select_one,
    "parallel": parallel,
    "throughput": throughput,
    "transfer": transfer,
}


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/server.sh", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"of {', '.join(_PARTS)} (default: all)")
    add("--seconds", type=int, default=1, help="of each round of pgbench (default: 1)")
    add("--rounds", type=int, default=8, help="runs of each query for throughput (default: 8)")
    add("--rows", type=int, default=10_000_000, help="of the large result (default: 10 million)")
    add("--reuse", action="store_true", help="keep the databases that are already loaded")
    add("--json", type=Path, help="the report (default: server.json in the folder)")
    add_shared_options(parser)
    options = parser.parse_args()
    check_shared_options(parser, options)
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"no part is named {min(unknown)}; try {', '.join(_PARTS)}")
    if min(options.seconds, options.rounds, options.rows) < 1:
        parser.error("--seconds, --rounds and --rows must be positive")
    return options


def main() -> None:
    options = _parse_options()
    prepare_process(options)
    launch = launch_of(options)
    figures: list[Figure] = []
    for name in options.parts or _PARTS:
        progress(f"measuring {name}")
        figures += _PARTS[name](launch, options)
    report(launch, options, figures, "server.json")


if __name__ == "__main__":
    main()
