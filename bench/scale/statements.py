"""A statement for each way of moving rows, and what is counted for it."""

import statistics
from dataclasses import dataclass
from pathlib import Path

from bench import counters, skew
from tests.harness.answers import Answer, find_difference
from tests.harness.session import Session

STATEMENTS = {
    "sum": "SELECT sum(amount) FROM facts",
    "top": "SELECT id FROM facts ORDER BY amount DESC, id LIMIT 10",
    "broadcast": skew.join_on(
        "uniform", "PQ_DISTRIBUTE(dimensions NONE, BROADCAST)", condition="weight = 1"
    ),
    "hash": skew.join_on("uniform", condition="weight < 50"),
    "skewed": skew.join_on("skewed"),
    "group": "SELECT max(total) FROM (SELECT sum(amount) AS total FROM facts GROUP BY uniform) t",
    "sort": """SELECT sum(place * skewed)
        FROM (SELECT skewed, row_number() OVER (ORDER BY skewed) AS place FROM facts) t""",
}


@dataclass(frozen=True)
class Counts:
    """Those of a worker are the greatest of any."""

    statement: str
    workers: int
    seconds: float
    row_messages: int
    row_bytes: int
    control_messages: int
    control_bytes: int
    peak_buffer_bytes: int
    balance: float | None  # the busiest consumer's rows over the mean
    coordinator_messages: int
    coordinator_sent_bytes: int
    coordinator_received_bytes: int
    coordinator_cpu_seconds: float


def _is_coordinator(pid: int) -> bool:
    return b"OMPI_COMM_WORLD_RANK=0" in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")


def count(session: Session, name: str, answer: Answer, repeats: int) -> Counts:
    if problem := find_difference(answer, session.rows(STATEMENTS[name])):
        raise SystemExit(f"{name} is wrong: {problem}")
    coordinator_pids = list(filter(_is_coordinator, session.ranks()))
    earlier_cpu_seconds = counters.cpu_seconds(coordinator_pids)
    seconds = statistics.median(session.execute(STATEMENTS[name]).seconds for _ in range(repeats))
    cpu_seconds = (counters.cpu_seconds(coordinator_pids) - earlier_cpu_seconds) / repeats

    nodes = counters.traffic(session)
    coordinator = nodes[min(nodes)]
    workers = [node for instance, node in nodes.items() if instance > 0]
    most = {column: max(node[column] for node in workers) for column in coordinator}
    rows = counters.consumed_rows(session)
    return Counts(
        statement=name,
        workers=len(workers),
        seconds=seconds,
        row_messages=most["row_messages"],
        row_bytes=most["row_bytes"],
        control_messages=most["control_messages"],
        control_bytes=most["control_bytes"],
        peak_buffer_bytes=most["peak_buffer_bytes"],
        balance=max(rows) / statistics.mean(rows) if any(rows) else None,
        coordinator_messages=coordinator["control_messages"] + coordinator["received_messages"],
        coordinator_sent_bytes=coordinator["control_bytes"],
        coordinator_received_bytes=coordinator["received_bytes"],
        coordinator_cpu_seconds=cpu_seconds,
    )
