"""deploy/connect.sh --via, through an ssh server on another host."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.end_to_end.support import eventually
from tests.harness.hosts import Hosts
from tests.harness.launch import Job, Launch
from tests.harness.paths import ROOT

_SERVER, _LOGIN, _LAPTOP = range(3)


@pytest.fixture
def ssh_folder(hosts: Hosts, tmp_path: Path) -> Iterator[Path]:
    """Starts an ssh server on the login host. The folder has an `ssh` that knows the key to it."""
    if shutil.which("dropbear") is None:
        pytest.skip("dropbear-bin is not installed")
    home, key, host_key = (tmp_path / name for name in ("home", "key", "host-key"))
    (home / ".ssh").mkdir(0o700, parents=True)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    subprocess.run(
        ["dropbearkey", "-t", "ed25519", "-f", host_key], check=True, capture_output=True
    )
    shutil.copy(f"{key}.pub", home / ".ssh" / "authorized_keys")
    options = [f"UserKnownHostsFile={tmp_path}/known", "StrictHostKeyChecking=accept-new"]
    options += ["IdentityAgent=none", "BatchMode=yes", "ConnectionAttempts=30"]
    words = [str(shutil.which("ssh")), "-F", "none", "-i", str(key), *(f"-o{o}" for o in options)]
    (tmp_path / "ssh").write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    (tmp_path / "ssh").chmod(0o700)
    serve = 'mount --bind "$0" ~root && exec dropbear -F -E -s -r "$1" -p "$2:22" -P "$0/pid"'
    command = hosts.command(_LOGIN, "sh", "-c", serve, home, host_key, hosts.addresses[_LOGIN])
    with subprocess.Popen(command) as server:
        yield tmp_path
        server.kill()


def test_through_a_login_node(hosts: Hosts, ssh_folder: Path, tmp_path: Path) -> None:
    database = tmp_path / "Jo's $db"
    login = f"root@{hosts.names[_LOGIN]}"
    connect = [str(ROOT / "deploy" / "connect.sh"), "--via", login, str(database)]

    def ask(query: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            hosts.command(_LAPTOP, *connect, "-XAt", "-c", query),
            env={**os.environ, "PATH": f"{ssh_folder}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
            timeout=Launch.timeout_seconds,
        )

    assert "is its job running?" in ask("SELECT 1").stderr
    with Job(Launch(database=database, subcommand="serve", hosts=hosts), "--listen", "0.0.0.0"):
        eventually((database / "connection.conf").exists, expected=True)
        asked = ask("SELECT host_name FROM v$px_node")
    assert asked.stdout == f"{hosts.names[_SERVER]}\n", asked.stderr
    eventually(lambda: hosts.processes(_LAPTOP), [])
