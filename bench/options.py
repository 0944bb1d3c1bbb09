"""The options that the benchmarks share, and the set-up that their reports name."""

import argparse
import os
import platform
import re
import signal
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from tests.harness.launch import Launch
from tests.harness.paths import BUILD, PXQ, SHARED

_CORES = len(os.sched_getaffinity(0))


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--scale", type=float, default=1, help="of the data (default: 1)")
    add("--data", type=Path, help="a folder that already has the suite's files at this scale")
    add("--query-sets", type=Path, default=SHARED / "suites", help="default: %(default)s")
    add_engine_options(parser)


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--cores", type=int, default=_CORES, help="for each engine (default: all)")
    add("--workers", type=int, default=0, help="under mpirun, sharing the cores (default: none)")
    add("--dop", type=int, help="the degree of parallelism of every statement (default: auto)")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a parameter of pxq")
    add("--folder", type=Path, default=BUILD / "bench", help="for data, databases and reports")
    add("--pxq", type=Path, default=PXQ, help="the program (default: %(default)s)")
    add("--timeout", type=float, default=1800, metavar="SECONDS", help="for one pxq statement")


def check_shared_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    if options.scale <= 0:
        parser.error("--scale must be positive")
    if options.data and not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    check_engine_options(parser, options)


def check_engine_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    if not 1 <= options.cores <= _CORES:
        parser.error(f"--cores must be from 1 to {_CORES}")
    if options.workers < 0:
        parser.error("--workers must not be negative")
    if not all("=" in setting for setting in options.set):
        parser.error("--set takes NAME=VALUE")
    if not options.pxq.is_file():
        parser.error(f"{options.pxq} does not exist")


def prepare_process(options: argparse.Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the engines are ended too
    # The engines and the clients inherit these cores.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])


def launch_of(options: argparse.Namespace) -> Launch:
    settings = dict(setting.split("=", 1) for setting in options.set)
    if options.dop is not None:
        settings["default_dop"] = options.dop
    return Launch(
        options.workers, settings, program=options.pxq.resolve(), timeout_seconds=options.timeout
    )


def machine() -> dict[str, object]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "cores": len(os.sched_getaffinity(0)),
        "processor": model[1] if model else platform.machine(),
    }


def versions(launch: Launch) -> dict[str, str]:
    return {
        "pxq": replace(launch, workers=0).run("--version").stdout.strip().removeprefix("pxq "),
        "duckdb": metadata.version("duckdb"),
    }
