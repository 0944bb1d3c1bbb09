"""Makes pytest close with the same line as the other runners."""

import pytest

from tests.harness.tally import Tally


def pytest_unconfigure(config: pytest.Config) -> None:
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is not None:
        count = {outcome: len(reports) for outcome, reports in reporter.stats.items()}.get
        print(
            Tally(count("passed", 0), count("failed", 0) + count("error", 0), count("skipped", 0))
        )
