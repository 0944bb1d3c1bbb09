"""A client that speaks PostgreSQL's protocol a message at a time, for what drivers hide."""

import socket
import struct
from collections.abc import Sequence
from typing import NamedTuple, Self

from tests.harness.server import DATABASE, USER, Server

_VERSION_3 = 3 << 16


class Reply(NamedTuple):
    kind: str
    body: bytes

    @property
    def error_fields(self) -> dict[str, str]:
        return {field[0]: field[1:] for field in self.body.decode().split("\0") if field}


def frame(kind: str, body: bytes = b"") -> bytes:
    return kind.encode() + struct.pack("!i", len(body) + 4) + body


def strings(*values: str) -> bytes:
    return b"".join(value.encode() + b"\0" for value in values)


def query(sql: str) -> bytes:
    return frame("Q", strings(sql))


def parse(sql: str, name: str = "", oids: Sequence[int] = ()) -> bytes:
    return frame("P", strings(name, sql) + struct.pack(f"!H{len(oids)}I", len(oids), *oids))


def bind(statement: str = "", portal: str = "", values: Sequence[bytes] = ()) -> bytes:
    """All the values and results are text."""
    fields = b"".join(struct.pack("!i", len(value)) + value for value in values)
    counts = struct.pack("!HH", 0, len(values))
    return frame("B", strings(portal, statement) + counts + fields + struct.pack("!H", 0))


def describe(kind: str, name: str = "") -> bytes:
    return frame("D", kind.encode() + strings(name))


def execute(portal: str = "", limit: int = 0) -> bytes:
    return frame("E", strings(portal) + struct.pack("!i", limit))


SYNC = frame("S")


def summary(reply: Reply) -> str:
    """A message's type, and for some their point: `D:7`, `C:SELECT 1`, `E:22012`, `Z:I`."""
    match reply.kind:
        case "D":
            return f"D:{reply.body[6:].decode()}"  # of one column
        case "C" | "Z":
            return f"{reply.kind}:{reply.body.decode().rstrip(chr(0))}"
        case "E":
            return f"E:{reply.error_fields['C']}"
    return reply.kind


class Wire:
    def __init__(self, server: Server) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(server.launch.timeout_seconds)
        self._socket.connect(str(server.socket_path))
        self._input = self._socket.makefile("rb")
        parameters = strings("user", USER, "database", DATABASE, "")
        self.send(frame("", struct.pack("!i", _VERSION_3) + parameters))
        self.greeting = self.read_until("Z")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._input.close()
        self._socket.close()

    def send(self, *messages: bytes) -> None:
        self._socket.sendall(b"".join(messages))

    def read_until(self, kind: str) -> list[Reply]:
        """Stops sooner if the server closes the connection."""
        replies: list[Reply] = []
        while (not replies or replies[-1].kind != kind) and (header := self._input.read(5)):
            (length,) = struct.unpack("!i", header[1:])
            replies.append(Reply(chr(header[0]), self._input.read(length - 4)))
        return replies

    def exchange(self, *messages: bytes, until: str = "Z") -> list[str]:
        self.send(*messages)
        return [summary(reply) for reply in self.read_until(until)]
