"""The 22 TPC-H queries give DuckDB's answers. PXQ_TPCH_SCALE chooses the size."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from bench.suites import tpch
from bench.workload import Request, Workload
from tests.end_to_end.support import needs_shared
from tests.harness.answers import Answer, find_difference
from tests.harness.launch import Launch
from tests.harness.paths import BUILD, SHARED
from tests.harness.reference import connect, reference_answer
from tests.harness.session import Session

pytestmark = needs_shared(SHARED / "suites" / "tpch")

_SCALE = float(os.environ.get("PXQ_TPCH_SCALE", "0.05"))


@pytest.fixture(scope="module")
def workload() -> Workload:
    data = BUILD / "bench" / f"tpch-{_SCALE:g}" / "data"
    return tpch.prepare(Request(_SCALE, data, SHARED / "suites"))


@pytest.fixture(scope="module")
def answers(workload: Workload) -> dict[str, Answer]:
    with connect() as connection:
        connection.execute(workload.load_script)
        return {name: reference_answer(connection, sql) for name, sql in workload.queries.items()}


@pytest.fixture(scope="module")
def database(workload: Workload, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("tpch")
    with Session(Launch(2, database=folder, timeout_seconds=600)) as session:
        session.execute(workload.load_script)
    return folder


@pytest.fixture(scope="module", params=[0, 1, 2, 4], ids=["one_process", "np2", "np3", "np5"])
def job(request: pytest.FixtureRequest, database: Path) -> Iterator[Session]:
    with Session(Launch(request.param, database=database)) as session:
        yield session


@pytest.mark.parametrize("degree", [0, 1, 2, 7], ids=["auto", "dop1", "dop2", "dop7"])
def test_answers(job: Session, workload: Workload, answers: dict[str, Answer], degree: int) -> None:
    job.execute(f"SET default_dop = {degree}")
    assert len(workload.queries) == 22
    differences = {
        name: find_difference(answers[name], job.rows(query))
        for name, query in workload.queries.items()
    }
    assert {name: difference for name, difference in differences.items() if difference} == {}
