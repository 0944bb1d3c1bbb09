"""Runs pxq on a pseudo-terminal of its own, and types at it."""

import os
import pty
import re
import select
import subprocess
import termios
import time
import tty
from pathlib import Path
from types import TracebackType
from typing import Self

from tests.harness.launch import Launch, decode
from tests.harness.paths import PXQ
from tests.harness.processes import kill_session

PROMPT = "pxq> "


class Terminal:
    """`home` holds the history, and is the working directory."""

    def __init__(self, home: Path, *arguments: str, columns: int = 80) -> None:
        self._screen, self.device = pty.openpty()
        self._unread = b""
        termios.tcsetwinsize(self.device, (24, columns))
        self.process = subprocess.Popen(
            ["setsid", "--ctty", str(PXQ.resolve()), *arguments],
            stdin=self.device,
            stdout=self.device,
            stderr=self.device,
            cwd=home,
            env={**os.environ, "HOME": str(home), "TERM": "xterm"},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        kill_session(self.process.pid)
        self.process.wait()
        os.close(self._screen)
        os.close(self.device)

    def type(self, keys: str) -> None:
        os.write(self._screen, keys.encode())

    def read_through(self, pattern: str) -> str:
        """What has been shown since the last call, up to the end of the first match."""
        while not (found := re.search(pattern.encode(), self._unread)):
            assert select.select([self._screen], [], [], Launch.timeout_seconds)[0], self._unread
            self._unread += os.read(self._screen, 65536)
        shown, self._unread = self._unread[: found.end()], self._unread[found.end() :]
        return decode(shown).replace("\r\n", "\n")

    def read_to_prompt(self, pattern: str = "") -> str:
        """What is shown before the next prompt after the pattern. The editor then has the keys."""
        shown = self.read_through(f"{pattern}(?s:.*?){PROMPT}")
        deadline = time.monotonic() + Launch.timeout_seconds
        while termios.tcgetattr(self.device)[tty.LFLAG] & termios.ICANON:
            assert time.monotonic() < deadline, shown
            time.sleep(0.001)
        return shown.removesuffix(PROMPT)

    def enter(self, line: str) -> str:
        """At a prompt that has been read: returns what is shown between the line and the next."""
        self.type(line + "\n")
        return self.read_to_prompt("\n").partition("\n")[2]

    def leave(self) -> int:
        self.type("\\q\n")
        return self.process.wait(Launch.timeout_seconds)
