"""The precedence rules for the degree of parallelism, on two workers of one core each."""

from collections.abc import Iterator

import pytest

from tests.end_to_end.support import plan_steps
from tests.harness.launch import Launch
from tests.harness.session import Session

_MANUAL = "SET parallel_degree_policy = MANUAL"
_LIMITED = "SET parallel_degree_policy = LIMITED"
_FORCE = "ALTER SESSION FORCE PARALLEL QUERY PARALLEL 5"
_ROWS = "AS SELECT i FROM generate_series(1, 1000) AS g(i)"
_JOIN = "SELECT /*+ {} */ count(*), sum(p.i) FROM three t JOIN plain p ON t.i = p.i"


@pytest.fixture(scope="module")
def tables() -> Iterator[Session]:
    with Session(Launch(2, {"cpu_count": 1, "extent_rows": 100})) as session:
        session.execute(
            f"CREATE TABLE plain {_ROWS}; CREATE TABLE three PARALLEL 3 {_ROWS};"
            f"CREATE TABLE bare {_ROWS}; ALTER TABLE bare PARALLEL"
        )
        yield session


@pytest.fixture
def job(tables: Session) -> Session:
    tables.execute("RESET ALL")
    return tables


def _explain(job: Session, statement: str) -> str:
    return "\n".join(line or "" for (line,) in job.rows(f"EXPLAIN {statement}"))


@pytest.mark.parametrize(
    ("setup", "query", "note"),
    [
        ("", "* FROM three", "Computed Degree of Parallelism is 1 because of parallel threshold"),
        ("", "/*+ PARALLEL(MANUAL) */ * FROM three", "is 3 because of table property"),
        ("", "/*+ PARALLEL(DEFAULT) */ * FROM three", "is 2 because of hint"),
        ("", "/*+ PARALLEL */ * FROM plain", "is 2 because of no expensive parallel operation"),
        (_MANUAL, "* FROM plain", "is 1 because of table property"),
        (_MANUAL, "* FROM three", "is 3 because of table property"),
        (_MANUAL, "* FROM bare", "is 2 because of table property"),
        (_MANUAL, "/*+ NO_PARALLEL(three) */ * FROM three", "is 1 because of hint"),
        (_MANUAL, "/*+ PARALLEL(three 6) */ * FROM three t", "is 3 because of table property"),
        (_LIMITED, "* FROM three", "is 3 because of table property"),
        (_LIMITED, "* FROM bare", "automatic DOP"),
        (_FORCE, "* FROM three", "is 5 because of session"),
        (_FORCE, "/*+ PARALLEL(t 4) */ * FROM three t", "is 4 because of hint"),
        (_FORCE, "/*+ PARALLEL(t 4) PARALLEL(7) */ * FROM three t", "is 7 because of hint"),
        (f"{_MANUAL}; ALTER SESSION DISABLE PARALLEL QUERY", "* FROM three", "is 1 because of ses"),
        (
            "SET optimizer_ignore_parallel_hints = TRUE",
            "/*+ PARALLEL(4) */ * FROM plain",
            "U -  PARALLEL(4) / optimizer_ignore_parallel_hints is set",
        ),
        ("SET parallel_min_degree = 2", "* FROM plain", "is 2 because of minimum degree"),
    ],
)
def test_note_says_why(job: Session, setup: str, query: str, note: str) -> None:
    if setup:
        job.execute(setup)
    assert note in _explain(job, f"SELECT {query}")


@pytest.mark.parametrize(
    "hint", ["", "PQ_DISTRIBUTE(p HASH HASH)", "PQ_DISTRIBUTE(t NONE BROADCAST)"]
)
def test_serial_table_feeds_the_servers(job: Session, hint: str) -> None:
    job.execute(_MANUAL)
    query = _JOIN.format(hint)
    flows = [(step["Operation"], step["IN-OUT"]) for step in plan_steps(job, f"EXPLAIN {query}")]
    assert flows.count(("PX SELECTOR", "SCWC")) == 1
    assert [flow for _, flow in flows].count("S->P") == 1
    assert job.rows(query) == [("1000", "500500")]


def test_insert_is_parallel_only_with_parallel_dml(job: Session) -> None:
    job.execute(f"{_MANUAL}; CREATE TABLE target (i INT)")
    insert = "INSERT INTO target SELECT * FROM three"
    for is_enabled in (False, True):
        operations = [step["Operation"] for step in plan_steps(job, f"EXPLAIN {insert}")]
        is_below = operations.index("LOAD AS SELECT") > operations.index("PX COORDINATOR")
        assert is_below == is_enabled
        assert ("PDML is disabled in current session" in _explain(job, insert)) != is_enabled
        job.execute(f"{insert}; ALTER SESSION ENABLE PARALLEL DML")
    assert job.rows("SELECT count(*), sum(i) FROM target") == [("2000", "1001000")]


def test_calibration_is_kept(job: Session) -> None:
    status = "SELECT status FROM v$io_calibration_status"
    assert job.rows(status) == [("NOT AVAILABLE",)]
    job.execute("BEGIN dbms_resource_manager.calibrate_io(1, 20, :iops, :mbps, :latency); END")
    assert job.rows(status) == [("READY",)]
    assert job.rows(
        "SELECT max_mbps >= max_pmbps AND max_pmbps > 0 AND max_iops > 0 FROM dba_rsrc_io_calibrate"
    ) == [("true",)]


@pytest.mark.parametrize(
    ("hint", "steps"),
    [
        ("ORDERED", ["HASH JOIN", "THREE", "PLAIN"]),
        ("LEADING(p t)", ["HASH JOIN", "PLAIN", "THREE"]),
        ("ORDERED USE_NL(p)", ["NESTED LOOPS", "THREE", "PLAIN"]),
        ("ORDERED USE_MERGE(p)", ["MERGE JOIN", "SORT JOIN", "THREE", "SORT JOIN", "PLAIN"]),
    ],
)
def test_join_hints_shape_the_plan(job: Session, hint: str, steps: list[str]) -> None:
    query = _JOIN.format(f"PARALLEL(4) {hint}")
    shown = [step["Name"] or step["Operation"] for step in plan_steps(job, f"EXPLAIN {query}")]
    assert [step for step in shown if step in steps] == steps
    assert "Hint Report" not in _explain(job, query)
