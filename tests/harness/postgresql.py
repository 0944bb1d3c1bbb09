"""A PostgreSQL server of our own, on a Unix socket in a private folder."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from psycopg.conninfo import make_conninfo

_ACCOUNT = "postgres"  # Debian's package makes it
_PGBENCH_TIMEOUT_SECONDS = 600
_PORT = 5432  # it only names the socket
_SETTINGS = {
    "listen_addresses": "''",
    "port": _PORT,
    "shared_buffers": "2GB",  # holds the largest table
    "work_mem": "256MB",
    "jit": "off",  # compiling costs more than these statements take
    "autovacuum": "off",
    "max_wal_size": "8GB",  # so that no checkpoint falls into a measurement
    "maintenance_work_mem": "1GB",
    "wal_level": "minimal",
    "max_wal_senders": 0,
}


def program(name: str) -> Path:
    """Of the newest version that Debian's packages have installed."""
    found = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    newest = max(found, key=lambda path: float(path.parts[-3]), default=None)
    if newest is None:
        raise SystemExit(f"{name} is missing: install Debian's postgresql package")
    return newest


def version() -> str:
    return subprocess.check_output([program("postgres"), "--version"], text=True).split()[2]


def pgbench(conninfo: str, script: str, options: list[str]) -> float:
    """Runs of the script a second. Its own latency figure has too few digits."""
    output = subprocess.check_output(
        [program("pgbench"), "--no-vacuum", "--file=-", *options, conninfo],
        input=script,
        text=True,
        timeout=_PGBENCH_TIMEOUT_SECONDS,
    )
    (per_second,) = re.findall(r"^tps = ([\d.]+)", output, re.MULTILINE)
    return float(per_second)


@contextlib.contextmanager
def serve(*, is_durable: bool = False) -> Iterator[str]:
    """Gives the connection string. Where no write is timed, syncs only lengthen the set-up."""
    with tempfile.TemporaryDirectory() as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, _ACCOUNT)
        initial = ["--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        _run(folder, "initdb", "--username", _ACCOUNT, *initial)
        settings = {**_SETTINGS, "fsync": is_durable, "unix_socket_directories": f"'{folder}'"}
        with Path(folder, "data", "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = {value}\n" for name, value in settings.items())
        _run(folder, "pg_ctl", "start", "--log", "log")
        try:
            yield make_conninfo(host=folder, port=_PORT, dbname="postgres", user=_ACCOUNT)
        finally:
            _run(folder, "pg_ctl", "stop", "--mode", "immediate")


def _run(folder: str, name: str, *arguments: str) -> None:
    account = _ACCOUNT if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    subprocess.run(
        [program(name), *arguments, "--pgdata", "data"],
        cwd=folder,
        user=account,
        group=account,
        extra_groups=[] if account else None,
        stdout=subprocess.DEVNULL,
        check=True,
    )
