"""Losing a worker, a whole host, a link or the coordinator, in a job on three hosts."""

import os
import signal
import time
from pathlib import Path

import pytest

from tests.durability import losses
from tests.durability.trial import Trial
from tests.end_to_end.support import eventually
from tests.harness.hosts import Hosts
from tests.harness.interrupted_work import run_interrupted_work, with_room_for_work
from tests.harness.launch import Launch, open_mpi_version
from tests.harness.nodes import await_loss, busiest_share, coordinator_pid, node_pids, node_statuses
from tests.harness.processes import signal_all
from tests.harness.server import Server

# What an idle machine needs is in the docs. This only tells seconds from TCP's own minutes.
_SOON_SECONDS = 30


def _on(hosts: Hosts, workers: int = 3) -> Launch:
    return Launch(workers, hosts=hosts, is_supervised=True)


def _stop_cleanly(server: Server) -> None:
    assert server.psql("-c", "SHUTDOWN").returncode == 0
    assert server.wait() == 0, server.output
    eventually(server.job.ranks, [])


@pytest.mark.parametrize("fault", ["worker", "host", "link"])
def test_work_outlives(fault: str, hosts: Hosts, tmp_path: Path) -> None:
    if fault == "host" and open_mpi_version() >= 5:
        pytest.skip("the mpirun of Open MPI 5 ends a job that has lost a daemon")
    with Server(with_room_for_work(_on(hosts).on(tmp_path))) as server:
        watcher = server.connect()
        victim = node_pids(watcher)[2]

        def stall() -> None:
            if fault == "link":
                hosts.cut(2)
            else:
                os.kill(victim, signal.SIGSTOP)

        def lose() -> None:
            doomed = {"worker": [victim], "host": hosts.processes(2), "link": []}[fault]
            signal_all(doomed, signal.SIGKILL)
            assert await_loss(watcher, 3) < _SOON_SECONDS

        run_interrupted_work(server, stall, lose)
        assert node_statuses(watcher) == ["ACTIVE", "ACTIVE", "LOST"]
        eventually(lambda: victim in server.job.ranks(), expected=False)
        assert busiest_share(server.job.ranks(), 1) < 0.25
        _stop_cleanly(server)


def test_a_node_that_comes_back_stays_lost(hosts: Hosts) -> None:
    with Server(_on(hosts).with_settings(node_timeout=2, default_dop=3)) as server:
        connection = server.connect()
        victim = node_pids(connection)[1]
        os.kill(victim, signal.SIGSTOP)
        connection.execute("CREATE TABLE t AS SELECT i FROM generate_series(1, 99999) AS g(i)")
        os.kill(victim, signal.SIGCONT)
        eventually(lambda: victim in server.job.ranks(), expected=False)
        connection.execute("INSERT INTO t SELECT -i FROM t")
        assert connection.execute("SELECT count(*), sum(i) FROM t").fetchall() == [(199_998, 0)]
        assert node_statuses(connection) == ["ACTIVE", "LOST", "ACTIVE"]
        _stop_cleanly(server)


def test_a_worker_reports_its_neighbour(hosts: Hosts) -> None:
    with Server(_on(hosts, workers=6).with_settings(node_timeout="1h")) as server:
        connection = server.connect()
        os.kill(node_pids(connection)[5], signal.SIGKILL)
        assert await_loss(connection, 6) < _SOON_SECONDS
        _stop_cleanly(server)


def test_a_suspended_job_loses_nothing(hosts: Hosts) -> None:
    with Server(_on(hosts).with_settings(node_timeout=2)) as server:
        ranks = server.job.ranks()
        signal_all(ranks, signal.SIGSTOP)
        time.sleep(3)
        signal_all(ranks, signal.SIGCONT)
        time.sleep(0.5)
        assert node_statuses(server.connect()) == ["ACTIVE"] * 3
        _stop_cleanly(server)


def test_workers_exit_when_the_coordinator_dies(hosts: Hosts) -> None:
    with Server(_on(hosts).with_settings(node_timeout=2)) as server:
        os.kill(coordinator_pid(server), signal.SIGKILL)
        assert server.wait() == 1
        eventually(server.job.ranks, [])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=str)
def test_a_server_that_its_launcher_ends_has_failed(number: int, hosts: Hosts) -> None:
    with Server(_on(hosts).with_settings(node_timeout=2)) as server:
        supervisor = server.job.process.pid
        mpirun = Path(f"/proc/{supervisor}/task/{supervisor}/children").read_text()
        os.kill(int(mpirun), number)
        assert server.wait() == 1
        eventually(server.job.ranks, [])


def test_kills_under_load(hosts: Hosts, tmp_path: Path) -> None:
    losses.run(Trial(_on(hosts).on(tmp_path).with_settings(node_timeout=2), rounds=3))
