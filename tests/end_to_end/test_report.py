"""The SQL monitor report's figures. tests/browser looks at the page that is drawn from them."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psycopg
import pytest

from tests.end_to_end.support import eventually, only_error, series_table
from tests.harness.launch import Job, Launch
from tests.harness.server import Connection, Server

_REPORT = "SELECT dbms_sql_monitor.report_sql_monitor"
_NAP = "SELECT /*+ PARALLEL(2) STMT_QUEUING */ max(pg_sleep({})) FROM generate_series(1, 1) AS g(i)"


def _executions(page: str) -> Any:  # noqa: ANN401 (JSON)
    [figures] = re.findall(r'id="executions">(.*?)</script>', page, re.DOTALL)
    return json.loads(figures)


def _report(client: Connection, arguments: str = "", *values: object) -> str:
    [(report,)] = client.execute(f"{_REPORT}({arguments})".encode(), values or None).fetchall()
    return str(report)


def _check_counters(execution: Any) -> None:  # noqa: ANN401 (JSON)
    """What is measured in two ways must agree."""
    threads = execution["threads"]
    for thread in threads:
        pauses, slice_ns = thread["pausePercents"], thread["sliceNs"]
        lengths = [
            min(slice_ns, thread["elapsedNs"] - start)
            for start in range(0, thread["elapsedNs"], slice_ns)
        ]
        assert len(pauses) == 4 * len(lengths) <= 4 * 128
        waited_ns = sum(share * lengths[place // 4] for place, share in enumerate(pauses)) / 100
        assert waited_ns <= thread["elapsedNs"] * 1.02 - thread["busyNs"]
    assert sum(line["timeNs"] for line in execution["lines"]) <= sum(
        thread["elapsedNs"] for thread in threads
    )


def test_finished_statements(server: Server) -> None:
    query = "SELECT /*+ PARALLEL(4) */ i % 10, count(*) FROM t WHERE i > 100 GROUP BY 1"
    with server.connect() as client, server.connect() as other:
        assert "no such statement" in _report(client)
        client.execute(series_table("t", 5000).encode())
        client.execute(query.encode())
        text = _report(client)
        assert query in text
        assert re.search(r"Status +: DONE \(ALL ROWS\)", text)
        assert re.search(r"TABLE ACCESS FULL +\| T +\| +\d+ \| +4900 \|", text)
        rows = client.execute("SELECT * FROM TABLE(dbms_sql_monitor.report_sql_monitor())")
        assert "\n".join(line for (line,) in rows) == text

        [sql_id] = re.findall(r"SQL ID +: (\w+)", text)
        assert "no such statement" in _report(other)
        assert _report(other, "sql_id => %s, type => 'text'", sql_id) == text
        [execution] = _executions(_report(other, "sql_id => %s, type => 'HTML'", sql_id))
        assert (execution["rows"], execution["dop"], execution["advice"]) == (10, 4, [])
        _check_counters(execution)
        assert {
            (int(line["name"][4:]), role, sum(rows for _, rows in line["queue"][end]))
            for line in execution["lines"]
            if "queue" in line
            for role, end in [("Producer", "producers"), ("Consumer", "consumers")]
        } == set(
            client.execute(
                "SELECT tq_id, server_type, sum(num_rows) FROM v$pq_tqstat GROUP BY 1, 2"
            )
        )

        client.execute(query.encode())
        assert _report(client, "sql_id => %s", sql_id) != text
        assert _report(client, "sql_exec_id => %s", execution["executionId"]) == text
        with pytest.raises(psycopg.errors.DivisionByZero):
            client.execute('SELECT /*+ MONITOR */ 1 / (i - 7) AS "\x1b[2J" FROM t')
        assert re.search(r"DONE \(ERROR\)\n Error +: division by zero", _report(client))
        assert "\x1b" not in _report(client)
        with pytest.raises(psycopg.errors.FeatureNotSupported, match='type "XML"'):
            _report(client, "type => 'XML'")
        with pytest.raises(psycopg.errors.InvalidParameterValue, match="session_id"):
            _report(client, "session_id => 'me'")


def test_running_and_queued_statements() -> None:
    with (
        Server(Launch(0, {"parallel_servers_target": 2})) as server,
        server.connect() as watcher,
        server.connect() as first,
        server.connect() as second,
        ThreadPoolExecutor() as pool,
    ):
        [[(first_id,)], [(second_id,)]] = (
            client.execute("SELECT pg_backend_pid()").fetchall() for client in (first, second)
        )

        def seen(session_id: int) -> Any:  # noqa: ANN401 (JSON)
            page = _report(watcher, "session_id => %s, type => 'HTML'", session_id)
            return (_executions(page) or [{"status": None, "lines": []}])[0]

        pool.submit(first.execute, _NAP.format(50).encode())
        eventually(lambda: any(line["timeNs"] > 5e7 for line in seen(first_id)["lines"]), True)
        queued = pool.submit(second.execute, _NAP.format(0).encode())
        eventually(lambda: seen(second_id)["status"], "QUEUED")
        waiting, running = seen(second_id), seen(first_id)
        assert "QUEUED" in _report(watcher, "session_id => %s", second_id)
        first.cancel()
        queued.result()

        assert (waiting["threads"], running["status"]) == ([], "EXECUTING")
        # The coordinator has waited for rows all along, in a wait that has not ended.
        assert running["threads"][0]["pausePercents"][-4:] == [100, 0, 0, 0]
        _check_counters(running)
        assert seen(second_id)["queuedNs"] > waiting["queuedNs"] > 0


def test_the_option_reports_each_statement(launch: Launch, tmp_path: Path) -> None:
    hostile = 'SELECT i AS "</script><!--" FROM t WHERE i = 3 -- {{page.js}} \\ \'\nLIMIT 1'
    script = [series_table("t", 9), hostile, "SELECT 1 / (i - 7) FROM t"]
    path = tmp_path / "report.html"
    assert "division by zero" in only_error(launch.run("--report", path, "-c", ";".join(script)))
    executions = _executions(path.read_text())
    assert [execution["sql"] for execution in executions] == script
    assert [execution.get("error") for execution in executions] == [None, None, "division by zero"]
    assert list(tmp_path.iterdir()) == [path]


def test_the_file_follows_a_running_statement(tmp_path: Path) -> None:
    path, link = tmp_path / "report.html", tmp_path / "link.html"
    path.touch(0o600)
    link.symlink_to(path)
    with Job(Launch(), "--report", link, "-c", _NAP.format(50)):
        eventually(lambda: '"status":"EXECUTING"' in path.read_text(), True)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_bad_file_is_refused_before_anything_runs(tmp_path: Path) -> None:
    script = tmp_path / "script.sql"
    script.write_text("SELECT 1")
    assert Launch().run("--report", script).returncode == 2
    assert script.read_text() == "SELECT 1"
    ended = Launch().run("--report", tmp_path / "absent" / "report.html", "-f", script)
    assert "could not write" in only_error(ended)
    assert ended.stdout == ""


def test_the_shell_prints_a_report_as_it_is_laid_out() -> None:
    ended = Launch().run("-c", f"{_NAP.format(0)}; {_REPORT}()")
    assert "\nSQL Monitoring Report\n\nSQL Text\n--------\nSELECT /*+" in ended.stdout
