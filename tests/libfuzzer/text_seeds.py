"""First inputs for the SQL parser and the wire protocol."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

from tests.harness.paths import ROOT
from tests.harness.wire import SYNC, bind, describe, execute, frame, parse, query, strings
from tests.sqllogic.records import read_records

_MOST_STATEMENT_BYTES = 1000
_BINARY_VALUES = {  # by OID
    16: b"\1",
    17: b"\0\xff",
    20: struct.pack("!q", -5),
    21: struct.pack("!h", 5),
    23: struct.pack("!i", 5),
    25: "é".encode(),
    700: struct.pack("!f", 0.5),
    701: struct.pack("!d", 0.5),
    1007: struct.pack("!8i", 1, 1, 23, 2, 1, 4, 7, -1),
    1009: struct.pack("!6i", 1, 0, 25, 1, 1, 1) + b"a",
    1082: struct.pack("!i", 9000),
    1083: struct.pack("!q", 10**9),
    1114: struct.pack("!q", 10**14),
    1184: struct.pack("!q", 10**14),
    1186: struct.pack("!qii", 10**9, 2, 3),
    1700: struct.pack("!6h", 2, 0, 0, 2, 12, 3400),
}
_TEXT_VALUES = {
    0: b"7",
    16: b"true",
    17: b"\\x00ff",
    701: b"1.5e10",
    1009: b'{a,"b c",NULL}',
    1083: b"10:00:00.5",
    1184: b"2024-02-29 10:00:00.5+01",
    1186: b"1 year 2 days 03:04:05",
    1700: b"-12.34",
}


def sql() -> Iterator[bytes]:
    """The statements of the SQL tests."""
    for path in sorted((ROOT / "tests" / "sql").rglob("*.test")):
        for record in read_records(path, set()):
            if len(record.sql) <= _MOST_STATEMENT_BYTES:
                yield record.sql.encode()


def wire() -> Iterator[bytes]:
    start = _startup("user", "u")
    for conversation in [*_statement_conversations(), *_value_conversations()]:
        yield start + conversation
    yield _request(1234, 5679) + _request(1234, 5680) + start + frame("F") + frame("X")
    yield _request(1234, 5678, struct.pack("!ii", 1, 2))
    yield _startup("user", "u", "database", "d", "options", "-c a=b\\ c --d-e=f", "_pq_.x", "1")
    for mechanism, binding in [
        ("SCRAM-SHA-256", "n"),
        ("SCRAM-SHA-256-PLUS", "p=tls-server-end-point"),
    ]:
        first = f"{binding},,n=,r=abcdefgh".encode()
        offer = frame("p", strings(mechanism) + struct.pack("!i", len(first)) + first)
        yield _startup("user", "tcp") + offer + frame("p", b"c=biws,r=abcdefgh,p=AAAA")


def _request(major: int, minor: int, body: bytes = b"") -> bytes:
    return frame("", struct.pack("!HH", major, minor) + body)


def _startup(*parameters: str) -> bytes:
    return _request(3, 0, strings(*parameters, ""))


def _statement_conversations() -> Iterator[bytes]:
    known = Path(__file__).with_name("wire_statements.h").read_text()
    statements = re.findall(r'^ *"(.*)",$', known, re.MULTILINE)
    rows = frame("d", b'1\t\\N\n2,"a\\x41') + frame("d", b'"\n\\.\n')
    yield b"".join(map(query, statements))
    yield query(";".join(statements[:3]))
    for statement in statements:
        values = [b"1"] * statement.count("$")
        yield query(statement) + rows + frame("c")
        yield b"".join(
            [
                query("BEGIN"),
                parse(statement, "s") + describe("S", "s"),
                bind("s", "p", values) + describe("P", "p") + execute("p", 2) + frame("H"),
                rows + frame("f", strings("no")) + execute("p"),
                frame("C", b"P" + strings("p")) + frame("C", b"S" + strings("s")) + SYNC,
            ]
        )


def _value_conversations() -> Iterator[bytes]:
    for value_format, values in enumerate([_TEXT_VALUES, _BINARY_VALUES]):
        for oid, value in values.items():
            fields = struct.pack("!3Hi", 1, value_format, 1, len(value)) + value
            binding = frame("B", strings("", "") + fields + struct.pack("!2H", 1, 1))
            yield parse("SELECT $1", oids=[oid]) + binding + execute() + SYNC
