"""Starts pxq as one process or under mpirun, and makes sure that no rank outlives its use."""

import contextlib
import os
import signal
import subprocess
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import TracebackType
from typing import Self

from tests.harness.hosts import Hosts
from tests.harness.paths import PXQ
from tests.harness.processes import has_variable, runs_program, session_members, signal_all

_MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none"]
ALLOW_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
_TERMINATION_GRACE_SECONDS = 3
# On other hosts, mpirun's daemons leave its session but keep its environment.
_MARK = "PXQ_TEST_JOB"


class PxqCrashError(Exception):
    """pxq died, hung or broke its output format, as opposed to refusing a statement."""


@dataclass(frozen=True)
class Launch:
    """How to run pxq. With no workers it is one process; else mpirun adds the coordinator."""

    workers: int = 0
    settings: Mapping[str, object] = field(default_factory=dict)
    database: Path | None = None
    program: Path = PXQ
    timeout_seconds: float = 60
    subcommand: str | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    hosts: Hosts | None = None  # over which the workers are spread
    is_supervised: bool = False  # under `pxq launch`, so that the job outlives a worker

    def with_settings(self, **settings: object) -> Self:
        return replace(self, settings={**self.settings, **settings})

    def on(self, database: Path) -> Self:
        return replace(self, database=database)

    def command(self, *arguments: str | Path) -> list[str]:
        words = [*_MPIRUN, "-np", str(self.workers + 1)] if self.workers else []
        if self.workers and self.hosts is not None:
            words += self.hosts.mpirun_options(self.workers)
        words.append(str(self.program))
        if self.subcommand is not None:
            words.append(self.subcommand)
        if self.database is not None:
            words += ["-d", str(self.database)]
        for name, value in self.settings.items():
            words += ["--set", f"{name}={value}"]
        words += map(str, arguments)
        if self.workers and self.is_supervised:
            words = [str(self.program), "launch", *words]
        return words if self.hosts is None else self.hosts.command(0, *words)

    def run(self, *arguments: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        with Job(self, *arguments) as job:
            return job.finish(stdin)


class Job:
    """A running pxq with its three streams piped. Leaving the context ends what is left of it."""

    def __init__(self, launch: Launch, *arguments: str | Path) -> None:
        self.launch = launch
        self._mark = uuid.uuid4().hex
        of_hosts = {} if launch.hosts is None else {**launch.hosts.environment, _MARK: self._mark}
        self.process = subprocess.Popen(
            launch.command(*arguments),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            env={**os.environ, **ALLOW_ROOT, **of_hosts, **launch.environment},
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.kill()

    def ranks(self) -> list[int]:
        """The ids of the live pxq processes."""
        launcher = self.process.pid if self.launch.workers else None
        members = self._processes()
        return [
            pid for pid in members if pid != launcher and runs_program(pid, self.launch.program)
        ]

    def finish(self, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Sends the last of the input and waits for the job to end."""
        try:
            output = self.process.communicate(stdin.encode(), self.launch.timeout_seconds)
        except subprocess.TimeoutExpired as timeout:
            raise PxqCrashError(f"{timeout}\n{decode(timeout.stderr or b'')}") from None
        stdout, stderr = map(decode, output)
        return subprocess.CompletedProcess(
            self.process.args, self.process.returncode, stdout, stderr
        )

    def kill(self) -> None:
        # Asking first lets mpirun remove its shared memory files.
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(_TERMINATION_GRACE_SECONDS)
        signal_all(self._processes(), signal.SIGKILL)
        with self.process:  # closes the pipes and reaps
            pass

    def _processes(self) -> list[int]:
        members = session_members(self.process.pid)
        if (hosts := self.launch.hosts) is not None:
            others = [pid for index in range(1, len(hosts.names)) for pid in hosts.processes(index)]
            members += [pid for pid in others if has_variable(pid, f"{_MARK}={self._mark}")]
        return list(dict.fromkeys(members))


def open_mpi_version() -> int:
    """The major version of the mpirun on PATH."""
    printed = subprocess.check_output(["mpirun", "--version"], text=True)
    return int(printed.partition(") ")[2].partition(".")[0])


def decode(output: bytes | bytearray) -> str:
    return output.decode(errors="backslashreplace")
