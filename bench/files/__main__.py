"""Times queries on files, loads and exports beside DuckDB, and checks the answers."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench.files import growth, reading, writing
from bench.files.bench import Bench
from bench.measure import progress
from bench.options import add_shared_options, check_shared_options, launch_of, prepare_process
from bench.server.figures import Figure, report

_CASES: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "load": reading.load_csv,
    "query": reading.query_parquet,
    "small": reading.query_small_files,
    **{name: partial(writing.export, output) for name, output in writing.OUTPUTS.items()},
    "memory": growth.peak_memory,
}


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/files.sh", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help=f"of {', '.join(_CASES)} (default: all)")
    add("--repeats", type=int, default=3, help="timed runs; the median counts (default: 3)")
    add("--files", type=int, default=10_000, help="of each format, for small (default: 10,000)")
    add("--reuse", action="store_true", help="keep the databases that are already loaded")
    add("--json", type=Path, help="the report (default: files.json in the folder)")
    add_shared_options(parser)
    options = parser.parse_args()
    check_shared_options(parser, options)
    if unknown := set(options.cases) - set(_CASES):
        parser.error(f"no case is named {min(unknown)}; try {', '.join(_CASES)}")
    if min(options.repeats, options.files) < 1:
        parser.error("--repeats and --files must be positive")
    return options


def main() -> None:
    options = _parse_options()
    prepare_process(options)
    bench = Bench(launch_of(options), options)
    figures: list[Figure] = []
    try:
        for name in options.cases or _CASES:
            progress(f"measuring {name}")
            figures += _CASES[name](bench)
    finally:  # a late failure does not lose the cases before it
        report(bench.launch, options, figures, "files.json")


if __name__ == "__main__":
    main()
