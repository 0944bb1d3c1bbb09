"""A slice of each trial of tests/durability, and commits whose sync is held up or fails."""

import itertools
import shutil
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest

from tests.durability import changes, concurrency, crashes, faults
from tests.durability.injector import Call, Fault, Injector
from tests.durability.trial import Trial
from tests.end_to_end.support import eventually, only_error
from tests.harness.launch import Launch
from tests.harness.server import Server

_WAITING = "SELECT count(*) FROM v$session WHERE status = 'ACTIVE'"
_COMMIT_COUNT = 6


def test_random_changes(launch: Launch, tmp_path: Path) -> None:
    changes.run(Trial(launch.on(tmp_path), rounds=12, seed=launch.workers))


def test_crashes(tmp_path: Path) -> None:
    crashes.run(Trial(Launch(2).on(tmp_path), rounds=2))


def test_faults(tmp_path: Path) -> None:
    faults.run(Trial(Launch().on(tmp_path / "db"), rounds=4, tables=["indexed"]))


def test_concurrency(tmp_path: Path) -> None:
    concurrency.run(Trial(Launch().on(tmp_path), rounds=10, tables=["plain", "ranged"]))


@pytest.mark.parametrize("fault", [Fault.LASTING, Fault.KILL], ids=lambda f: f.name)
def test_faults_from_creation_to_close(fault: Fault, tmp_path: Path) -> None:
    """The second job meets the same fault as it recovers."""
    launch = Launch().on(tmp_path / "db")
    injector = Injector(launch)
    for call in Call:
        for target in itertools.count(1):
            shutil.rmtree(tmp_path / "db", ignore_errors=True)
            injector.arm(fault, call, target)
            created = injector.into(launch).run("-c", "CREATE TABLE t AS SELECT 42 AS i")
            if injector.count < target:
                assert target > 1
                break
            injector.arm(fault, call, 1 + target % 2)
            injector.into(launch).run()
            ended = launch.run("-c", "SELECT i FROM t")
            is_there = "42" in ended.stdout
            assert is_there or only_error(ended).startswith("42P01")
            is_in_doubt = fault == Fault.KILL or "whether the change" in created.stderr
            is_acknowledged = created.stderr.startswith(("CREATE TABLE", "SELECT 1"))
            assert is_there == is_acknowledged or (is_there and is_in_doubt), created.stderr


@dataclass
class Queue:
    """Commits that wait: the first in its sync, and the others behind it."""

    launch: Launch
    server: Server
    injector: Injector
    commits: list[Future[object]]

    def stored_rows(self) -> int:
        ended = self.launch.run("--read-only", "--format", "csv", "-c", "SELECT count(*) FROM t")
        return int(ended.stdout.split()[1])

    def visible_rows(self) -> int:
        [(count,)] = self.server.connect().execute("SELECT count(*) FROM t")
        return int(count)


@pytest.fixture
def queue(tmp_path: Path) -> Iterator[Queue]:
    launch = Launch().on(tmp_path / "db")
    injector = Injector(launch)
    with ThreadPoolExecutor(_COMMIT_COUNT) as pool, Server(injector.into(launch)) as server:
        watcher = server.connect()
        watcher.execute("CREATE TABLE t (i INT)")
        clients = [server.connect() for _ in range(_COMMIT_COUNT)]
        for client in clients:
            client.execute("BEGIN; INSERT INTO t VALUES (1)")
        injector.arm(Fault.STALL, Call.SYNC, 1)
        commits: list[Future[object]] = [pool.submit(clients[0].execute, "COMMIT")]
        eventually(lambda: injector.count, 1)
        commits += [pool.submit(client.execute, "COMMIT") for client in clients[1:]]
        eventually(lambda: watcher.execute(_WAITING).fetchone(), (_COMMIT_COUNT + 1,))
        yield Queue(launch, server, injector, commits)


def test_commits_share_a_sync_and_show_only_after_it(queue: Queue) -> None:
    assert (queue.visible_rows(), queue.stored_rows()) == (0, 0)
    assert not any(commit.done() for commit in queue.commits)
    queue.injector.change(Fault.NONE)
    for commit in queue.commits:
        commit.result()
    assert queue.injector.count < _COMMIT_COUNT
    assert (queue.visible_rows(), queue.stored_rows()) == (_COMMIT_COUNT, _COMMIT_COUNT)


def test_failed_sync_fails_the_commits_that_built_on_it(queue: Queue) -> None:
    assert queue.stored_rows() == 0
    queue.injector.change(Fault.ONCE)
    errors = [commit.exception() for commit in queue.commits]
    assert isinstance(errors[0], psycopg.errors.IoError)
    assert all(error is None or isinstance(error, psycopg.errors.IoError) for error in errors)
    queue.server.connect().execute("INSERT INTO t VALUES (2)")
    expected = errors.count(None) + 1
    assert (queue.visible_rows(), queue.stored_rows()) == (expected, expected)
