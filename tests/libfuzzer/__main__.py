"""Runs libFuzzer on the parsers, one after another. It fails if any input faults one."""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from tests.harness.paths import ROOT
from tests.libfuzzer import file_seeds, text_seeds

_SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "sql": text_seeds.sql,
    "wire": text_seeds.wire,
    "csv": file_seeds.csv,
    "parquet": file_seeds.parquet,
}
_MOST_INPUT_BYTES = 16384
_SECONDS_PER_INPUT = 20


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/libfuzzer.sh", description=__doc__)
    add = parser.add_argument
    add("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(_SEEDS)} (default: all)")
    add("--seconds", type=int, default=60, help="for each target (default: %(default)s)")
    add("--memory", type=int, default=2048, metavar="MB", help="the cap (default: %(default)s)")
    add("--build", type=Path, default=ROOT / "build-fuzz", help="default: %(default)s")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(_SEEDS):
        parser.error(f"no target is named {min(unknown)}; try {', '.join(_SEEDS)}")
    if min(options.seconds, options.memory) < 1:
        parser.error("--seconds and --memory must be positive")
    return options


def _survives(target: str, options: argparse.Namespace) -> bool:
    """The corpus is kept, so that each run goes on from the last."""
    folder = options.build / "fuzzing" / target
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in _SEEDS[target]():
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    command = [
        options.build / f"fuzz_{target}",
        f"-max_total_time={options.seconds}",
        f"-rss_limit_mb={options.memory}",
        f"-max_len={_MOST_INPUT_BYTES}",
        f"-timeout={_SECONDS_PER_INPUT}",
        f"-artifact_prefix={folder}/",
        "-detect_leaks=0",  # after each input, which caches make slow; leaks still fail at the end
        "-entropic=0",  # its bookkeeping takes longer than the engine does
        "-print_final_stats=1",
        "-print_funcs=0",
        corpus,
    ]
    with tempfile.TemporaryDirectory() as scratch:  # a crash leaves its database behind
        return subprocess.run(command, env={**os.environ, "TMPDIR": scratch}).returncode == 0


def main() -> None:
    options = _parse_options()
    outcomes = {target: _survives(target, options) for target in options.targets or _SEEDS}
    for target, has_survived in outcomes.items():
        print(f"{target}: {'survived' if has_survived else 'FAILED'}")
    sys.exit(0 if all(outcomes.values()) else 1)


if __name__ == "__main__":
    main()
