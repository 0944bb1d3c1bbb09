from collections.abc import Iterator

import pytest

from tests.harness.hosts import Hosts, lack_of_hosts

pytest.register_assert_rewrite("tests.end_to_end.support", "tests.harness.interrupted_work")


@pytest.fixture
def hosts() -> Iterator[Hosts]:
    if (reason := lack_of_hosts()) is not None:
        pytest.skip(reason)
    with Hosts(3) as made:
        yield made
