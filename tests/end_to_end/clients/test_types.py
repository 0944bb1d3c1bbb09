"""Times, zones, floats and bytes through psycopg, in both of the protocol's formats."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from psycopg.types.numeric import Float4

from tests.harness.server import Server

VALUES = (
    timedelta(days=-3, seconds=7, microseconds=9),
    time(23, 59, 58, 250000),
    datetime(2024, 7, 1, 12, 30, tzinfo=ZoneInfo("Asia/Kolkata")),
    b"\x00\xff\\x'",
    Float4(1.5),
)


@pytest.mark.parametrize("binary", [False, True], ids=["text", "binary"])
def test_values_come_back_as_they_were_sent(server: Server, binary: bool) -> None:
    connection = server.connect()
    connection.execute("SET TIME ZONE 'America/St_Johns'")
    connection.execute("CREATE TABLE sent (i INTERVAL, t TIME, z TIMESTAMPTZ, b BYTEA, r REAL)")
    placeholders = ", ".join(["%b" if binary else "%t"] * len(VALUES))
    connection.execute(f"INSERT INTO sent VALUES ({placeholders})", VALUES)
    cursor = connection.execute("SELECT * FROM sent", binary=binary)
    assert cursor.fetchall() == [VALUES]
    names = [column.type_display for column in cursor.description or []]
    assert names == ["interval", "time", "timestamptz", "bytea", "float4"]


def test_a_parameter_without_an_offset_is_in_the_sessions_zone(server: Server) -> None:
    connection = server.connect(options="-c TimeZone=asia/tokyo")
    assert connection.info.parameter_status("TimeZone") == "Asia/Tokyo"
    row = connection.execute("SELECT %s::timestamptz", ["2024-01-01 09:00"]).fetchone()
    assert row == (datetime(2024, 1, 1, tzinfo=UTC),)
