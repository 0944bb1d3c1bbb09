"""A chunked task that is stopped or killed resumes without repeating or skipping a chunk."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

from tests.end_to_end.support import eventually
from tests.harness.launch import Launch
from tests.harness.processes import kill_session
from tests.harness.server import Connection, Server
from tests.harness.session import Session

_PREPARATION = [
    "CREATE TABLE t AS SELECT i AS k, 0 AS n FROM generate_series(1, 4000) AS g(i)",
    "CREATE TABLE pause AS SELECT 0.05 AS seconds",
    "CALL dbms_parallel_execute.create_task('job')",
    "CALL dbms_parallel_execute.create_chunks_by_rowid('job', NULL, 't', TRUE, 20)",
]
_RUN = (
    "CALL dbms_parallel_execute.run_task('job', 'UPDATE t SET n = n + "
    "(SELECT count(*) FROM pause WHERE pg_sleep(seconds) IS NULL OR seconds >= 0) "
    "WHERE rowid BETWEEN :start_id AND :end_id', 1, 3)"
)
_RESUME = ["UPDATE pause SET seconds = 0", "CALL dbms_parallel_execute.resume_task('job')"]
_STATUS = "SELECT status FROM user_parallel_execute_tasks"
_CHUNKS = "SELECT count(*) FROM user_parallel_execute_chunks WHERE status = "


def _value(connection: Connection, query: str) -> object:
    return connection.execute(query).fetchall()[0][0]


def _await_progress(observer: Connection) -> None:
    eventually(lambda: _value(observer, f"SELECT ({_CHUNKS} 'PROCESSED') > 5"), True)
    eventually(lambda: _value(observer, f"{_CHUNKS} 'ASSIGNED'"), 3)
    assert _value(observer, _STATUS) == "PROCESSING"


def test_stopped_task_resumes(server: Server) -> None:
    with server.connect() as runner, server.connect() as observer, ThreadPoolExecutor() as pool:
        for statement in _PREPARATION:
            runner.execute(statement)
        run = pool.submit(runner.execute, _RUN)
        _await_progress(observer)
        with pytest.raises(psycopg.errors.ObjectInUse):
            observer.execute("CALL dbms_parallel_execute.drop_task('job')")
        observer.execute("CALL dbms_parallel_execute.stop_task('job')")
        run.result()
        assert _value(observer, _STATUS) == "CRASHED"
        for statement in _RESUME:
            observer.execute(statement)
        assert _value(observer, _STATUS) == "FINISHED"
        assert _value(observer, "SELECT count(*) FROM t WHERE n = 1") == 4000


def test_killed_task_resumes(launch: Launch, tmp_path: Path) -> None:
    with Server(Launch().on(tmp_path)) as server, ThreadPoolExecutor() as pool:
        runner, observer = server.connect(), server.connect()
        for statement in _PREPARATION:
            runner.execute(statement)
        run = pool.submit(runner.execute, _RUN)
        _await_progress(observer)
        kill_session(server.job.process.pid)
        with suppress(psycopg.OperationalError):
            run.result()
        runner.close()
        observer.close()
    with Session(launch.on(tmp_path)) as session:
        assert session.value(_STATUS) == "CRASHED"
        changed = session.value("SELECT count(*) / 20 FROM t WHERE n = 1")
        assert session.value(f"{_CHUNKS} 'PROCESSED'") == changed
        session.execute("; ".join(_RESUME))
        assert session.value(_STATUS) == "FINISHED"
        assert session.value("SELECT count(*) FROM t WHERE n = 1") == "4000"
