"""The ways of running pxq that must all give the same answers."""

import argparse
from dataclasses import replace
from pathlib import Path

from tests.harness.launch import Launch
from tests.harness.paths import PXQ

# The sizes share no factor, so batches, extents and messages end at different rows.
_TINY = {"batch_rows": 13, "extent_rows": 97, "parallel_execution_message_size": 1024}
_SPILLING = {"work_area_limit": "4kB"}
_ALWAYS_PARALLEL = {"parallel_min_time_threshold": 0}


def _forcing(distribution: str) -> Launch:
    return Launch(3, {**_TINY, "default_dop": 3, "join_distribution": distribution})


CONFIGURATIONS = {
    "single": Launch(),
    "parallel": Launch(0, {**_TINY, **_SPILLING, "default_dop": 3}),
    "workers2": Launch(2, _ALWAYS_PARALLEL),
    "workers4": Launch(4, {**_TINY, "default_dop": 7}),
    "hash": _forcing("hash"),
    "broadcast": _forcing("broadcast"),
    "broadcast_probe": _forcing("broadcast_probe"),
    "no_rewrites": Launch(0, {"optimizer_rewrites": "off"}),
}


def add_configuration_options(parser: argparse.ArgumentParser, default: list[str]) -> None:
    parser.add_argument("--pxq", type=Path, default=PXQ, help="the program (default: %(default)s)")
    parser.add_argument(
        "-c",
        "--configurations",
        type=_configuration_names,
        default=default,
        metavar="NAME,...",
        help=f"of {', '.join(CONFIGURATIONS)} (default: {','.join(default)})",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=Launch.timeout_seconds,
        metavar="SECONDS",
        help="for one statement (default: %(default)s)",
    )


def chosen_configurations(options: argparse.Namespace) -> dict[str, Launch]:
    if not options.pxq.is_file():
        raise SystemExit(f"{options.pxq} does not exist: build it, or name another with --pxq")
    program = options.pxq.resolve()
    return {
        name: replace(CONFIGURATIONS[name], program=program, timeout_seconds=options.timeout)
        for name in options.configurations
    }


def _configuration_names(text: str) -> list[str]:
    names = text.split(",")
    for name in names:
        if name not in CONFIGURATIONS:
            raise argparse.ArgumentTypeError(f'there is no configuration "{name}"')
    return names
