"""Progress in a log and in V$SESSION_LONGOPS. Statements here are slow because they sleep."""

import gzip
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.end_to_end.support import eventually, series_table
from tests.harness.launch import Job, Launch
from tests.harness.server import Server

_TINY = {"batch_rows": 1, "extent_rows": 10}


def test_log_gets_plain_lines_with_a_true_pace(launch: Launch) -> None:
    # Two servers take 500 seconds at least, and each only its share of the rows.
    query = "SELECT /*+ PARALLEL(2) */ count(pg_sleep(0.01)) FROM generate_series(1, 100000)"
    with Job(launch.with_settings(**_TINY), "--progress", "0.1", "-c", query) as job:
        assert job.process.stderr is not None
        line = next(line.decode() for line in job.process.stderr if b"left" in line)
    found = re.fullmatch(r"PROGRESS:  after \d+ s, generating rows: 0%, (.*) left\n", line)
    assert found, line
    assert "h" in found[1] or int(found[1].partition(" min")[0]) >= 8


@pytest.mark.parametrize("option", [[], ["--progress", "off"], ["--progress", "30"]])
def test_short_statement_shows_nothing(option: list[str]) -> None:
    assert Launch().run(*option, "-c", "SELECT pg_sleep(0.05)").stderr == "SELECT 1\n"


@pytest.mark.parametrize("value", ["", "0", "soon", "nan"])
def test_wrong_delay_is_a_wrong_call(value: str) -> None:
    assert Launch().run("--progress", value).returncode == 2


def test_each_kind_of_work_adds_up_over_the_workers(tmp_path: Path) -> None:
    rows = "".join(f"{number}\n" for number in range(40))
    (tmp_path / "plain.csv").write_text("i\n" + rows)
    packed_bytes = (tmp_path / "packed.csv.gz").write_bytes(gzip.compress(f"i\n{rows}".encode()))
    ranked = "(SELECT rank() OVER (PARTITION BY i % 5 ORDER BY i) AS i FROM t)"
    sources = {
        "t WHERE i <= 30": ("Table Scan", "T", 40, "Rows"),  # one extent is skipped
        "generate_series(1, 41)": ("Series", None, 41, "Rows"),
        f"'{tmp_path}/plain.csv'": ("CSV Scan", "plain.csv", len(rows), "Bytes"),
        f"'{tmp_path}/packed.csv.gz'": ("CSV Scan", "packed.csv.gz", packed_bytes, "Bytes"),
        f"{ranked} WHERE i + random() > 0": ("Window", None, 40, "Rows"),
    }
    with Server(Launch(workers=2, settings=_TINY)) as server:
        server.connect().execute(series_table("t", 40).encode())

        def operations_of(source: str) -> list[tuple[object, ...]]:
            connection = server.connect()
            query = f"SELECT /*+ PARALLEL(2) */ count(pg_sleep(0.07)) FROM {source}"
            connection.execute(query.encode())
            return connection.execute(
                "SELECT opname, target, sofar, units, totalwork, time_remaining"
                " FROM v$session_longops JOIN v$session s USING (sid, serial#)"
                " WHERE sid = pg_backend_pid()"
            ).fetchall()

        with ThreadPoolExecutor(len(sources)) as pool:
            seen = list(pool.map(operations_of, sources))
    assert seen == [[(*expected, expected[2], 0)] for expected in sources.values()]


def test_view_shows_running_work_and_places_in_the_queue() -> None:
    query = b"SELECT /*+ PARALLEL(2) */ count(pg_sleep(0.01)) FROM generate_series(1, 100000)"
    with Server(Launch().with_settings(parallel_servers_target=1, **_TINY)) as server:
        admin = server.connect()

        def unfinished() -> list[tuple[object, ...]]:
            return admin.execute(
                "SELECT /*+ NO_PARALLEL */ sid, opname, totalwork, time_remaining >= 400"
                " FROM v$session_longops WHERE sofar < totalwork ORDER BY sid"
            ).fetchall()

        expected: list[tuple[object, ...]] = []
        for place in range(3):
            client = server.connect()
            client.pgconn.send_query(query)
            work = ("Statement Queue", place, None) if place else ("Series", 100000, True)
            expected.append((client.info.backend_pid, *work))
            eventually(unfinished, expected)
