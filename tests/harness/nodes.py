"""What a server says of its nodes, and ways to take one from it."""

import os
import signal
import time
from collections.abc import Iterable

from tests.harness.launch import Launch, PxqCrashError
from tests.harness.processes import cpu_seconds
from tests.harness.server import Connection, Server

_POLL_SECONDS = 0.005


def node_statuses(connection: Connection) -> list[str]:
    return [status for (status,) in _ask_nodes(connection, "status")]


def node_pids(connection: Connection) -> list[int]:
    return [int(pid) for (pid,) in _ask_nodes(connection, "pid")]


def coordinator_pid(server: Server) -> int:
    """Of a job that has lost no node, and whose coordinator is no worker."""
    [pid] = set(server.job.ranks()) - set(node_pids(server.connect()))
    return pid


def await_loss(connection: Connection, inst_id: int) -> float:
    """Gives the seconds until the node showed as lost."""
    started = time.monotonic()
    while node_statuses(connection)[inst_id - 1] != "LOST":
        if time.monotonic() - started > Launch.timeout_seconds:
            raise PxqCrashError(f"node {inst_id} does not show as lost")
        time.sleep(_POLL_SECONDS)
    return time.monotonic() - started


def kill_node(connection: Connection, inst_id: int) -> float:
    """Returns as await_loss does."""
    os.kill(node_pids(connection)[inst_id - 1], signal.SIGKILL)
    return await_loss(connection, inst_id)


def busiest_share(pids: Iterable[int], seconds: float) -> float:
    """The largest part of a core that any of the processes uses over the next seconds."""
    before = {pid: cpu_seconds(pid) for pid in pids}
    time.sleep(seconds)
    return max(cpu_seconds(pid) - used for pid, used in before.items()) / seconds


def _ask_nodes(connection: Connection, column: str) -> list[tuple[str]]:
    query = f"SELECT /*+ NO_PARALLEL */ {column} FROM v$px_node ORDER BY inst_id"
    return connection.execute(query).fetchall()
