"""Runs one trial of changes under crashes, faults or concurrency, at full length."""

import argparse
import contextlib
import signal
import tempfile
from pathlib import Path

from tests.durability import changes, concurrency, crashes, faults, losses
from tests.durability.trial import Trial
from tests.durability.workload import TABLES
from tests.harness.hosts import Hosts
from tests.harness.launch import Launch
from tests.harness.paths import PXQ

# With the default number of rounds.
_TRIALS = {
    "changes": (changes.run, 2000),
    "concurrency": (concurrency.run, 200),
    "crashes": (crashes.run, 200),
    "faults": (faults.run, 1000),  # more than there are sweeps
    "losses": (losses.run, 50),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.durability", description=__doc__)
    add = parser.add_argument
    add("trial", choices=_TRIALS)
    add("--rounds", type=int, help="transactions, kills or sweeps")
    add("--seed", type=int, default=1, help="default: 1")
    add("--workers", type=int, default=2, help="0 for one process (default: 2)")
    add("--hosts", type=int, help="spreads the workers over network namespaces; needs root")
    add("--tables", nargs="+", choices=TABLES, default=list(TABLES), help="default: all")
    add("--folder", type=Path, help="a new folder, in which the database is kept")
    add("--pxq", type=Path, default=PXQ, help="the program (default: %(default)s)")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the jobs are ended too
    run, rounds = _TRIALS[options.trial]
    with contextlib.ExitStack() as resources:
        temporary = resources.enter_context(tempfile.TemporaryDirectory())
        hosts = resources.enter_context(Hosts(options.hosts)) if options.hosts else None
        database = (options.folder or Path(temporary)) / "database"
        database.mkdir(parents=True)
        launch = Launch(
            options.workers, database=database, program=options.pxq.resolve(), hosts=hosts
        )
        print(run(Trial(launch, options.rounds or rounds, options.seed, options.tables)))


if __name__ == "__main__":
    main()
