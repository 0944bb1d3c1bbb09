"""The order of messages, as PostgreSQL's protocol lays it down."""

import struct
from collections.abc import Iterator

import pytest

from tests.harness.launch import Launch
from tests.harness.server import Server
from tests.harness.wire import SYNC, Wire, bind, describe, execute, frame, parse, query, strings

THREE_ROWS = "SELECT i FROM generate_series(1, 3) AS g(i) ORDER BY i"


@pytest.fixture(scope="module")
def server() -> Iterator[Server]:
    with Server(Launch(workers=0)) as started:
        yield started


@pytest.fixture
def wire(server: Server) -> Iterator[Wire]:
    with Wire(server) as opened:
        yield opened


def test_parameters_are_reported_and_again_when_they_change(wire: Wire) -> None:
    reported = [reply.body for reply in wire.greeting if reply.kind == "S"]
    assert strings("DateStyle", "ISO, MDY") in reported
    assert strings("client_encoding", "UTF8") in reported
    assert wire.exchange(query("SET application_name = 'a'")) == ["C:SET", "S", "Z:I"]
    assert wire.exchange(query("SET application_name = 'a'")) == ["C:SET", "Z:I"]


def test_empty_statements(wire: Wire) -> None:
    assert wire.exchange(query(" ; -- nothing")) == ["I", "Z:I"]
    replies = wire.exchange(parse(""), bind(), describe("P"), execute(), SYNC)
    assert replies == ["1", "2", "n", "I", "Z:I"]


def test_statements_of_one_query_fail_together(wire: Wire) -> None:
    replies = wire.exchange(query("CREATE TABLE undone (k INT); SELECT nope; SELECT 2"))
    assert replies == ["C:CREATE TABLE", "E:42703", "Z:I"]
    assert wire.exchange(query("SELECT * FROM undone")) == ["E:42P01", "Z:I"]
    assert wire.exchange(query("SELECT 1; SELEC")) == ["E:42601", "Z:I"]


@pytest.mark.parametrize(
    "sql", ["SELECT 'é'; SELECT 'é', nope", "SELECT 'é'; DECLARE c CURSOR FOR SELECT nope"]
)
def test_positions_count_characters_of_the_whole_query(wire: Wire, sql: str) -> None:
    wire.send(query(sql))
    assert wire.read_until("Z")[-2].error_fields["P"] == str(sql.index("nope") + 1)


def test_an_error_skips_to_sync_and_undoes_the_batch(wire: Wire) -> None:
    create = parse("CREATE TABLE skipped (k INT)") + bind() + execute()
    replies = wire.exchange(
        create, parse("SELECT nope"), bind(), execute(), query("SELECT 1"), SYNC
    )
    assert replies == ["1", "2", "C:CREATE TABLE", "E:42703", "Z:I"]
    assert wire.exchange(query("SELECT * FROM skipped")) == ["E:42P01", "Z:I"]


def test_flush_sends_replies_without_sync(wire: Wire) -> None:
    replies = wire.exchange(parse("SELECT 1", "s"), describe("S", "s"), frame("H"), until="T")
    assert replies == ["1", "t", "T"]


def test_a_portal_outlives_sync_and_its_statement_but_not_its_transaction(wire: Wire) -> None:
    assert wire.exchange(query("BEGIN")) == ["C:BEGIN", "Z:T"]
    replies = wire.exchange(parse(THREE_ROWS), bind(portal="p"), execute("p", 2), SYNC)
    assert replies == ["1", "2", "D:1", "D:2", "s", "Z:T"]
    assert wire.exchange(parse(""), execute("p", 2), SYNC) == ["1", "D:3", "C:SELECT 1", "Z:T"]
    assert wire.exchange(execute("p"), SYNC) == ["C:SELECT 0", "Z:T"]
    replies = wire.exchange(parse("COMMIT"), bind(), execute(limit=1), execute("p"), SYNC)
    assert replies == ["1", "2", "C:COMMIT", "E:34000", "Z:I"]


def test_a_row_limit_does_not_limit_work(wire: Wire) -> None:
    wire.exchange(query("CREATE TABLE limited (k INT)"))
    insert = parse("INSERT INTO limited VALUES (1), (2), (3)")
    assert wire.exchange(insert, bind(), execute(limit=1), SYNC)[2] == "C:INSERT 0 3"
    assert wire.exchange(insert, bind(), execute(), execute(), SYNC)[3] == "E:55000"


def test_names_of_statements(wire: Wire) -> None:
    assert wire.exchange(parse("SELECT 1", "s"), parse("SELECT 2", "s"), SYNC)[1] == "E:42P05"
    assert wire.exchange(frame("C", b"Ss\0"), bind("s"), SYNC) == ["3", "E:26000", "Z:I"]
    wire.exchange(parse("SELECT 1", "s"), parse("SELECT 1", "t"), SYNC)
    assert wire.exchange(query("DEALLOCATE s")) == ["C:DEALLOCATE", "Z:I"]
    assert wire.exchange(bind("t"), bind("s"), SYNC) == ["2", "E:26000", "Z:I"]
    assert wire.exchange(query("DISCARD ALL")) == ["C:DISCARD ALL", "Z:I"]
    assert wire.exchange(bind("t"), SYNC) == ["E:26000", "Z:I"]
    assert wire.exchange(parse("SELECT 1; SELECT 2"), SYNC) == ["E:42601", "Z:I"]


def test_a_prepared_result_may_not_change_its_types(wire: Wire) -> None:
    wire.exchange(query("CREATE TABLE changed (k INT)"))
    wire.exchange(parse("SELECT * FROM changed", "s"), SYNC)
    wire.exchange(query("DROP TABLE changed; CREATE TABLE changed (k TEXT)"))
    assert wire.exchange(bind("s"), execute(), SYNC) == ["2", "E:0A000", "Z:I"]


def test_parameters_are_inferred_and_checked(wire: Wire) -> None:
    wire.send(parse("SELECT $1 = DATE '2020-01-01', $2", "s", [0, 21]), describe("S", "s"), SYNC)
    assert wire.read_until("Z")[1].body == struct.pack("!HII", 2, 1082, 21)
    assert wire.exchange(bind("s", values=[b"\xff", b"1"]), SYNC) == ["E:22021", "Z:I"]
    assert wire.exchange(bind("s", values=[b"2020-01-01", b"x"]), SYNC) == ["E:22P02", "Z:I"]
    assert wire.exchange(bind("s"), SYNC) == ["E:08P01", "Z:I"]
    assert wire.exchange(parse("SELECT $1", oids=[2950]), SYNC) == ["E:0A000", "Z:I"]


def test_statements_and_portals_are_bounded(wire: Wire) -> None:
    replies = wire.exchange(*(parse("SELECT 1", f"s{index}") for index in range(4097)), SYNC)
    assert replies == ["1"] * 4096 + ["E:54000", "Z:I"]
    replies = wire.exchange(*(bind("s0", f"p{index}") for index in range(257)), SYNC)
    assert replies == ["2"] * 256 + ["E:54000", "Z:I"]


@pytest.mark.parametrize(
    "message",
    [
        frame("?"),
        frame("Q", b"SELECT 1"),
        frame("S", b"x"),
        frame("D", b"X\0"),
        frame("P", strings("", "SELECT 1") + b"\xff\xff"),
        frame("B", strings("", "") + struct.pack("!HHi", 0, 1, -2)),
        frame("E", strings("")),
        b"Q" + struct.pack("!i", 3),
        b"Q" + struct.pack("!i", 2**31 - 1),
    ],
)
def test_a_malformed_message_ends_only_its_connection(
    server: Server, wire: Wire, message: bytes
) -> None:
    with Wire(server) as faulty:
        faulty.send(message)
        (reply,) = faulty.read_until("Z")
    assert (reply.error_fields["S"], reply.error_fields["C"]) == ("FATAL", "08P01")
    assert wire.exchange(query("SELECT 1")) == ["T", "D:1", "C:SELECT 1", "Z:I"]
