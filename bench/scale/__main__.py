"""Runs the same statements on 2, 4, 8 and more workers, up to --workers (default: 64), and reports
the messages, bytes, buffers and balance that pxq counted."""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from bench import skew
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
from bench.scale.statements import STATEMENTS, Counts, count
from tests.harness.launch import Launch
from tests.harness.session import Session

_FACTS_AT_SCALE_1 = 1_000_000
_EXTENTS_AT_LEAST, _LARGEST_EXTENT_ROWS = 512, 65536
_HEADINGS = f"""
{"":27}{"the busiest worker":^59}{"the coordinator":^38}
{"":10}{"workers":>8}{"ms":>9}{"row msgs":>10}{"row kB":>9}{"ctl msgs":>10}{"ctl kB":>9}\
{"buffer kB":>11}{"balance":>9}{"msgs":>8}{"sent kB":>10}{"got kB":>10}{"CPU ms":>9}"""


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.scale", description=__doc__)
    add = parser.add_argument
    add("statements", nargs="*", metavar="NAME", help=f"of {', '.join(STATEMENTS)} (default: all)")
    add("--fewest-workers", type=int, default=2, help="of the first job (default: 2)")
    add("--repeats", type=int, default=1, help="timed runs; the median counts (default: 1)")
    add("--json", type=Path, help="the report (default: scale.json in the folder)")
    add_shared_options(parser)
    parser.set_defaults(workers=64)
    options = parser.parse_args()
    check_shared_options(parser, options)
    if unknown := set(options.statements) - set(STATEMENTS):
        parser.error(f"no statement is named {min(unknown)}; try {', '.join(STATEMENTS)}")
    if not 1 <= options.fewest_workers <= options.workers or options.repeats < 1:
        parser.error("--fewest-workers must be from 1 to --workers, and --repeats positive")
    if options.data is not None:
        parser.error("the tables are generated, so --data does not apply")
    return options


def _job_sizes(fewest: int, most: int) -> Iterator[int]:
    while fewest < most:
        yield fewest
        fewest *= 2
    yield most


def _measure(options: argparse.Namespace, launch: Launch) -> Iterator[Counts]:
    fact_count = round(options.scale * _FACTS_AT_SCALE_1)
    folder = (options.folder / f"scale-{options.scale:g}").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    extent_rows = min(fact_count // _EXTENTS_AT_LEAST + 1, _LARGEST_EXTENT_ROWS)
    loader = replace(launch, workers=0).with_settings(extent_rows=extent_rows)
    load(partial(Pxq, loader), folder / "pxq", skew.load_script(fact_count), may_reuse=False)
    load(start_duckdb, folder / "duckdb", skew.load_script(fact_count), may_reuse=True)
    answers = reference_answers(folder / "duckdb", STATEMENTS)
    for workers in _job_sizes(options.fewest_workers, options.workers):
        progress(f"running on {workers} workers")
        with Session(replace(launch, workers=workers).on(folder / "pxq")) as session:
            if options.dop is None:
                cores = session.value("SELECT sum(cpus) FROM v$px_node")
                session.execute(f"SET default_dop = {cores}")
            for name in options.statements or STATEMENTS:
                yield count(session, name, answers[name], options.repeats)


def _as_table(measured: Sequence[Counts]) -> str:
    lines = [_HEADINGS]
    for counts in sorted(measured, key=lambda counts: list(STATEMENTS).index(counts.statement)):
        balance = "" if counts.balance is None else f"{counts.balance:.2f}"
        lines.append(
            f"{counts.statement:10}{counts.workers:8}{counts.seconds * 1e3:9.1f}"
            f"{counts.row_messages:10}{counts.row_bytes / 1e3:9.1f}"
            f"{counts.control_messages:10}{counts.control_bytes / 1e3:9.1f}"
            f"{counts.peak_buffer_bytes / 1e3:11.1f}{balance:>9}{counts.coordinator_messages:8}"
            f"{counts.coordinator_sent_bytes / 1e3:10.1f}"
            f"{counts.coordinator_received_bytes / 1e3:10.1f}"
            f"{counts.coordinator_cpu_seconds * 1e3:9.1f}"
        )
    return "\n".join(lines)


def main() -> None:
    options = _parse_options()
    prepare_process(options)
    launch = launch_of(options)
    launch = replace(launch, settings={"cpu_count": 1, **launch.settings})
    measured = list(_measure(options, launch))
    setup = {**versions(launch), "scale": options.scale, **launch.settings, **machine()}
    print(", ".join(f"{name} {value}" for name, value in setup.items()))
    print(_as_table(measured))
    json_path = options.json or options.folder / "scale.json"
    report = {"setup": setup, "counts": list(map(asdict, measured))}
    json_path.write_text(json.dumps(report, indent=2) + "\n")
    progress(f"wrote {json_path}")


if __name__ == "__main__":
    main()
