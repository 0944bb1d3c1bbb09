from collections.abc import Iterator

import pytest

from tests.harness.launch import Launch
from tests.harness.server import Server
from tests.harness.session import Session

pytest.register_assert_rewrite("tests.end_to_end.support")


@pytest.fixture(scope="module", params=[0, 2], ids=["one_process", "two_workers"])
def launch(request: pytest.FixtureRequest) -> Launch:
    return Launch(workers=request.param)


@pytest.fixture
def session(launch: Launch) -> Iterator[Session]:
    with Session(launch) as opened:
        yield opened


@pytest.fixture
def server(launch: Launch) -> Iterator[Server]:
    with Server(launch) as started:
        yield started
