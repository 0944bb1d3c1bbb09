"""Several hosts on one machine: network namespaces joined by a bridge of their own.

    with Hosts(2, rate="1gbit", divides_cpus=True) as hosts:
        Launch(workers=2, hosts=hosts).run("-c", "SELECT host_name FROM v$px_node")

The hosts have no route to anything but each other. They share the machine's files.
"""

import contextlib
import itertools
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from tests.harness.processes import signal_all

_SUBNET = "10.77.0"
_serials = itertools.count(1)

# Takes a host and a command as ssh does. `ip netns exec` would hide the control groups.
_AGENT = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
host=$1
shift
exec nsenter --net="/run/netns/$host" unshare --uts --mount sh "${0%/*}/$host.sh" "$*"
"""


def lack_of_hosts() -> str | None:
    """Why this process cannot make hosts, if it cannot."""
    if os.geteuid() != 0:
        return "network namespaces need root"
    if shutil.which("ip") is None:
        return "network namespaces need iproute2"
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode != 0:
        return "this container may not make network namespaces"
    return None


class Hosts:
    """Leaving the context ends every process on the hosts, and removes them.

    `rate` limits what each host sends, in tc's notation. With `divides_cpus` each host gets its own
    part of this process's CPUs, as a benchmark needs; otherwise each sees them all.
    """

    def __init__(self, count: int, rate: str | None = None, divides_cpus: bool = False) -> None:
        prefix = f"pxq{os.getpid()}x{next(_serials)}"
        self.names = [f"{prefix}n{number}" for number in range(1, count + 1)]
        self.addresses = [f"{_SUBNET}.{number}" for number in range(1, count + 1)]
        self._switch = f"{prefix}switch"
        self._rate = rate
        self._divides_cpus = divides_cpus
        self._resources = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as resources:
            self.directory = Path(resources.enter_context(tempfile.TemporaryDirectory()))
            for name in (self._switch, *self.names):
                _run("ip", "netns", "add", name)
                resources.callback(_remove_namespace, name)
            _run("ip", "-n", self._switch, "link", "add", "bridge0", "up", "type", "bridge")
            for index in range(len(self.names)):
                self._connect(index)
                self._write_entry_script(index)
            pairs = [("127.0.0.1", "localhost"), *zip(self.addresses, self.names, strict=True)]
            (self.directory / "hosts").write_text("".join(f"{a} {name}\n" for a, name in pairs))
            self._agent = self.directory / "agent"
            self._agent.write_text(_AGENT)
            self._agent.chmod(0o700)
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def command(self, index: int, *words: str | Path) -> list[str]:
        """Runs the words on a host, in the process that is started."""
        return [str(self._agent), self.names[index], "exec", shlex.join(map(str, words))]

    def mpirun_options(self, workers: int) -> list[str]:
        """Spreads the workers evenly, with the coordinator beside the first."""
        count = len(self.names)
        slots = [workers // count + (index < workers % count) for index in range(count)]
        slots[0] += 1
        places = [f"{name}:{taken}" for name, taken in zip(self.names, slots, strict=True) if taken]
        transports = ["--mca", "pml", "ob1", "--mca", "btl", "self,vader,tcp"]
        return ["--host", ",".join(places), *transports]

    @property
    def environment(self) -> dict[str, str]:
        """For Open MPI 4 and 5."""
        return {
            "OMPI_MCA_plm_rsh_agent": str(self._agent),
            "PRTE_MCA_plm_ssh_agent": str(self._agent),
        }

    def processes(self, index: int) -> list[int]:
        return _processes(self.names[index])

    def cut(self, index: int) -> None:
        """Drops all that the host sends and is sent, and tells nobody."""
        _run("ip", "-n", self._switch, "link", "set", f"port{index}", "nomaster")

    def mend(self, index: int) -> None:
        _run("ip", "-n", self._switch, "link", "set", f"port{index}", "master", "bridge0")

    def hide(self, index: int, folder: Path) -> None:
        """Gives what starts on the host from now on an empty folder in that one's place."""
        script = self.directory / f"{self.names[index]}.sh"
        mount = shlex.join(["mount", "-t", "tmpfs", "tmpfs", str(folder)])
        script.write_text(f"{mount}\n{script.read_text()}")

    def _connect(self, index: int) -> None:
        name = self.names[index]
        port = ["link", "add", f"port{index}", "up", "master", "bridge0", "type", "veth"]
        _run("ip", "-n", self._switch, *port, "peer", "name", "eth0", "netns", name)
        _run("ip", "-n", name, "address", "add", f"{self.addresses[index]}/24", "dev", "eth0")
        for device in ("lo", "eth0"):
            _run("ip", "-n", name, "link", "set", device, "up")
        if self._rate is not None:
            limit = ["tbf", "rate", self._rate, "burst", "256kb", "latency", "20ms"]
            _run("tc", "-n", name, "qdisc", "add", "dev", "eth0", "root", *limit)

    def _write_entry_script(self, index: int) -> None:
        """Shared memory is private too, so a killed job leaves none behind."""
        cpus = sorted(os.sched_getaffinity(0))
        if self._divides_cpus:
            first = index * len(cpus) // len(self.names)
            cpus = cpus[first : max((index + 1) * len(cpus) // len(self.names), first + 1)]
        lines = [
            "set -e",
            f"hostname {self.names[index]}",
            shlex.join(["mount", "--bind", str(self.directory / "hosts"), "/etc/hosts"]),
            "mount -t tmpfs tmpfs /dev/shm",
            f'exec taskset --cpu-list {",".join(map(str, cpus))} sh -c "$1"',
        ]
        (self.directory / f"{self.names[index]}.sh").write_text("\n".join(lines) + "\n")


def _run(*words: str) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def _processes(namespace: str) -> list[int]:
    return [int(pid) for pid in _run("ip", "netns", "pids", namespace).split()]


def _remove_namespace(name: str) -> None:
    signal_all(_processes(name), signal.SIGKILL)
    _run("ip", "netns", "delete", name)
    for leftover in Path(tempfile.gettempdir()).glob(f"*.{name}.*"):  # Open MPI's session folders
        shutil.rmtree(leftover, ignore_errors=True)
