"""Finds, measures and ends the processes of a job that the harness started."""

import contextlib
import os
import signal
from collections.abc import Iterable
from pathlib import Path


def session_members(session_id: int) -> list[int]:
    """The live processes of a session. mpirun gives each rank a process group of its own, and a
    rank may outlive mpirun, so neither groups nor parents identify a job."""
    members = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _parent, _group, session = stat.read_bytes().rpartition(b")")[2].split()[:4]
            if int(session) == session_id and state != b"Z":
                members.append(int(stat.parent.name))
    return members


def runs_program(pid: int, program: Path) -> bool:
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/exe").samefile(program)
    return False


def has_variable(pid: int, assignment: str) -> bool:
    with contextlib.suppress(OSError):
        return assignment.encode() in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
    return False


def signal_all(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def kill_session(session_id: int) -> None:
    signal_all(session_members(session_id), signal.SIGKILL)


def peak_memory_bytes(pid: int) -> int:
    """The largest resident set that a live process has had."""
    return _status_bytes(pid, "VmHWM:")


def reset_peak_memory(pid: int) -> None:
    """Makes the present resident set the largest."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")


def resident_memory_bytes(pid: int) -> int:
    return _status_bytes(pid, "VmRSS:")


def cpu_seconds(pid: int) -> float:
    """What all the threads of a live process have used, in user and kernel mode."""
    user, kernel = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[11:13]
    return (int(user) + int(kernel)) / os.sysconf("SC_CLK_TCK")


def _status_bytes(pid: int, label: str) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(label)[2].split()[0]) * 1024
