"""What a job takes of its hosts, what it opens on them, and the launches that it refuses."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import pytest

from tests.end_to_end.support import only_error, series_table
from tests.harness.hosts import Hosts
from tests.harness.launch import ALLOW_ROOT, Launch
from tests.harness.nodes import node_pids
from tests.harness.paths import PXQ, ROOT
from tests.harness.server import Server
from tests.harness.session import Session, StatementError

_CPUS = os.sched_getaffinity(0)
_TWO_CPUS = pytest.mark.skipif(not {0, 1} <= _CPUS, reason="it needs CPUs 0 and 1")
_PARALLEL = "SELECT /*+ PARALLEL(4) */ sum(i) FROM generate_series(1, 1000000) AS g(i)"
# One value cannot spill, so the error names the limit.
_TOO_LARGE = "SELECT /*+ PARALLEL(2) */ max(length(repeat('x', 60000000 + i))) FROM t"
_OUT_OF_40_MB = r"(?s)53200.* 40(\.0)? MB"


def _run(
    command: Sequence[str | Path], hosts: Hosts | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command if hosts is None else hosts.command(0, *command),
        env={**os.environ, **ALLOW_ROOT, **({} if hosts is None else hosts.environment)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=Launch.timeout_seconds,
    )


def _mpirun(*words: str | Path, hosts: Hosts | None = None) -> subprocess.CompletedProcess[str]:
    return _run([PXQ, "launch", "mpirun", *words], hosts)


def _server_masks(pid: int) -> set[frozenset[int]]:
    threads = Path(f"/proc/{pid}/task").iterdir()
    servers = [task for task in threads if re.match(r"pxq_p\d", (task / "comm").read_text())]
    return {frozenset(os.sched_getaffinity(int(task.name))) for task in servers}


@_TWO_CPUS
def test_each_worker_pins_its_servers_to_its_own_socket() -> None:
    machine = "pack:2 [numa] core:1 pu:1"
    environment = {"HWLOC_SYNTHETIC": machine, "HWLOC_THISSYSTEM": "1"}
    with Server(Launch(2, environment=environment)) as server:
        connection = server.connect()
        connection.execute(_PARALLEL)
        masks = [_server_masks(pid) for pid in node_pids(connection)]
    assert masks == [{frozenset({0})}, {frozenset({1})}]


@pytest.mark.parametrize(
    ("workers", "allocated", "expected"),
    [(2, None, ["8", "8"]), (3, None, ["4", "4", "8"]), (2, "5", ["3", "2"]), (0, "6", ["6"])],
)
def test_shares_of_two_sockets(workers: int, allocated: str | None, expected: list[str]) -> None:
    environment = {"HWLOC_SYNTHETIC": "pack:2 [numa] l3:2 core:2 pu:2"}
    if allocated is not None:
        environment["SLURM_CPUS_ON_NODE"] = allocated
    with Session(Launch(workers, environment=environment)) as session:
        assert [cpus for (cpus,) in session.rows("SELECT cpus FROM v$px_node")] == expected


@_TWO_CPUS
def test_a_number_of_cpus_pins_nothing() -> None:
    with Server(Launch(environment={"SLURM_CPUS_ON_NODE": "1"})) as server:
        server.connect().execute(_PARALLEL)
        assert _server_masks(server.job.process.pid) == {frozenset(_CPUS)}


@pytest.mark.parametrize(
    "variables",
    [{"SLURM_MEM_PER_NODE": "100"}, {"SLURM_MEM_PER_CPU": "50", "SLURM_CPUS_ON_NODE": "2"}],
)
def test_workers_share_the_memory_that_slurm_gave(variables: dict[str, str]) -> None:
    """Each of two gets half of 80%."""
    with Session(Launch(2, environment=variables)) as session:
        session.execute(series_table("t", 4))
        with pytest.raises(StatementError, match=_OUT_OF_40_MB):
            session.execute(_TOO_LARGE)


def test_a_control_group_bounds_cores_and_memory(hosts: Hosts) -> None:
    """The files are made up, in the host's own view of the file system."""
    if "0::" not in Path("/proc/self/cgroup").read_text():
        pytest.skip("this system has no control groups of version 2")
    hosts.hide(0, Path("/sys/fs/cgroup"))
    limits = f"echo 250000 100000 >cpu.max && echo {50 << 20} >memory.max"
    call = ["--format=csv", "-c", "SELECT cpus FROM v$px_node", "-c", series_table("t", 4)]
    start = f'cd /sys/fs/cgroup && {limits} && HWLOC_SYNTHETIC="core:8 pu:1" exec "$@"'
    ended = _run(["sh", "-c", start, "sh", PXQ, *call, "-c", _TOO_LARGE], hosts)
    assert ended.stdout.split()[:2] == ["cpus", "3"]
    assert re.search(_OUT_OF_40_MB, ended.stderr)


def test_the_example_hostfile(hosts: Hosts, tmp_path: Path) -> None:
    hostfile = tmp_path / "hostfile"
    example = (ROOT / "deploy" / "hostfile.example").read_text()
    hostfile.write_text(re.sub(r"node(\d)", lambda name: hosts.names[int(name[1]) - 1], example))
    query = "SELECT count(*) AS workers FROM v$px_node GROUP BY host_name"
    call = [PXQ, "--format=csv", "-c", query]
    ended = _mpirun("--hostfile", hostfile, "--bind-to", "none", *map(str, call), hosts=hosts)
    assert ended.stdout.split() == ["workers", "2", "2", "2"], ended.stderr


def test_launch_must_be_on_the_first_host(hosts: Hosts) -> None:
    elsewhere = ["--host", ",".join(hosts.names[1:]), "--bind-to", "none"]
    ended = _mpirun(*elsewhere, PXQ, "--set", "node_timeout=1", "-c", "SELECT 42", hosts=hosts)
    assert (ended.returncode, ended.stdout) == (1, "")
    assert "rank 0 cannot reach pxq launch" in ended.stderr


@_TWO_CPUS
def test_binding_to_one_core_is_pointed_out() -> None:
    ended = _mpirun("-np", "2", "--bind-to", "hwthread", "--oversubscribe", PXQ, "-c", "SELECT 1")
    assert ended.returncode == 0
    assert ended.stderr.count("--bind-to none") == 1
    assert "warning" not in Launch(1).run("-c", "SELECT 1").stderr


def test_another_build_is_refused(tmp_path: Path) -> None:
    other = Path(shutil.copy(PXQ, tmp_path))
    notes = subprocess.run(["readelf", "--notes", PXQ], capture_output=True, text=True).stdout
    [build_id] = re.findall(r"Build ID: (\w+)", notes)
    own = bytes.fromhex(build_id)
    other.write_bytes(other.read_bytes().replace(own, bytes(len(own))))
    call = ["-d", str(tmp_path / "db"), "-c", ""]
    ended = _mpirun("--oversubscribe", "-np", "2", PXQ, *call, ":", "-np", "1", other, *call)
    assert "different builds" in only_error(ended)
    assert re.search(f"{build_id[:16]}.*rank 2 .*{'0' * 16}", ended.stderr)
    assert not (tmp_path / "db").exists()


def test_a_directory_that_a_host_lacks(hosts: Hosts, tmp_path: Path) -> None:
    hosts.hide(2, tmp_path)
    launch = Launch(3, hosts=hosts, is_supervised=True)
    culprit = f'host {hosts.names[2]} does not see directory "{tmp_path}'
    for options in ([], ["--read-only"]):
        assert culprit in only_error(launch.on(tmp_path).run(*options, "-c", "SELECT 1"))
    assert not list(tmp_path.glob("probe*"))
    ended = launch.with_settings(temp_directory=tmp_path).run("-c", "SELECT 1")
    assert ended.returncode == 0
    assert f"WARNING:  {culprit}" in ended.stderr


def _tcp_listeners(hosts: Hosts) -> dict[int, list[str]]:
    """The addresses on which each process of the first host listens."""
    listing = hosts.command(0, "ss", "--listening", "--tcp", "--udp", "--numeric", "--processes")
    found: dict[int, list[str]] = {}
    for line in subprocess.run(listing, capture_output=True, text=True).stdout.splitlines()[1:]:
        for pid in re.findall(r"pid=(\d+)", line):
            found.setdefault(int(pid), []).append(line.split()[4].rpartition(":")[0])
    return found


def test_no_rank_of_one_host_listens_unless_asked(hosts: Hosts) -> None:
    launch = Launch(hosts=hosts)
    with Server(launch, "--workers", "2") as server:
        assert len(server.job.ranks()) == 4
        listeners = _tcp_listeners(hosts)
        print(listeners)
        assert not set(listeners) & set(server.job.ranks())
    with Server(launch, tcp=True) as server:
        assert _tcp_listeners(hosts) == {server.job.process.pid: ["127.0.0.1"]}
