"""TPC-DS and ClickBench give DuckDB's answers, and no large input passes through a serial step.

PXQ_TPCDS_SCALE and PXQ_CLICKBENCH_SCALE choose the sizes.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from bench.suites import SUITES
from bench.workload import Request
from tests.end_to_end.support import needs_shared, plan_steps
from tests.harness.answers import Answer, find_difference
from tests.harness.launch import Launch
from tests.harness.paths import BUILD, SHARED
from tests.harness.reference import connect, reference_answer
from tests.harness.session import Session

_DEFAULT_SCALES = {"tpcds": 0.01, "clickbench": 0.01}
_MOST_SERIAL_ROWS = 5000


@dataclass(frozen=True)
class Loaded:
    database: Path
    queries: dict[str, str]
    answers: dict[str, Answer]


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(name, marks=needs_shared(SHARED / "suites" / name)) for name in _DEFAULT_SCALES
    ],
)
def loaded(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Loaded:
    name = request.param
    scale = float(os.environ.get(f"PXQ_{name.upper()}_SCALE", _DEFAULT_SCALES[name]))
    data = BUILD / "bench" / f"{name}-{scale:g}" / "data"
    workload = SUITES[name](Request(scale, data, SHARED / "suites"))
    database = tmp_path_factory.mktemp(name)
    with Session(Launch(database=database, timeout_seconds=600)) as session:
        session.execute(workload.load_script)
    with connect() as connection:
        connection.execute(workload.load_script)
        answers = {key: reference_answer(connection, sql) for key, sql in workload.queries.items()}
    assert answers
    return Loaded(database, workload.queries, answers)


@pytest.fixture(params=[0, 2], ids=["one_process", "two_workers"])
def job(request: pytest.FixtureRequest, loaded: Loaded) -> Iterator[Session]:
    with Session(Launch(request.param, {"default_dop": 2}, loaded.database)) as session:
        yield session


def _is_serial(step: dict[str, str]) -> bool:
    """It runs in the coordinator or on one server, or it sends all of its rows to one place."""
    return step["IN-OUT"] in ("", "SCWP", "S->P", "P->S") or "1 WORKER" in step["Operation"]


def test_answers_and_plans(job: Session, loaded: Loaded) -> None:
    problems: dict[str, object] = {}
    for name, query in loaded.queries.items():
        rows = job.rows(query)
        most_rows = max(_MOST_SERIAL_ROWS, len(rows))
        serial_steps = [
            step
            for step in plan_steps(job, f"EXPLAIN ANALYZE {query}")
            if _is_serial(step) and int(step["A-Rows"] or 0) > most_rows
        ]
        if problem := find_difference(loaded.answers[name], rows) or serial_steps:
            problems[name] = problem
    assert problems == {}
