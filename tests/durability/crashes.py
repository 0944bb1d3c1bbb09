"""kill -9 at random moments loses no acknowledged commit, and leaves none in part. A round is one
kill, of one rank or of all. The jobs run under a plain mpirun, which ends them either way."""

import random
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import psycopg

from tests.durability.model import Model, check_files
from tests.durability.trial import Trial
from tests.durability.workload import Transaction
from tests.harness.launch import Job, Launch
from tests.harness.processes import signal_all
from tests.harness.server import Connection, Server

_LONGEST_LIFE_SECONDS = 0.5
_LONGEST_START_SECONDS = 0.03
_CLERK_COUNT = 2


@dataclass
class Clerk:
    """Commits small numbered pairs of rows beside the workload, so that commits share syncs."""

    number: int
    acknowledged: int = 0

    def commit_pair(self, connection: Connection) -> None:
        row = f"{self.number}, {self.acknowledged + 1}"
        connection.execute(f"INSERT INTO journal VALUES ({row}, 1), ({row}, -1)")
        self.acknowledged += 1

    def write(self, connection: Connection, is_killed: threading.Event) -> None:
        try:
            while True:
                self.commit_pair(connection)
        except psycopg.Error:
            if not is_killed.is_set():
                raise

    def verify(self, connection: Connection) -> None:
        [(count, distinct, last, balance)] = connection.execute(
            "SELECT count(*), count(DISTINCT serial), coalesce(max(serial), 0), "
            f"coalesce(sum(amount), 0) FROM journal WHERE clerk = {self.number}"
        )
        assert last - self.acknowledged in (0, 1), f"{self} has entries up to {last}"
        assert (count, distinct, balance) == (2 * last, last, 0)
        self.acknowledged = last


def run(trial: Trial) -> str:
    model = trial.start_model()
    chance = random.Random(trial.seed)
    clerks = [Clerk(number) for number in range(_CLERK_COUNT)]
    created = trial.launch.run("-c", "CREATE TABLE journal (clerk INT, serial INT, amount INT)")
    assert created.returncode == 0, created.stderr
    in_doubt: Transaction = []
    survivors = 0
    for remaining in range(trial.rounds, -1, -1):
        launch = trial.varied_launch(chance)
        with Server(replace(launch, workers=chance.randint(0, launch.workers))) as server:
            connection = server.connect()
            survivors += model.settle(connection, in_doubt)
            for clerk in clerks:
                clerk.verify(connection)
            if remaining > 0:
                in_doubt = _work_until_killed(server, model, clerks, chance)
        if chance.random() < 0.2:
            _kill_while_opening(launch, chance)
    check_files(trial.launch)
    return f"{trial.rounds} kills; {survivors} of the interrupted transactions had committed"


def _work_until_killed(
    server: Server, model: Model, clerks: Sequence[Clerk], chance: random.Random
) -> Transaction:
    """Gives the transaction that was under way."""
    ranks = sorted(server.job.ranks())
    victims = chance.choice([ranks, [chance.choice(ranks)]])
    connection, *others = (server.connect() for _ in range(1 + len(clerks)))
    is_killed = threading.Event()
    with ThreadPoolExecutor(1 + len(clerks)) as pool:
        tasks = [pool.submit(_kill, victims, chance.uniform(0, _LONGEST_LIFE_SECONDS), is_killed)]
        for clerk, own in zip(clerks, others, strict=True):
            tasks.append(pool.submit(clerk.write, own, is_killed))
        try:
            while True:
                transaction = model.workload.next()
                model.commit(connection, transaction)
        except psycopg.Error:
            if not is_killed.is_set():
                raise
    for task in tasks:
        task.result()
    return transaction


def _kill(victims: Sequence[int], after_seconds: float, is_killed: threading.Event) -> None:
    time.sleep(after_seconds)
    is_killed.set()
    signal_all(victims, signal.SIGKILL)


def _kill_while_opening(launch: Launch, chance: random.Random) -> None:
    with Job(replace(launch, workers=0)) as job:
        time.sleep(chance.uniform(0, _LONGEST_START_SECONDS))
        job.process.kill()
