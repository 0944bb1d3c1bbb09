"""Makes pytest start with the longest files, and close with the same line as the other runners."""

import pytest

from tests.harness.tally import Tally

# Files run side by side, and one of these that started late would end long after the rest.
_LONGEST = ("breadth", "benchmark", "durability", "query_sets", "server", "fuzz", "tpch", "soak")


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in _LONGEST)


def pytest_unconfigure(config: pytest.Config) -> None:
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is not None:
        count = {outcome: len(reports) for outcome, reports in reporter.stats.items()}.get
        print(
            Tally(count("passed", 0), count("failed", 0) + count("error", 0), count("skipped", 0))
        )
