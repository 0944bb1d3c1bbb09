"""Windows and inequality joins are spread over two workers, and do no more work than they need."""

from collections.abc import Iterator

import pytest

from tests.end_to_end.support import plan_steps
from tests.harness.launch import Launch
from tests.harness.session import Session


@pytest.fixture(scope="module")
def job() -> Iterator[Session]:
    with Session(Launch(2, {"cpu_count": 1, "extent_rows": 500, "default_dop": 2})) as session:
        session.execute(
            "CREATE TABLE t AS SELECT i, i % 10 AS p, i * 7919 % 20011 AS x "
            "FROM generate_series(1, 20000) AS g(i)"
        )
        yield session


def _steps(job: Session, query: str) -> dict[str, dict[str, str]]:
    return {step["Operation"]: step for step in plan_steps(job, f"EXPLAIN ANALYZE {query}")}


@pytest.mark.parametrize(
    ("window", "present", "absent"),
    [
        ("sum(i) OVER (PARTITION BY p ORDER BY x)", {"WINDOW SORT", "PX SEND HASH"}, set()),
        ("lag(i) OVER (ORDER BY x)", {"WINDOW SORT", "PX SEND RANGE"}, set()),
        ("rownum", {"WINDOW BUFFER"}, {"PX SEND RANGE", "PX SEND HASH"}),
        ("avg(i) OVER (PARTITION BY p)", {"HASH GROUP BY"}, {"WINDOW SORT"}),
    ],
)
def test_a_window_stays_on_all_workers(
    job: Session, window: str, present: set[str], absent: set[str]
) -> None:
    operations = set(_steps(job, f"SELECT max(w) FROM (SELECT {window} AS w FROM t) s"))
    assert present <= operations
    assert not operations & (absent | {"PX SEND 1 WORKER"})


def test_a_bound_on_the_rank_drops_most_rows_early(job: Session) -> None:
    steps = _steps(job, "SELECT i FROM t QUALIFY rank() OVER (PARTITION BY p ORDER BY x) <= 2")
    assert 20 <= int(steps["WINDOW CHILD PUSHED RANK"]["A-Rows"]) < 2000


@pytest.mark.parametrize("order", ["ORDER BY k", ""])
def test_a_limit_on_groups_drops_most_rows_early(job: Session, order: str) -> None:
    job.execute(
        "CREATE OR REPLACE TABLE keyed AS "
        "SELECT i * 7919 % 100003 AS k FROM generate_series(1, 200000) AS g(i)"
    )
    steps = _steps(job, f"SELECT k, count(*) FROM keyed GROUP BY k {order} LIMIT 5")
    assert 5 <= int(steps["WINDOW CHILD PUSHED RANK"]["A-Rows"]) < 2000


def test_a_sum_that_could_overflow_keeps_all_its_rows(job: Session) -> None:
    job.execute(
        "CREATE TABLE wide AS SELECT i * 7919 % 100003 AS k, CAST(i AS DECIMAL(38, 0)) AS v "
        "FROM generate_series(1, 200000) AS g(i)"
    )
    query = "SELECT k, {}(v) FROM wide GROUP BY k ORDER BY k LIMIT 5"
    assert "WINDOW CHILD PUSHED RANK" in _steps(job, query.format("max"))
    assert "WINDOW CHILD PUSHED RANK" not in _steps(job, query.format("sum"))


def test_a_condition_on_the_partition_reaches_the_scan(job: Session) -> None:
    ranked = "SELECT p, rank() OVER (PARTITION BY p ORDER BY x) AS r FROM t"
    steps = _steps(job, f"SELECT max(r) FROM ({ranked}) s WHERE p = 3")
    assert steps["TABLE ACCESS FULL"]["A-Rows"] == "2000"


@pytest.mark.parametrize(("keys", "join"), [("true", "RANGE JOIN"), ("a.p = b.p", "HASH JOIN")])
def test_a_band_join_sorts(job: Session, keys: str, join: str) -> None:
    query = f"SELECT count(*) FROM t a JOIN t b ON {keys} AND a.x BETWEEN b.x AND b.x + 9"
    assert _steps(job, query)[join]["Method"] == "sorted ranges"


def test_a_hint_can_ask_for_a_loop_instead(job: Session) -> None:
    query = "SELECT /*+ USE_NL(b) */ count(*) FROM t a JOIN t b ON a.x < b.x WHERE b.i < 100"
    assert _steps(job, query)["NESTED LOOPS"]["Method"] == "loop"
