"""Workers are killed under concurrent reads and writes, and the server keeps serving: no answer is
wrong, no commit is lost, and only a statement that has returned rows fails. A round is one kill."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from psycopg.errors import SerializationFailure

from tests.durability.crashes import Clerk
from tests.durability.model import Model, check_files
from tests.durability.trial import Trial
from tests.harness.nodes import kill_node, node_statuses
from tests.harness.server import Connection, Server

_LONGEST_PAUSE_SECONDS = 0.3
_ACCOUNTS = 20_000
_BALANCE = 100
_SETUP = f"""
    CREATE TABLE journal (clerk INT, serial INT, amount INT);
    CREATE TABLE accounts AS
        SELECT i AS id, {_BALANCE} AS balance FROM generate_series(0, {_ACCOUNTS - 1}) AS g(i)"""


@dataclass
class _Counts:
    kills: int = 0
    transactions: int = 0
    transfers: int = 0
    audits: int = 0
    broken_streams: int = 0
    slowest_notice_seconds: float = 0


def run(trial: Trial) -> str:
    """Each job loses all of its workers, one after another."""
    assert trial.launch.workers > 0, "this trial needs workers"
    model = trial.start_model()
    created = trial.launch.with_settings(extent_rows=1024).run("-c", _SETUP)
    assert created.returncode == 0, created.stderr
    chance = random.Random(trial.seed)
    clerk = Clerk(0)
    counts = _Counts()
    while counts.kills < trial.rounds:
        launch = trial.varied_launch(chance).with_settings(default_dop=trial.launch.workers)
        victims = chance.sample(range(1, launch.workers + 1), launch.workers)
        with Server(replace(launch, is_supervised=True)) as server:
            _verify(server.connect(), model, clerk, counts)
            _work_through_kills(
                server, model, clerk, victims[: trial.rounds - counts.kills], counts, chance
            )
            _verify(server.connect(), model, clerk, counts)
            assert server.psql("-c", "SHUTDOWN").returncode == 0
            assert server.wait() == 0, server.output
    check_files(trial.launch)
    return (
        f"{counts.kills} kills, each noticed within {counts.slowest_notice_seconds:.2f} s, under "
        f"{counts.transactions + counts.transfers + clerk.acknowledged} commits and "
        f"{counts.audits} joins; {counts.broken_streams} queries failed after their first rows"
    )


def _verify(connection: Connection, model: Model, clerk: Clerk, counts: _Counts) -> None:
    model.verify(connection, [])
    acknowledged = clerk.acknowledged
    clerk.verify(connection)
    assert clerk.acknowledged == acknowledged
    first = connection.execute("SELECT balance FROM accounts WHERE id = 0")
    assert first.fetchall() == [(_BALANCE + counts.transfers,)]


def _work_through_kills(
    server: Server,
    model: Model,
    clerk: Clerk,
    victims: Sequence[int],
    counts: _Counts,
    chance: random.Random,
) -> None:
    is_over = threading.Event()
    steps = [partial(step, counts) for step in (_transfer, _audit, _stream)]
    steps += [partial(_commit_random, model, counts), partial(Clerk.commit_pair, clerk)]
    watcher = server.connect()
    with ThreadPoolExecutor(len(steps)) as pool:
        tasks = [pool.submit(_repeat, step, server.connect(), is_over) for step in steps]
        try:
            for victim in victims:
                time.sleep(chance.uniform(0, _LONGEST_PAUSE_SECONDS))
                noticed = kill_node(watcher, victim)
                counts.slowest_notice_seconds = max(counts.slowest_notice_seconds, noticed)
                counts.kills += 1
            is_over.set()
            for task in tasks:
                task.result(server.launch.timeout_seconds)
            assert node_statuses(watcher).count("LOST") == len(victims)
        except BaseException as failure:
            failure.add_note(f"after {counts.kills} kills\n{server.output}")
            server.job.kill()  # or the pool would wait for a client that hangs
            raise


def _repeat(
    step: Callable[[Connection], None], connection: Connection, is_over: threading.Event
) -> None:
    while not is_over.is_set():
        step(connection)


def _commit_random(model: Model, counts: _Counts, connection: Connection) -> None:
    model.commit(connection, model.workload.next())
    counts.transactions += 1


def _transfer(counts: _Counts, connection: Connection) -> None:
    with connection.transaction():
        connection.execute("UPDATE accounts SET balance = balance - 1 WHERE id % 2 = 1")
        connection.execute("UPDATE accounts SET balance = balance + 1 WHERE id % 2 = 0")
    counts.transfers += 1


def _audit(counts: _Counts, connection: Connection) -> None:
    """Each pair of accounts keeps its total, in every snapshot."""
    query = """SELECT a.balance + b.balance, count(*) FROM accounts a
        JOIN accounts b ON a.id = b.id + 1 WHERE a.id % 2 = 1 GROUP BY 1"""
    _check_rows(counts, connection, query, [(2 * _BALANCE, _ACCOUNTS // 2)])
    counts.audits += 1


def _stream(counts: _Counts, connection: Connection) -> None:
    expected = [(account,) for account in range(0, _ACCOUNTS, 8)]
    _check_rows(counts, connection, "SELECT id FROM accounts WHERE id % 8 = 0", expected)


def _check_rows(
    counts: _Counts, connection: Connection, query: str, expected: Sequence[tuple[int, ...]]
) -> None:
    rows = []
    try:
        for row in connection.cursor().stream(query):
            rows.append(row)
    except SerializationFailure:
        assert 0 < len(rows) == len(set(rows) & set(expected))
        counts.broken_streams += 1
    else:
        assert sorted(rows) == expected
