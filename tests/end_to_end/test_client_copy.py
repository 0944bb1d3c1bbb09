"""COPY FROM STDIN and COPY TO STDOUT."""

from collections.abc import Iterator
from pathlib import Path

import psycopg
import pytest

from tests.end_to_end.support import eventually, only_error
from tests.harness.launch import Launch
from tests.harness.server import Connection, Server
from tests.harness.wire import SYNC, Wire, bind, execute, frame, parse, query

AWKWARD = ["", " ", None, "\\N", "\\.", 'a"b', '"', "a,b|c", "\t\n\r\\", "\b\f\v", "\ufeffé", "x\\"]


@pytest.fixture(scope="module")
def server(launch: Launch, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    parallel = launch.with_settings(parallel_min_time_threshold=0)
    with Server(parallel.on(tmp_path_factory.mktemp("db"))) as started:
        yield started


@pytest.fixture
def connection(server: Server) -> Iterator[Connection]:
    with server.connect() as opened:
        opened.execute("CREATE OR REPLACE TABLE t (k INT, s TEXT)")
        yield opened


def send(connection: Connection, sql: str, *pieces: bytes) -> None:
    with connection.cursor().copy(sql) as copy:
        for piece in pieces:
            copy.write(piece)


def fetch(connection: Connection, sql: str) -> list[bytes]:
    with connection.cursor().copy(sql) as copy:
        return [bytes(row) for row in copy]


def contents(connection: Connection) -> list[tuple[object, ...]]:
    return connection.execute("SELECT k, s FROM t ORDER BY k, s").fetchall()


def files_of(server: Server) -> set[Path]:
    assert server.launch.database is not None
    return set(server.launch.database.iterdir())


def test_the_drivers_own_text_format_agrees_both_ways(connection: Connection) -> None:
    with connection.cursor().copy("COPY t FROM STDIN") as copy:
        for row in enumerate(AWKWARD):
            copy.write_row(row)
    assert contents(connection) == list(enumerate(AWKWARD))
    with connection.cursor().copy("COPY (SELECT k, s, k = 1 FROM t ORDER BY k) TO STDOUT") as copy:
        copy.set_types(["int4", "text", "bool"])
        assert list(copy.rows()) == [(k, s, k == 1) for k, s in enumerate(AWKWARD)]


@pytest.mark.parametrize("columns", ["k, s", "s"])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "csv header",
        "WITH delimiter as '|' null 'NA'",
        "(FORMAT text, HEADER)",
        "csv escape '\\'",
    ],
)
def test_what_goes_out_comes_back(connection: Connection, options: str, columns: str) -> None:
    connection.cursor().executemany("INSERT INTO t VALUES (%s, %s)", list(enumerate(AWKWARD)))
    everything = f"SELECT {columns} FROM t ORDER BY s"
    expected = connection.execute(everything).fetchall()
    data = b"".join(fetch(connection, f"COPY t ({columns}) TO STDOUT {options}"))
    connection.execute("CREATE OR REPLACE TABLE t (k INT, s TEXT)")
    send(connection, f"COPY t ({columns}) FROM STDIN {options}", *(bytes([byte]) for byte in data))
    assert connection.execute(everything).fetchall() == expected


def test_escapes_and_line_ends(connection: Connection) -> None:
    send(connection, "COPY t FROM STDIN", b"1\t\\101\\x42\\q\\xz\r\n2\ta\\\nb\\\tc\n3\t\\\\N")
    send(connection, "COPY t FROM STDIN")
    assert contents(connection) == [(1, "ABqxz"), (2, "a\nb\tc"), (3, "\\N")]
    assert fetch(connection, "COPY (SELECT * FROM t ORDER BY k) TO STDOUT csv header") == [
        b"k,s\n",
        b"1,ABqxz\n",
        b'2,"a\nb\tc"\n',
        b"3,\\N\n",
    ]


@pytest.mark.parametrize(
    ("options", "data", "sqlstate", "line"),
    [
        ("", b"1\ta\\nb\\rc\n2\t\\n\nthree\tc\n", "22P02", 3),
        ("csv header", b'k,s\n1,"a\nb"\nthree,c\n', "22P02", 4),
        ("", b"1\ta\n2\n", "22P04", 2),
        ("", b"1\ta\n\n", "22P04", 2),
        ("", b"1\ta\t\n", "22P04", 1),
        ("", b"1\ta\rb\n", "22P04", 1),
        ("", b"1\ta\n\\.\n2\tb\n", "22P04", 3),
        ("", b"1\t\\377\n", "22021", 1),
        ("", b"1\ta\\000\n", "22021", 1),
    ],
)
def test_bad_data_names_its_line_and_leaves_nothing(
    server: Server, connection: Connection, options: str, data: bytes, sqlstate: str, line: int
) -> None:
    before = files_of(server)
    with pytest.raises(psycopg.Error, match=rf"^STDIN, line {line}\b") as caught:
        send(connection, f"COPY t FROM STDIN {options}", data)
    assert caught.value.sqlstate == sqlstate
    assert contents(connection) == []
    assert files_of(server) <= before


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("COPY t FROM STDIN (FORMAT binary)", 'format "binary" is not supported'),
        ("COPY t TO STDOUT WITH BINARY", 'format "binary" is not supported'),
        ("COPY t TO STDOUT (QUOTE '*')", "needs the CSV format"),
        ("COPY t TO STDOUT (DELIMITER 'n')", "delimiter cannot be"),
        ("COPY t FROM PROGRAM 'true'", "PROGRAM"),
        ("COPY t FROM data", "single quotes"),
        ("EXPLAIN COPY t FROM STDIN", "not supported"),
        ("COPY missing FROM STDIN", "does not exist"),
    ],
)
def test_refusals_come_before_any_data(connection: Connection, sql: str, message: str) -> None:
    with pytest.raises(psycopg.Error, match=message):
        connection.execute(sql)


def test_the_shell_has_no_client() -> None:
    assert "pxq serve" in only_error(Launch().run("-c", "COPY (SELECT 1) TO STDOUT"))


def test_psql(server: Server, connection: Connection, tmp_path: Path) -> None:
    lines = "k,s\n" + "".join(f"{k},row {k}\n" for k in range(300_000))
    (tmp_path / "in.csv").write_text(lines)
    script = (
        f"\\copy t FROM '{tmp_path}/in.csv' csv header\n"
        f"\\copy (SELECT * FROM t ORDER BY k) TO '{tmp_path}/out.csv' WITH (FORMAT csv, HEADER)\n"
        "COPY t FROM STDIN;\n-1\ta\n\\.\n"
        "COPY t FROM STDIN csv;\n-2,b\n\\.\n"
        "COPY t FROM STDIN csv;\n\\.\n"
    )
    assert server.psql(stdin=script).stdout == "COPY 300000\n" * 2 + "COPY 1\n" * 2 + "COPY 0\n"
    assert (tmp_path / "out.csv").read_text() == lines
    assert contents(connection)[:2] == [(-2, "b"), (-1, "a")]


def test_the_extended_protocol_and_giving_up(server: Server, connection: Connection) -> None:
    with Wire(server) as wire:
        start = [parse("COPY t FROM STDIN"), bind(), execute(), SYNC]
        assert wire.exchange(*start, until="G") == ["1", "2", "G"]
        assert wire.exchange(frame("d", b"1\ta\n"), frame("c"), SYNC) == ["C:COPY 1", "Z:I"]
        assert wire.exchange(query("COPY t FROM STDIN"), until="G") == ["G"]
        assert wire.exchange(frame("d", b"2\tb\n"), frame("f", b"no\0")) == ["E:57014", "Z:I"]
    assert contents(connection) == [(1, "a")]


def test_a_client_that_stops_reading_does_not_hold_up_its_statement(
    server: Server, connection: Connection
) -> None:
    rows = "SELECT i FROM generate_series(1, 500000) AS g(i)"
    with Wire(server) as wire:
        wire.exchange(query(f"COPY ({rows}) TO STDOUT; INSERT INTO t VALUES (1, 'a')"), until="H")
        eventually(lambda: contents(connection), [(1, "a")])
        replies = wire.exchange()
    assert replies == ["d"] * 500000 + ["c", "C:COPY 500000", "C:INSERT 0 1", "Z:I"]


def test_a_crash_leaves_no_upload_behind(tmp_path: Path) -> None:
    launch = Launch().on(tmp_path)
    assert launch.run("-c", "CREATE TABLE t (k INT)").returncode == 0
    with Server(launch) as server, Wire(server) as wire:
        before = files_of(server)
        wire.exchange(query("COPY t FROM STDIN"), until="G")
        (upload,) = (path for path in files_of(server) - before if path.stem != "connection")
        server.job.process.kill()
        server.wait()
    assert upload.exists()
    assert launch.run("-c", "SELECT 1").returncode == 0
    assert not upload.exists()
