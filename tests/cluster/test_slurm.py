"""The templates of deploy/slurm, submitted to a real Slurm of three nodes."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.end_to_end.support import only_error
from tests.harness.hosts import Hosts
from tests.harness.launch import Launch, open_mpi_version
from tests.harness.paths import ROOT
from tests.harness.processes import signal_all
from tests.harness.slurm import BatchJob, Slurm, lack_of_slurm

_LAUNCHERS = pytest.mark.parametrize("launcher", ["mpirun", "srun"])
_CPU_EACH = ["--nodes=3", "--ntasks-per-node=1", "--cpus-per-task=1"]
_LOAD = "CREATE TABLE t AS SELECT i FROM generate_series(1, 300000) AS g(i)"
_JOIN = "SELECT /*+ PARALLEL(6) */ count(*) AS n FROM t a JOIN t b ON a.i = 3 * b.i"


@contextlib.contextmanager
def _three_nodes() -> Iterator[Slurm]:
    if (reason := lack_of_slurm()) is not None:
        pytest.skip(reason)
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("the nodes need two CPUs")
    with Hosts(3) as hosts, Slurm(hosts) as started:
        yield started


@pytest.fixture(scope="module")
def shared_slurm() -> Iterator[Slurm]:
    with _three_nodes() as started:
        yield started


@pytest.fixture
def slurm(shared_slurm: Slurm) -> Iterator[Slurm]:
    yield shared_slurm
    shared_slurm.run("scancel", "--partition=all")
    shared_slurm.await_idle_nodes()


def _run_script(
    slurm: Slurm, launcher: str, folder: Path, sizes: list[str], sql: str
) -> subprocess.CompletedProcess[str]:
    script = folder / "script.sql"
    script.write_text(sql)
    template = ROOT / "deploy" / "slurm" / f"script-{launcher}.sbatch"
    return slurm.submit(*sizes, template, folder / "db", script, "--format", "csv").finish()


class _Server:
    def __init__(self, slurm: Slurm, launcher: str, database: Path) -> None:
        template = ROOT / "deploy" / "slurm" / f"server-{launcher}.sbatch"
        self.job: BatchJob = slurm.submit(*_CPU_EACH, template, database, "--set", "node_timeout=3")
        self._slurm, self._database = slurm, database
        ready = database / "connection.conf"
        slurm.await_condition(lambda: ready.exists() or self.job.has_ended(), "the server")

    def ask(self, statement: str) -> list[str]:
        """From the second node, as from a login node."""
        connect = [ROOT / "deploy" / "connect.sh", self._database]
        asked = self._slurm.run(*map(str, connect), "-XAtq", "-c", statement, host=1)
        assert asked.returncode == 0, asked.stderr + self.job.printed("err")
        return asked.stdout.split()


def _stored_rows(database: Path) -> str:
    return (
        Launch()
        .on(database)
        .run("--format", "csv", "-c", "SELECT count(*) FROM t")
        .stdout.split()[1]
    )


@_LAUNCHERS
def test_a_script_keeps_to_its_allocation(slurm: Slurm, launcher: str, tmp_path: Path) -> None:
    sql = f"""SELECT host_name, cpus FROM v$px_node ORDER BY 1; {_LOAD}; {_JOIN};
        SELECT count(*) AS n FROM t WHERE i / (i - i) > 0"""
    ended = _run_script(slurm, launcher, tmp_path, _CPU_EACH, sql)
    nodes = [f"{name},1" for name in slurm.hosts.names]
    assert ended.stdout.split()[:6] == ["host_name,cpus", *nodes, "n", "100000"], ended.stderr
    assert only_error(ended).startswith("22012")
    assert "warning" not in ended.stderr


@_LAUNCHERS
def test_each_task_is_a_worker(slurm: Slurm, launcher: str, tmp_path: Path) -> None:
    sizes = ["--nodes=3", "--ntasks-per-node=2", "--cpus-per-task=1"]
    sql = "SELECT count(*) AS workers, sum(cpus) AS cpus FROM v$px_node GROUP BY host_name"
    ended = _run_script(slurm, launcher, tmp_path, sizes, sql)
    assert (ended.returncode, ended.stdout.split()) == (0, ["workers,cpus", *["2,2"] * 3]), ended


@_LAUNCHERS
def test_a_server_outlives_a_worker_and_heeds_the_warning(
    slurm: Slurm, launcher: str, tmp_path: Path
) -> None:
    if launcher == "srun" and open_mpi_version() >= 5:
        pytest.skip("Open MPI 5 outlives a rank only under mpirun")
    server = _Server(slurm, launcher, tmp_path)
    server.ask(_LOAD)
    [pid] = server.ask(f"SELECT pid FROM v$px_node WHERE host_name = '{slurm.hosts.names[2]}'")
    os.kill(int(pid), signal.SIGKILL)
    assert server.ask(_JOIN) == ["100000"]
    assert server.ask("SELECT status FROM v$px_node ORDER BY 1") == ["ACTIVE", "ACTIVE", "LOST"]
    server.ask("INSERT INTO t SELECT i FROM t")
    # What --signal does before the time limit, without the wait for it.
    slurm.run("scancel", "--batch", "--signal=USR1", str(server.job.number))
    ended = server.job.finish()
    assert ended.returncode == 0, ended.stderr
    assert not (tmp_path / "connection.conf").exists()
    assert _stored_rows(tmp_path) == "600000"


@_LAUNCHERS
def test_a_job_that_slurm_ends_loses_no_commit(slurm: Slurm, launcher: str, tmp_path: Path) -> None:
    """Slurm ends a cancelled job as it does one at its time limit, which it checks too seldom."""
    server = _Server(slurm, launcher, tmp_path)
    server.ask(_LOAD)
    server.ask("INSERT INTO t VALUES (0)")
    slurm.run("scancel", str(server.job.number))
    assert server.job.finish().returncode != 0
    assert _stored_rows(tmp_path) == "300001"


@_LAUNCHERS
def test_a_dead_coordinator_fails_the_job(slurm: Slurm, launcher: str, tmp_path: Path) -> None:
    server = _Server(slurm, launcher, tmp_path)
    [pid] = server.ask("SELECT spid FROM v$process WHERE pname IS NULL")
    os.kill(int(pid), signal.SIGKILL)
    ended = server.job.finish()
    assert ended.returncode == 1
    assert "the coordinator has died" in ended.stderr


@_LAUNCHERS
def test_a_server_outlives_a_failed_node(launcher: str, tmp_path: Path) -> None:
    if open_mpi_version() >= 5:
        pytest.skip("Open MPI 5 ends a job that has lost a host")
    with _three_nodes() as slurm:
        server = _Server(slurm, launcher, tmp_path)
        server.ask(_LOAD)
        signal_all(slurm.hosts.processes(2), signal.SIGKILL)
        # Slurm would take minutes to find that out by itself.
        node = f"NodeName={slurm.hosts.names[2]}"
        assert slurm.run("scontrol", "update", node, "State=DOWN", "Reason=failed").returncode == 0
        assert server.ask(_JOIN) == ["100000"]
        server.ask("SHUTDOWN")
        ended = server.job.finish()
    assert ended.returncode == 0, ended.stderr


def test_plain_srun_is_refused_once(slurm: Slurm, tmp_path: Path) -> None:
    ended = slurm.run("srun", "--mpi=none", "--nodes=3", "pxq", "-d", tmp_path / "db", "-c", "")
    assert "3 tasks that cannot reach each other" in only_error(ended)
    assert "--mpi=pmix" in ended.stderr
    assert not (tmp_path / "db").exists()
