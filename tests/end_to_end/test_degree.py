"""The precedence rules for the degree of parallelism, on two workers of one core each."""

import re
from collections.abc import Iterator

import pytest

from tests.end_to_end.support import plan_steps
from tests.harness.launch import Launch
from tests.harness.session import Session

_MANUAL = "SET parallel_degree_policy = MANUAL"
_LIMITED = "SET parallel_degree_policy = LIMITED"
_FORCE = "ALTER SESSION FORCE PARALLEL QUERY PARALLEL 5"
_FORCE_DDL = "ALTER SESSION FORCE PARALLEL DDL PARALLEL 5"
_FORCE_DML = "ALTER SESSION FORCE PARALLEL DML PARALLEL 5"
_PARALLEL_DML = f"{_MANUAL}; ALTER SESSION ENABLE PARALLEL DML"
_ALWAYS_PARALLEL = "SET parallel_min_time_threshold = 0"
_SEARCH = "/*+ INDEX(p) {} */ * FROM parted p WHERE i < 5"
_LONG_QUERY = "count(*) FROM generate_series(1, 10000000000) AS g(i) WHERE i % 7 = 0"
_ROWS = "AS SELECT i FROM generate_series(1, 1000) AS g(i)"
_JOIN = "SELECT /*+ {} */ count(*), sum(p.i) FROM three t JOIN plain p ON t.i = p.i"


@pytest.fixture(scope="module")
def tables() -> Iterator[Session]:
    with Session(Launch(2, {"cpu_count": 1, "extent_rows": 100})) as session:
        session.execute(
            f"CREATE TABLE plain {_ROWS}; CREATE TABLE three PARALLEL 3 {_ROWS};"
            f"CREATE TABLE bare {_ROWS}; ALTER TABLE bare PARALLEL (DEGREE DEFAULT);"
            f"CREATE TABLE keyed {_ROWS}; CREATE INDEX keyed_i ON keyed (i);"
            f"CREATE TABLE parted PARTITION BY HASH (i) PARTITIONS 4 {_ROWS};"
            "CREATE INDEX parted_i ON parted (i) LOCAL; ALTER INDEX parted_i PARALLEL 3"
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
        (_MANUAL, "/*+ NOPARALLEL */ * FROM three", "is 1 because of hint"),
        (_MANUAL, "/*+noparallel(three)*/ * FROM three", "is 1 because of hint"),
        (_MANUAL, "/*+ PARALLEL(three) */ * FROM three", "is 2 because of hint"),
        (_MANUAL, "/*+ PARALLEL(three,DEFAULT) */ * FROM three", "is 2 because of hint"),
        (_MANUAL, "/*+ PARALLEL(AUTO) */ * FROM three", "is 1 because of parallel threshold"),
        (_MANUAL, _SEARCH.format(""), "is 3 because of table property"),
        (_MANUAL, _SEARCH.format("PARALLEL_INDEX(p, parted_i, 4)"), "is 4 because of hint"),
        (_MANUAL, _SEARCH.format("PARALLEL_INDEX(p)"), "is 2 because of hint"),
        (_MANUAL, _SEARCH.format("NO_PARALLEL_INDEX(p)"), "is 1 because of hint"),
        (_MANUAL, _SEARCH.format("NOPARALLEL_INDEX(p parted_i)"), "is 1 because of hint"),
        (
            "",
            "/*+ PARALLEL(4) INDEX(keyed) */ * FROM keyed WHERE i = 7",
            "is 1 because the plan only searches indexes",
        ),
        ("", _LONG_QUERY, "is 2 because of degree limit"),
        ("SET parallel_degree_limit = 9", _LONG_QUERY, "is 9 because of degree limit"),
        ("SET parallel_degree_limit = 3", "/*+ PARALLEL(8) */ * FROM plain", "is 8 because of hi"),
        ("ALTER SESSION FORCE PARALLEL QUERY", "* FROM three", "is 2 because of session"),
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
    ("setup", "statement", "note", "is_written_by_servers"),
    [
        (_MANUAL, "CREATE TABLE new AS FROM three", "is 3 because", False),
        (_MANUAL, "CREATE TABLE new PARALLEL 4 AS FROM plain", "is 4 because", True),
        (_ALWAYS_PARALLEL, "CREATE TABLE new PARALLEL 4 AS FROM plain", "automatic DOP", True),
        (_FORCE_DDL, "CREATE TABLE new PARALLEL 4 AS FROM plain", "is 5 because of session", True),
        (_FORCE_DDL, "CREATE TABLE new AS SELECT /*+ PARALLEL(6) */ * FROM plain", "is 6", True),
        ("", "CREATE INDEX ON plain (i) PARALLEL 4", "is 4 because", True),
        ("", "ALTER INDEX keyed_i REBUILD PARALLEL 4", "is 4 because", True),
        ("", "ALTER TABLE plain MOVE PARALLEL 4", "is 4 because", True),
        (_FORCE_DDL, "ALTER INDEX keyed_i REBUILD PARALLEL 4", "is 5 because of session", True),
        (_ALWAYS_PARALLEL, "DELETE FROM plain", "automatic DOP", True),
        (_PARALLEL_DML, "DELETE FROM three", "is 3 because of table property", True),
        (_FORCE_DML, "DELETE FROM three", "is 5 because of session", True),
        (_FORCE_DML, "DELETE /*+ PARALLEL(three 6) */ FROM three", "is 6 because of hint", True),
        (_PARALLEL_DML, "INSERT INTO plain FROM three", "is 3 because of table property", True),
        (
            _PARALLEL_DML,
            "DELETE FROM plain WHERE i IN (SELECT i FROM three)",
            "PDML is disabled because the target has a degree of 1",
            False,
        ),
    ],
)
def test_degree_of_a_change(
    job: Session, setup: str, statement: str, note: str, is_written_by_servers: bool
) -> None:
    if setup:
        job.execute(setup)
    assert note in _explain(job, statement)
    steps = plan_steps(job, f"EXPLAIN {statement}")[1:]
    [writer] = [
        step for step in steps if step["Operation"].startswith(("LOAD", "INDEX BUILD", "DELETE"))
    ]
    assert (writer["IN-OUT"] == "PCWP") == is_written_by_servers


def test_the_halves_of_an_insert_are_decided_apart(job: Session) -> None:
    job.execute(_PARALLEL_DML)
    steps = plan_steps(job, "EXPLAIN INSERT /*+ PARALLEL(bare,4) */ INTO bare SELECT * FROM plain")
    assert [(step["Operation"], step["IN-OUT"]) for step in steps[3:]] == [
        ("LOAD AS SELECT", "PCWP"),
        ("PX RECEIVE", "PCWP"),
        ("PX SEND ROUND-ROBIN", "S->P"),
        ("TABLE ACCESS FULL", ""),
    ]


def test_the_default_degree_is_threads_times_cores(job: Session) -> None:
    job.execute("ALTER SYSTEM SET parallel_threads_per_cpu = 3")
    plan = _explain(job, "SELECT /*+ PARALLEL(DEFAULT) */ * FROM plain")
    job.execute("ALTER SYSTEM SET parallel_threads_per_cpu = 1")
    assert "is 6 because of hint" in plan


def test_a_parallel_clause_is_stored_and_gives_each_server_an_extent(job: Session) -> None:
    job.execute(
        f"""{_MANUAL}; SET extent_rows = 65536; BEGIN;
        CREATE TABLE built PARALLEL 4 AS SELECT i FROM generate_series(1, 300000) AS g(i);
        CREATE INDEX built_i ON built (i) PARALLEL 3; ALTER TABLE built MOVE PARALLEL 2"""
    )
    stored = job.rows(
        """SELECT t.degree, i.degree, s.extents >= 4
        FROM user_tables t JOIN user_indexes i USING (table_name)
        JOIN dba_segments s ON segment_name = table_name WHERE table_name = 'BUILT'"""
    )
    job.execute("ROLLBACK")
    assert stored == [("4", "3", "true")]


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
    limit = job.value("SELECT max_mbps / max_pmbps FROM dba_rsrc_io_calibrate")
    job.execute("SET parallel_degree_limit = IO")
    [degree] = re.findall(
        r"is (\d+) because of degree limit\n?$", _explain(job, f"SELECT {_LONG_QUERY}")
    )
    assert abs(int(degree) - float(str(limit))) < 0.6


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
