"""The prompt of --workers, whose input mpirun relays from a terminal."""

import os
import pty
import select
import subprocess

from tests.harness.launch import Launch
from tests.harness.paths import PXQ
from tests.harness.processes import kill_session


def _read_until(terminal: int, expected: bytes) -> None:
    shown = b""
    while expected not in shown:
        assert select.select([terminal], [], [], Launch.timeout_seconds)[0], shown
        shown += os.read(terminal, 1)


def test_ctrl_c_returns_to_the_prompt() -> None:
    terminal, device = pty.openpty()
    command = ["setsid", "--ctty", str(PXQ), "--workers", "2"]
    with subprocess.Popen(command, stdin=device, stdout=device, stderr=device) as job:
        try:
            _read_until(terminal, b"pxq> ")
            os.write(terminal, b"SELECT 6 * 7; SELECT pg_sleep(600);\n")
            _read_until(terminal, b"42\r\n\r\nSELECT 1")
            os.write(terminal, b"\x03")
            _read_until(terminal, b"pxq> ")
            os.write(terminal, b"SELECT 7 * 11;\n\x04")
            _read_until(terminal, b"77")
            assert job.wait(Launch.timeout_seconds) == 0
        finally:
            kill_session(job.pid)
            os.close(terminal)
            os.close(device)
