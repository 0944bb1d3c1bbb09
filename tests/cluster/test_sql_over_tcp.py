"""Every SQL test on three hosts, with every join's rows sent between them in tiny messages."""

from dataclasses import replace

from tests.harness.configurations import CONFIGURATIONS
from tests.harness.hosts import Hosts
from tests.harness.paths import ROOT
from tests.sqllogic.runner import FileRunner

_CONFIGURATION = "hash"


def test_sql_files(hosts: Hosts) -> None:
    files = sorted((ROOT / "tests" / "sql").rglob("*.test"))
    assert files
    # A busy machine must not pass for a lost node.
    launch = replace(CONFIGURATIONS[_CONFIGURATION], hosts=hosts).with_settings(node_timeout=60)
    runner = FileRunner(_CONFIGURATION, launch)
    try:
        failures = [failure for path in files for failure in runner.run(path)]
        runner.close()
    finally:
        runner.kill()
    assert not failures, "\n\n".join(failures)
