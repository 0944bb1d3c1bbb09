"""The ways to run pxq on one or two cores, and one query's figures on such a job."""

import contextlib
import os
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bench import counters
from tests.harness.answers import Answer, find_difference
from tests.harness.hosts import Hosts
from tests.harness.launch import Launch
from tests.harness.session import Session


@dataclass(frozen=True)
class Setup:
    workers: int
    cores: int  # in all
    has_hosts: bool = False
    rate: str | None = None  # of the link between them


SETUPS = {
    "one-core": Setup(workers=1, cores=1),
    "two-core": Setup(workers=1, cores=2),
    "shared": Setup(workers=2, cores=2),
    "tcp": Setup(workers=2, cores=2, has_hosts=True),
    "gigabit": Setup(workers=2, cores=2, has_hosts=True, rate="1gbit"),
}


@dataclass(frozen=True)
class Run:
    seconds: float  # the median
    cpu_seconds: float  # of all ranks; the mean
    sent_bytes: int  # between ranks
    consumed_rows: list[int]  # by server, of the busiest table queue


@contextlib.contextmanager
def start(setup: Setup, launch: Launch) -> Iterator[Session]:
    """The client shares the job's cores."""
    cores = os.sched_getaffinity(0)
    with contextlib.ExitStack() as resources:
        resources.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, sorted(cores)[: setup.cores])
        launch = replace(launch, workers=setup.workers)
        if setup.has_hosts:
            hosts = resources.enter_context(Hosts(setup.workers, setup.rate, divides_cpus=True))
            launch = replace(launch, hosts=hosts)
        yield resources.enter_context(
            Session(launch.with_settings(cpu_count=setup.cores // setup.workers))
        )


def run(session: Session, name: str, query: str, answer: Answer, repeats: int) -> Run:
    """Checking the answer warms the caches."""
    if problem := find_difference(answer, session.rows(query)):
        raise SystemExit(f"{name} is wrong: {problem}")
    ranks = session.ranks()
    earlier_count = counters.parallel_statement_count(session)
    earlier_cpu_seconds = counters.cpu_seconds(ranks)
    seconds = statistics.median(session.execute(query).seconds for _ in range(repeats))
    cpu_seconds = (counters.cpu_seconds(ranks) - earlier_cpu_seconds) / repeats
    if counters.parallel_statement_count(session) == earlier_count:
        return Run(seconds, cpu_seconds, 0, [])
    sent_bytes = sum(node["received_bytes"] for node in counters.traffic(session).values())
    return Run(seconds, cpu_seconds, sent_bytes, counters.consumed_rows(session))
