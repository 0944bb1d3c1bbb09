"""Starting, reaching and stopping `pxq serve`, and who is kept out."""

import configparser
import contextlib
import os
import shlex
import shutil
import signal
import socket
import ssl
import stat
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from tests.end_to_end.support import eventually, only_error
from tests.harness.launch import Job, Launch
from tests.harness.server import DATABASE, LOOPBACK, USER, Connection, Server
from tests.harness.wire import Reply, Wire, frame, query, strings, summary

TLS_REQUEST = frame("", struct.pack("!HH", 1234, 5679))
GSS_REQUEST = frame("", struct.pack("!HH", 1234, 5680))
ENDLESS = "SELECT sum(i % 7) FROM generate_series(1, 1000000000000000) AS g(i)"
SERVE = Launch(subcommand="serve")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another account")


@pytest.fixture(scope="module")
def tcp_server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with Server(Launch().on(tmp_path_factory.mktemp("db")), tcp=True) as started:
        eventually(file_of(started, "conf").exists, expected=True)
        yield started


@pytest.fixture
def short_path() -> Iterator[Path]:
    """pytest's own directories can be too long for the path of a socket."""
    with tempfile.TemporaryDirectory() as directory:
        yield Path(directory)


def file_of(server: Server, extension: str) -> Path:
    assert server.launch.database is not None
    return server.launch.database / f"connection.{extension}"


def mode_of(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def secret_of(server: Server) -> str:
    return file_of(server, "pgpass").read_text().strip().split(":")[-1]


def startup(*parameters: str, major: int = 3, minor: int = 0) -> bytes:
    return frame("", struct.pack("!HH", major, minor) + strings("user", USER, *parameters, ""))


def dial(server: Server, *, tcp: bool = False) -> socket.socket:
    client = socket.socket(socket.AF_INET if tcp else socket.AF_UNIX)
    client.settimeout(server.launch.timeout_seconds)
    client.connect((LOOPBACK, server.port) if tcp else str(server.socket_path))
    return client


def read_reply(client: socket.socket) -> Reply:
    with client.makefile("rb", buffering=0) as stream:
        kind, length = struct.unpack("!ci", stream.read(5))
        return Reply(kind.decode(), stream.read(length - 4))


def assert_refused(client: socket.socket, sqlstate: str) -> None:
    assert summary(read_reply(client)) == f"E:{sqlstate}"
    assert client.recv(1) == b""


def answers(connection: Connection) -> bool:
    return connection.execute("SELECT 6 * 7").fetchall() == [(42,)]


def cpu_ticks(server: Server) -> int:
    stats = (Path(f"/proc/{pid}/stat").read_text().split() for pid in server.job.ranks())
    return sum(int(fields[13]) + int(fields[14]) for fields in stats)


def start_endless_statement(server: Server, wire: Wire) -> None:
    before = cpu_ticks(server)
    wire.send(query(ENDLESS))
    eventually(lambda: cpu_ticks(server) > before + 10, expected=True)


def client_thread_count(server: Server) -> int:
    count = 0
    for pid in server.job.ranks():
        for name in Path(f"/proc/{pid}/task").glob("*/comm"):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                count += name.read_text() == "pxq_client\n"
    return count


@pytest.mark.parametrize("options", [[], ["--workers", "2"], ["--listen", LOOPBACK]], ids=str)
def test_the_printed_commands_connect(short_path: Path, options: list[str]) -> None:
    database = short_path / "Jo's db"
    with Job(SERVE.on(database), *options) as job:
        assert job.process.stderr is not None
        printed = [job.process.stderr.readline().decode() for _ in range(3)]
        if "--listen" in options:
            printed += [job.process.stderr.readline().decode() for _ in range(2)]
        services = configparser.ConfigParser()
        services.read(database / "connection.conf")
        directory = Path(services["pxq"]["host"])
        assert mode_of(directory) == 0o700
        assert services.has_section("pxq-tcp") == ("--listen" in options)
        commands = [line.strip() for line in printed if line.startswith(" ")]
        assert len(commands) == len(services.sections()) + 1
        for command, sql in [
            *((each, "SELECT 6 * 7") for each in commands),
            (commands[0], "SHUTDOWN"),
        ]:
            words = ["env", *shlex.split(command), "-XwAtc", sql]
            output = subprocess.check_output(words, text=True, timeout=60)
            assert output == ("SHUTDOWN\n" if sql == "SHUTDOWN" else "42\n")
        assert job.finish().returncode == 0
    assert not directory.exists()
    assert not list(database.glob("connection.*"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["serve", "-c", "SELECT 1"],
        ["--port", "1"],
        ["serve", "--port", "65536"],
        ["serve", "serve"],
    ],
    ids=str,
)
def test_wrong_calls(arguments: list[str]) -> None:
    assert Launch().run(*arguments).returncode == 2


def test_a_socket_directory_that_is_not_private_is_refused(short_path: Path) -> None:
    (short_path / "link").symlink_to(short_path)
    for name in ("link", "link/", "link/."):
        assert "symbolic link" in only_error(SERVE.run("--socket-dir", f"{short_path}/{name}"))
    short_path.chmod(0o750)
    assert "open to other accounts" in only_error(SERVE.run("--socket-dir", short_path))


@needs_root
def test_another_accounts_socket_directory_is_refused(short_path: Path) -> None:
    shutil.chown(short_path, "nobody")
    assert "another account" in only_error(SERVE.run("--socket-dir", short_path))


def test_a_long_socket_path_is_refused(short_path: Path) -> None:
    assert "107 bytes" in only_error(SERVE.run("--socket-dir", short_path / ("d" * 100)))


def test_a_socket_is_taken_over_only_once_its_server_is_dead(tmp_path: Path) -> None:
    with Server(Launch().on(tmp_path / "first")) as first:
        address = ["--socket-dir", str(first.directory), "--port", str(first.port)]
        assert "could not listen" in only_error(SERVE.run(*address))
        assert answers(first.connect())
        first.job.process.kill()
        first.wait()
        with Job(SERVE.on(tmp_path / "second"), *address):
            eventually((tmp_path / "second" / "connection.conf").exists, expected=True)
            assert answers(first.connect())


@needs_root
def test_another_account_is_kept_out_by_the_directory_and_by_the_peer_check() -> None:
    with Server(Launch()) as server:

        def refusal() -> str:
            command = server.psql_command("-c", "SELECT 1")
            ended = subprocess.run(command, user="nobody", cwd="/", capture_output=True, text=True)
            assert ended.returncode == 2
            return ended.stderr

        assert "Permission denied" in refusal()
        server.directory.chmod(0o755)
        server.socket_path.chmod(0o777)
        assert "only the account that started the server" in refusal()


def test_the_files_are_private_and_the_secret_is_not_printed(tcp_server: Server) -> None:
    for extension in ("conf", "pgpass", "crt", "key"):
        assert mode_of(file_of(tcp_server, extension)) == 0o600
    eventually(lambda: "pxq-tcp" in tcp_server.output, expected=True)
    assert len(secret_of(tcp_server)) == 32
    assert secret_of(tcp_server) not in tcp_server.output


@pytest.mark.parametrize("binding", ["require", "disable"])
def test_tcp_takes_the_secret_over_verified_tls(tcp_server: Server, binding: str) -> None:
    connection = tcp_server.connect(
        host=LOOPBACK,
        passfile=str(file_of(tcp_server, "pgpass")),
        sslmode="verify-full",
        sslrootcert=str(file_of(tcp_server, "crt")),
        channel_binding=binding,
    )
    assert connection.pgconn.ssl_in_use
    assert connection.pgconn.used_password
    text = "x" * 3_000_000
    assert connection.execute("SELECT %s || 'y'", [text]).fetchall() == [(text + "y",)]
    rows = connection.execute("SELECT i FROM generate_series(1, 500000) AS g(i)").fetchall()
    assert sum(row[0] for row in rows) == 500000 * 500001 // 2


def test_a_statement_is_cancelled_over_tls(tcp_server: Server) -> None:
    connection = tcp_server.connect(host=LOOPBACK, password=secret_of(tcp_server))
    before = cpu_ticks(tcp_server)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(connection.execute, ENDLESS)
        eventually(lambda: cpu_ticks(tcp_server) > before + 10, expected=True)
        connection.cancel_safe()
        assert isinstance(running.exception(), psycopg.errors.QueryCanceled)


def test_tcp_refuses_a_wrong_password_and_plain_text(tcp_server: Server) -> None:
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        tcp_server.connect(host=LOOPBACK, sslmode="require", password="a" * 32)
    with pytest.raises(psycopg.OperationalError, match="must use TLS"):
        tcp_server.connect(host=LOOPBACK, sslmode="disable", password=secret_of(tcp_server))


def test_bytes_before_the_tls_handshake_are_refused(tcp_server: Server) -> None:
    with dial(tcp_server, tcp=True) as client:
        client.sendall(TLS_REQUEST + startup())
        assert client.recv(100) == b"S"
        assert client.recv(100) == b""


def sasl_start(mechanism: str, first: bytes) -> bytes:
    return frame("p", strings(mechanism) + struct.pack("!i", len(first)) + first)


@pytest.mark.parametrize(
    "answer",
    [
        query("SELECT 1"),
        frame("p", strings("a password in the clear")),
        sasl_start("SCRAM-SHA-256", b"y,,n=,r=abc"),
        sasl_start("SCRAM-SHA-256", b"n,,n="),
        sasl_start("SCRAM-SHA-256-PLUS", b"n,,n=,r=abc"),
    ],
    ids=["query", "cleartext", "downgrade", "no_nonce", "unbound"],
)
def test_nothing_but_scram_logs_in(tcp_server: Server, answer: bytes) -> None:
    context = ssl.create_default_context(cafile=file_of(tcp_server, "crt"))
    with dial(tcp_server, tcp=True) as plain:
        plain.sendall(TLS_REQUEST)
        assert plain.recv(1) == b"S"
        with context.wrap_socket(plain, server_hostname=LOOPBACK) as client:
            client.sendall(startup())
            offer = struct.pack("!i", 10) + strings("SCRAM-SHA-256-PLUS", "SCRAM-SHA-256", "")
            assert read_reply(client) == Reply("R", offer)
            client.sendall(answer)
            assert_refused(client, "08P01")


@pytest.mark.parametrize(
    ("packet", "sqlstate"),
    [
        (struct.pack("!i", 10001), "08P01"),
        (struct.pack("!i", -1), "08P01"),
        (startup()[:9], "08P01"),
        (frame("", struct.pack("!HH", 3, 0) + b"user\0unended"), "08P01"),
        (frame("", struct.pack("!HH", 3, 0) + b"\0"), "28000"),
        (frame("", struct.pack("!HH", 3, 0) + b"user\0\xff\0\0"), "22021"),
        (startup(major=2), "0A000"),
        (startup("options", "-B 100"), "42601"),
        (startup("no_such_parameter", "1"), "42704"),
    ],
    ids=[
        "oversized",
        "negative",
        "stalled",
        "unended",
        "nameless",
        "not_utf8",
        "old",
        "option",
        "name",
    ],
)
def test_a_bad_start_ends_only_its_connection(
    tcp_server: Server, packet: bytes, sqlstate: str
) -> None:
    with dial(tcp_server) as client:
        client.sendall(packet)
        assert answers(tcp_server.connect())
        assert_refused(client, sqlstate)


def test_encryption_is_declined_locally_and_the_version_negotiated(tcp_server: Server) -> None:
    with dial(tcp_server) as client:
        for request in (GSS_REQUEST, TLS_REQUEST):
            client.sendall(request)
            assert client.recv(1) == b"N"
        client.sendall(startup("_pq_.novel", "on", minor=2))
        assert read_reply(client) == Reply(
            "v", struct.pack("!HHi", 3, 0, 1) + strings("_pq_.novel")
        )
        assert read_reply(client) == Reply("R", bytes(4))


def test_start_up_parameters_are_set_and_the_database_is_a_service(tcp_server: Server) -> None:
    connection = tcp_server.connect(options=r"-c default_dop=3 --application-name=two\ words")
    assert connection.execute("SHOW default_dop").fetchall() == [("3",)]
    assert connection.info.parameter_status("application_name") == "two words"
    with pytest.raises(psycopg.OperationalError, match=f"{DATABASE}_missing"):
        tcp_server.connect(dbname=f"{DATABASE}_missing")


def test_silent_strangers_on_tcp_do_not_keep_the_owner_out(tcp_server: Server) -> None:
    with contextlib.ExitStack() as stack:
        strangers = [stack.enter_context(dial(tcp_server, tcp=True)) for _ in range(200)]
        assert answers(tcp_server.connect())
        strangers[0].setblocking(False)
        with pytest.raises(BlockingIOError):  # it has not been timed out to make room
            strangers[0].recv(1)


def test_a_thousand_sessions_are_served_and_no_more() -> None:
    with Server(Launch()) as server, contextlib.ExitStack() as stack:
        wires = [stack.enter_context(Wire(server)) for _ in range(1001)]
        assert [summary(reply) for reply in wires.pop().greeting] == ["E:53300"]
        assert all("D:1" in wire.exchange(query("SELECT 1")) for wire in wires)


def test_only_the_right_key_cancels(server: Server) -> None:
    def cancel(key: bytes) -> None:
        with dial(server) as client:
            client.sendall(frame("", struct.pack("!HH", 1234, 5678) + key))
            assert client.recv(1) == b""

    with Wire(server) as wire:
        (key,) = (reply.body for reply in wire.greeting if reply.kind == "K")
        start_endless_statement(server, wire)
        cancel(key[:-1] + bytes([key[-1] ^ 1]))
        before = cpu_ticks(server)
        eventually(lambda: cpu_ticks(server) > before + 20, expected=True)
        cancel(key)
        assert wire.exchange()[-2:] == ["E:57014", "Z:I"]
        assert "D:1" in wire.exchange(query("SELECT 1"))


def test_hanging_up_ends_the_statement(server: Server) -> None:
    with Wire(server) as wire:
        start_endless_statement(server, wire)
        wire.send(query(ENDLESS))
        assert client_thread_count(server) == 1
    eventually(lambda: client_thread_count(server), 0)


@pytest.mark.parametrize("is_busy", [False, True], ids=["idle", "busy"])
def test_killing_a_session_ends_its_connection(server: Server, *, is_busy: bool) -> None:
    with Wire(server) as victim:
        killer = server.connect()
        ((sid, serial),) = killer.execute(
            "SELECT sid, serial# FROM v$session ORDER BY serial# LIMIT 1"
        ).fetchall()
        if is_busy:
            start_endless_statement(server, victim)
        killer.execute(f"ALTER SYSTEM KILL SESSION '{sid},{serial}'")
        assert summary(victim.read_until("Z")[-1]) == "E:57P01"
        assert answers(killer)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, None], ids=str)
def test_stopping_tells_every_client(launch: Launch, tmp_path: Path, stop: int | None) -> None:
    with (
        Server(launch.on(tmp_path)) as server,
        Wire(server) as idle,
        Wire(server) as busy,
        Wire(server) as deaf,
    ):
        assert idle.exchange(query("CREATE TABLE t (k INT)"))[-1] == "Z:I"
        assert idle.exchange(query("BEGIN; INSERT INTO t VALUES (1)"))[-1] == "Z:T"
        deaf.exchange(query("SELECT i FROM generate_series(1, 500000) AS g(i)"), until="D")
        start_endless_statement(server, busy)
        if stop is None:
            assert server.psql("-c", "SHUTDOWN").returncode == 0
        else:
            for pid in server.job.ranks():  # as Slurm does
                os.kill(pid, stop)
        assert server.wait() == 0
        assert [summary(reply) for reply in idle.read_until("Z")] == ["E:57P01"]
        assert summary(busy.read_until("Z")[-1]) == "E:57P01"
        assert not server.socket_path.exists()
        assert not file_of(server, "conf").exists()
    counted = Launch().on(tmp_path).run("--format", "csv", "-c", "SELECT count(*) AS n FROM t")
    assert counted.stdout == "n\n0\n"


def shown(connection: Connection, name: str) -> object:
    return connection.execute(f"SHOW {name}").fetchall()[0][0]


def test_a_parameter_comes_from_the_most_particular_setting() -> None:
    with (
        Server(Launch()) as own,
        own.connect() as administrator,
        own.connect(options="-c default_dop=2") as started,
        own.connect() as explicit,
        own.connect() as local,
    ):
        explicit.execute("SET default_dop = 0")
        started.execute("SET default_dop = 3")
        with local.transaction():
            local.execute("SET LOCAL default_dop = 4")
            administrator.execute("ALTER SYSTEM SET default_dop = 5")
            assert shown(local, "default_dop") == "4"
        assert shown(local, "default_dop") == "5"
        assert shown(explicit, "default_dop") == "0"
        assert shown(started, "default_dop") == "3"
        explicit.execute("RESET default_dop")
        started.execute("DISCARD ALL")
        assert shown(explicit, "default_dop") == "5"
        assert shown(started, "default_dop") == "2"


def test_a_client_that_needs_a_writable_server_connects() -> None:
    with Server(Launch()) as own, own.connect(target_session_attrs="read-write") as connection:
        assert shown(connection, "transaction_read_only") == "off"
        connection.execute("BEGIN READ ONLY")
        assert shown(connection, "transaction_read_only") == "on"
