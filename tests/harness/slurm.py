"""A private Slurm whose nodes are the given hosts. Its daemons listen only in their namespaces.

with Hosts(3) as hosts, Slurm(hosts) as slurm:
    ended = slurm.submit("--nodes=3", "deploy/script-srun.sbatch", ...).finish()
"""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from tests.harness.hosts import Hosts, lack_of_hosts
from tests.harness.launch import ALLOW_ROOT, PxqCrashError
from tests.harness.paths import PXQ

NODE_MEGABYTES = 4096
_TIMEOUT_SECONDS = 120
_POLL_SECONDS = 0.1
_UNFINISHED = {"PENDING", "CONFIGURING", "RUNNING", "COMPLETING"}


def lack_of_slurm() -> str | None:
    """Why this process cannot start one, if it cannot."""
    if not all(map(shutil.which, ["slurmctld", "slurmd", "munged"])):
        return lack_of_hosts() or "slurm-wlm or munge is not installed"
    return lack_of_hosts()


class Slurm:
    """Each node claims `cpus` of this machine's CPUs, and binds tasks to them. The hosts end
    whatever is left when they are removed."""

    def __init__(self, hosts: Hosts, cpus: int = 2) -> None:
        self.hosts = hosts
        self._cpus = cpus
        self._resources = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as resources:
            self.directory = Path(resources.enter_context(tempfile.TemporaryDirectory()))
            self.directory.chmod(0o755)  # as munged requires
            self._environment = {
                **os.environ,
                **ALLOW_ROOT,
                "SLURM_CONF": str(self.directory / "slurm.conf"),
                "PATH": f"{PXQ.parent}:{os.environ['PATH']}",
            }
            self._write_configuration()
            self._start_munge(resources)
            self._start(resources, 0, "slurmctld", "-D", "-c")
            for index, name in enumerate(self.hosts.names):
                self._start(resources, index, "slurmd", "-D", "-N", name)
            self.await_idle_nodes()
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def run(self, *words: str | Path, host: int = 0) -> subprocess.CompletedProcess[str]:
        """Runs a command as a user who has logged in to that host."""
        return subprocess.run(
            self.hosts.command(host, *words),
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
        )

    def submit(self, *arguments: str | Path) -> "BatchJob":
        """Takes sbatch's arguments."""
        output = self.directory / "job-%j"
        submitted = self.run(
            "sbatch", "--parsable", f"--output={output}.out", f"--error={output}.err", *arguments
        )
        assert submitted.returncode == 0, submitted.stderr
        return BatchJob(self, int(submitted.stdout))

    def await_idle_nodes(self) -> None:
        def states() -> list[str]:
            return self.run("sinfo", "--noheader", "--Node", "--format=%T").stdout.split()

        self.await_condition(lambda: states() == ["idle"] * len(self.hosts.names), "idle nodes")

    def await_condition(self, is_met: Callable[[], bool], description: str) -> None:
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not is_met():
            if time.monotonic() > deadline:
                logs = [*self.directory.glob("*.log"), *self.directory.glob("*.err")]
                tails = "\n".join(f"{log.name}:\n{log.read_text()[-2000:]}" for log in logs)
                raise PxqCrashError(f"waited in vain for {description}\n{tails}")
            time.sleep(_POLL_SECONDS)

    def _write_configuration(self) -> None:
        folder, names, addresses = self.directory, self.hosts.names, self.hosts.addresses
        settings = {
            "ClusterName": "pxq",
            "SlurmctldHost": f"{names[0]}({addresses[0]})",
            "SlurmUser": "root",
            "AuthInfo": f"socket={folder}/munge.socket",
            "StateSaveLocation": folder / "state",
            "SlurmdSpoolDir": folder / "spool-%n",
            "TmpFS": folder / "tmp-%n",  # PMIx needs one for each node
            "SlurmctldPidFile": folder / "slurmctld.pid",
            "SlurmdPidFile": folder / "%n.pid",
            "ProctrackType": "proctrack/linuxproc",
            "TaskPlugin": "task/affinity",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU_Memory",
            "DefMemPerCPU": 1024,
            "SlurmdParameters": "config_overrides",
            "SchedulerParameters": "batch_sched_delay=0",
            "ReturnToService": 2,
            "MailProg": shutil.which("true"),
        }
        lines = [f"{name}={value}" for name, value in settings.items()]
        for name, address in zip(names, addresses, strict=True):
            lines.append(
                f"NodeName={name} NodeAddr={address} RealMemory={NODE_MEGABYTES} "
                f"Sockets=1 CoresPerSocket={self._cpus} ThreadsPerCore=1"
            )
            (folder / f"tmp-{name}").mkdir()
        lines.append("PartitionName=all Nodes=ALL Default=YES State=UP")
        (folder / "slurm.conf").write_text("\n".join(lines) + "\n")

    def _start_munge(self, resources: contextlib.ExitStack) -> None:
        key = self.directory / "munge.key"
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        files = [f"--{kind}-file={self.directory}/munge.{kind}" for kind in ("key", "pid", "seed")]
        socket = self.directory / "munge.socket"
        self._start(resources, 0, "munged", "--foreground", "--force", f"--socket={socket}", *files)
        self.await_condition(socket.exists, "munged")

    def _start(self, resources: contextlib.ExitStack, host: int, *words: str) -> None:
        with (self.directory / f"{words[0]}-{host}.log").open("w") as log:
            daemon = subprocess.Popen(
                self.hosts.command(host, *words),
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        resources.enter_context(daemon)
        resources.callback(daemon.kill)


@dataclass(frozen=True)
class BatchJob:
    slurm: Slurm
    number: int

    def finish(self) -> subprocess.CompletedProcess[str]:
        """Waits for its end. A job that a signal or Slurm itself has ended does not give 0."""
        self.slurm.await_condition(self.has_ended, f"the end of job {self.number}")
        status = int(self.describe("ExitCode").partition(":")[0])
        if status == 0 and self.describe("JobState") != "COMPLETED":
            status = -1
        return subprocess.CompletedProcess([], status, self.printed("out"), self.printed("err"))

    def has_ended(self) -> bool:
        return self.describe("JobState") not in _UNFINISHED

    def printed(self, stream: Literal["out", "err"]) -> str:
        path = self.slurm.directory / f"job-{self.number}.{stream}"
        return path.read_text(errors="backslashreplace")

    def describe(self, field: str) -> str:
        shown = self.slurm.run("scontrol", "show", "job", str(self.number))
        found = re.search(rf"\b{field}=(\S+)", shown.stdout)
        assert found, shown.stderr
        return found[1]
