"""Runs many clients against one server, with cancels and dropped sockets, and checks that answers
are right, that nothing hangs or leaks, and that the server then stops cleanly."""

import argparse
import contextlib
import signal
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from tests.harness.launch import Launch
from tests.harness.paths import PXQ
from tests.harness.processes import resident_memory_bytes
from tests.harness.server import Server
from tests.soak.client import Client
from tests.soak.scenarios import SETUP

_SETTINGS = {
    "extent_rows": 4096,  # so that every server has granules to read
    "parallel_servers_target": 16,  # so that statements queue
    "parallel_server_idle_time": 1,  # so that servers retire and start again
}
# Each must come to 0 once the clients have gone.
_LEAKS = {
    "sessions": "SELECT count(*) - 1 FROM gv$session",
    "servers in use": "SELECT count(*) FROM gv$px_process WHERE status <> 'AVAILABLE'",
    "servers granted": "SELECT sum(servers_busy) FROM v$services",
    "waiting statements": "SELECT count(*) FROM gv$sql_monitor WHERE status = 'QUEUED'",
    "half transactions": "SELECT count(*) % 2 FROM ledger",
}
_SAMPLE_SECONDS = 0.25
_MEGABYTE = 1e6
# A shorter run ends while caches and the allocator's pools still grow.
_MEMORY_CHECK_SECONDS = 60
_ALLOWED_GROWTH = 1.15


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    add = parser.add_argument
    add("--connections", type=int, default=200, help="default: %(default)s")
    add("--seconds", type=float, default=300, help="default: %(default)s")
    add("--workers", type=int, default=0, help="under mpirun (default: one process)")
    add("--seed", type=int, default=1, help="of what each client does (default: %(default)s)")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="a longer turn is a hang")
    add("--pxq", type=Path, default=PXQ, help="the program (default: %(default)s)")
    options = parser.parse_args()
    if min(options.connections, options.seconds, options.timeout) <= 0 or options.workers < 0:
        parser.error("--connections, --seconds and --timeout must be positive, --workers 0 or more")
    return options


def _hangs(clients: Sequence[Client], timeout: float) -> list[str]:
    return [
        f"{client.name} hangs in {client.activity}"
        for client in clients
        if client.is_alive() and time.monotonic() - client.activity_started > timeout
    ]


def _run_clients(server: Server, options: argparse.Namespace) -> tuple[list[str], list[int]]:
    """Returns the problems, and samples of the job's resident memory."""
    stop = threading.Event()
    clients = [
        Client(f"client{number}", server.conninfo, options.seed, stop)
        for number in range(options.connections)
    ]
    ranks = server.job.ranks()
    deadline = time.monotonic() + options.seconds
    for client in clients:
        client.start()
    samples = []
    while not (hangs := _hangs(clients, options.timeout)) and any(map(Client.is_alive, clients)):
        if time.monotonic() > deadline:
            stop.set()
        if not stop.is_set():
            with contextlib.suppress(OSError, IndexError):  # the clients report a rank's death
                samples.append(sum(map(resident_memory_bytes, ranks)))
        time.sleep(_SAMPLE_SECONDS)
    stop.set()
    outcomes = sum((client.outcomes for client in clients), Counter[str]())
    print(
        f"turns: {outcomes['right']} right, {outcomes['cancelled']} cancelled, "
        f"{outcomes['dropped']} dropped"
    )
    return hangs + [client.problem for client in clients if client.problem], samples


def _leaks(server: Server) -> Iterator[str]:
    connection = server.connect()
    deadline = time.monotonic() + server.launch.timeout_seconds
    for name, query in _LEAKS.items():
        while (count := connection.execute(query).fetchall()[0][0]) != 0:
            if time.monotonic() > deadline:
                yield f"{name} left over: {count}"
                break
            time.sleep(_SAMPLE_SECONDS)


def _memory_growth(samples: Sequence[int], seconds: float) -> Iterator[str]:
    if seconds < _MEMORY_CHECK_SECONDS:
        print(f"memory is judged only in a run of {_MEMORY_CHECK_SECONDS} s or more")
        return
    size = len(samples) // 4
    quarters = [statistics.median(samples[index * size :][:size]) for index in range(4)]
    print("resident MB, by quarter:", *(round(quarter / _MEGABYTE) for quarter in quarters))
    if (growth := quarters[3] / quarters[1]) > _ALLOWED_GROWTH:
        yield f"memory grew by {growth - 1:.0%} from the second quarter to the last"


def _soak(server: Server, options: argparse.Namespace) -> list[str]:
    with server.connect() as connection:
        for statement in SETUP:
            connection.execute(statement)
    problems, samples = _run_clients(server, options)
    if problems:
        return problems
    problems = [*_leaks(server), *_memory_growth(samples, options.seconds)]
    server.psql("--command", "SHUTDOWN")
    if (status := server.wait()) != 0:  # as it is after a sanitizer's report
        problems.append(f"the server ended with status {status}")
    return problems


def main() -> int:
    options = _parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is ended too
    with tempfile.TemporaryDirectory() as folder:
        launch = Launch(
            options.workers, _SETTINGS, Path(folder) / "db", options.pxq.resolve(), options.timeout
        )
        with Server(launch) as server:
            problems = ["the soak did not finish"]
            try:
                problems = _soak(server, options)
            finally:
                if problems:
                    print(server.output, *problems, sep="\n")
    if not problems:
        print("no wrong answer, hang or leak")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
