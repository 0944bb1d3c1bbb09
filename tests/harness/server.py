"""Runs `pxq serve` for the length of a test, and connects clients to it."""

import contextlib
import os
import socket
import subprocess
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.rows import TupleRow

from tests.harness.launch import Job, Launch, PxqCrashError, decode

DATABASE = "pxq"
USER = "tester"
LOOPBACK = "127.0.0.1"
_POLL_SECONDS = 0.001  # short, since a benchmark times the start

Connection = psycopg.Connection[TupleRow]


class Server:
    """`with Server(Launch(workers=2).with_settings(...)) as server:` serves until the block ends.

    `arguments` go to `pxq serve`. With `tcp` it also listens on the loopback address.
    """

    def __init__(self, launch: Launch, *arguments: str | Path, tcp: bool = False) -> None:
        self.launch = replace(launch, subcommand="serve")
        self.port = _free_port()
        self._arguments = [*arguments, *(["--listen", LOOPBACK] if tcp else [])]
        self._resources = contextlib.ExitStack()
        self._output = bytearray()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as resources:
            # pytest's own directories can be too long for the path of a socket.
            self.directory = Path(resources.enter_context(tempfile.TemporaryDirectory()))
            self.socket_path = self.directory / f".s.PGSQL.{self.port}"
            address = ["--socket-dir", str(self.directory), "--port", str(self.port)]
            self.job = resources.enter_context(Job(self.launch, *address, *self._arguments))
            for stream in (self.job.process.stdout, self.job.process.stderr):
                assert stream is not None
                descriptor = os.dup(stream.fileno())
                threading.Thread(target=self._collect, args=[descriptor], daemon=True).start()
            self._wait_until_ready()
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    @property
    def output(self) -> str:
        """What the job has printed so far, on either stream."""
        return decode(self._output)

    @property
    def conninfo(self) -> str:
        """The connection string of the Unix socket."""
        return make_conninfo(host=str(self.directory), port=self.port, dbname=DATABASE, user=USER)

    def connect(self, *, autocommit: bool = True, **options: Any) -> Connection:  # noqa: ANN401
        """`options` are psycopg's or libpq's. The connection closes with the server at latest."""
        options.setdefault("connect_timeout", int(self.launch.timeout_seconds))
        connection = psycopg.connect(self.conninfo, autocommit=autocommit, **options)
        self._resources.callback(connection.close)
        return connection

    def psql_command(self, *arguments: str | Path) -> list[str]:
        options = ["--no-psqlrc", "--no-password", "--set", "ON_ERROR_STOP=1"]
        return ["psql", *options, "--dbname", self.conninfo, *map(str, arguments)]

    def psql(self, *arguments: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return self.run_client(self.psql_command(*arguments), stdin)

    def run_client(self, command: list[str], stdin: str = "") -> subprocess.CompletedProcess[str]:
        timeout = self.launch.timeout_seconds
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=timeout)

    def wait(self) -> int:
        """The exit status of a server that has been told to stop."""
        return self.job.process.wait(self.launch.timeout_seconds)

    def _collect(self, descriptor: int) -> None:
        """Keeps a pipe empty, since a full one would stall the server."""
        with open(descriptor, "rb", buffering=0) as stream:
            while chunk := stream.read(65536):
                self._output += chunk

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + self.launch.timeout_seconds
        while not self._is_listening():
            if self.job.process.poll() is not None or time.monotonic() > deadline:
                raise PxqCrashError(f"the server did not start\n{self.output}")
            time.sleep(_POLL_SECONDS)

    def _is_listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket_path)) == 0


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as placeholder:
        return int(placeholder.getsockname()[1])
