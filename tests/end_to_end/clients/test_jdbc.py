"""pgjdbc, which connects only by TCP, and so with TLS and a password."""

from pathlib import Path
from urllib.parse import urlencode

from tests.harness.server import DATABASE, LOOPBACK, Server

DRIVER = "/usr/share/java/postgresql.jar"
CLIENT = Path(__file__).with_name("JdbcClient.java")

EXPECTED = [
    "connection: true|public|15",
    *["prepared: 1|tea|2.50|2024-02-29|0.25", "prepared: 2|café|-10000.05|1999-12-31|1.5"] * 4,
    "timestamp: true",
    "schemas: information_schema",
    "schemas: pg_catalog",
    "schemas: public",
    "tables: public|numbers|TABLE",
    "tables: public|sales|TABLE",
    "tables: public|cheap|VIEW",
    "columns: 1|id|int4|10|0|NO",
    "columns: 2|item|varchar|10|0|YES",
    "columns: 3|price|numeric|12|2|YES",
    "columns: 4|sold|date|13|0|YES",
    "columns: 5|weight|float8|17|17|YES",
    "result: code|int4|10|sales|0",
    "result: item|varchar|10|sales|1",
    "result: price|numeric|12|sales|1",
    "result: scaled|float8|17||2",
    "cancel: 57014",
    "fetch: 10000",
]


def test_jdbc(server: Server) -> None:
    database = server.launch.database
    assert database is not None
    password = (database / "connection.pgpass").read_text().rpartition(":")[2]
    options = urlencode({"sslmode": "verify-ca", "sslrootcert": database / "connection.crt"})
    address = f"jdbc:postgresql://{LOOPBACK}:{server.port}/{DATABASE}?{options}"
    java = ["java", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", DRIVER]
    java.append("-Duser.timezone=America/St_Johns")  # dates and times must not shift
    ended = server.run_client([*java, str(CLIENT), address], stdin=password)
    assert ended.returncode == 0, ended.stderr
    assert ended.stdout.splitlines() == EXPECTED
