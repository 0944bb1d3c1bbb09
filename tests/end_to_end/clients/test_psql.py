"""psql's describing commands, and pgbench."""

from pathlib import Path

import pytest

from tests.harness.server import USER, Server

SALES_COLUMNS = [
    "id|integer||not null|",
    "item|character varying(10)|||",
    "price|numeric(12,2)|||",
    "sold|date|||",
    "weight|double precision|||",
]
DESCRIPTIONS = {
    r"\dt": [f"public|numbers|table|{USER}", f"public|sales|table|{USER}"],
    r"\dt s*": [f"public|sales|table|{USER}"],
    r"\dv": [f"public|cheap|view|{USER}"],
    r"\d": [
        f"public|cheap|view|{USER}",
        f"public|numbers|table|{USER}",
        f"public|sales|table|{USER}",
    ],
    r"\dn": [f"public|{USER}"],
    r"\l": [f"pxq|{USER}|UTF8|C|C.UTF-8||libc|"],
    r"\d sales": SALES_COLUMNS,
    r"\d public.sales": SALES_COLUMNS,
    r"\d+ sales": [f"{column}|plain|||" for column in SALES_COLUMNS],
    r"\d cheap": ["id|integer|||", "item|character varying(10)|||"],
    r"\d pg_am": ["oid|bigint|||", "amname|text|||", "amhandler|text|||", "amtype|text|||"],
}


def psql_lines(server: Server, command: str) -> list[str]:
    ended = server.psql("--no-align", "--tuples-only", "--command", command)
    assert (ended.returncode, ended.stderr) == (0, ""), command
    return ended.stdout.splitlines()


def test_describing_commands(server: Server) -> None:
    assert {command: psql_lines(server, command) for command in DESCRIPTIONS} == DESCRIPTIONS


def test_sizes_and_definitions(server: Server) -> None:
    psql_lines(server, "CREATE TABLE vacant (a INT)")
    assert psql_lines(server, r"\dt+ vacant") == [
        f"public|vacant|table|{USER}|permanent|columnar|0 bytes|"
    ]
    described = server.psql("--command", r"\d+ cheap").stdout
    assert "View definition:\nSELECT id, item FROM sales WHERE price < 3" in described


def test_describing_a_missing_table(server: Server) -> None:
    ended = server.psql("--command", r"\d absent")
    assert 'Did not find any relation named "absent"' in ended.stderr


@pytest.mark.parametrize("mode", ["simple", "extended", "prepared"])
def test_pgbench(server: Server, tmp_path: Path, mode: str) -> None:
    script = tmp_path / "script.sql"
    script.write_text(
        "\\set last random(1, 10000)\n"
        "SELECT sum(i) AS total FROM numbers WHERE i <= :last \\gset\n"
        "\\if :total <> :last * (:last + 1) / 2\n"
        "SELECT wrong_total;\n"
        "\\endif\n"
    )
    options = ["--no-vacuum", "--client=4", "--transactions=25", f"--protocol={mode}"]
    ended = server.run_client(["pgbench", *options, f"--file={script}", server.conninfo])
    assert ended.returncode == 0, ended.stderr
    assert "number of transactions actually processed: 100/100" in ended.stdout
