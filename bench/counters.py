"""What pxq counted for a session's last parallel statement, and what its processes have used."""

import time
from collections.abc import Iterable

from tests.harness.session import Session

_SERIAL = "SELECT /*+ NO_PARALLEL */"  # leaves the counters alone


def parallel_statement_count(session: Session) -> int:
    query = f"{_SERIAL} session_total FROM v$pq_sesstat WHERE statistic = 'DFO Trees'"
    return int(session.value(query) or 0)


def traffic(session: Session) -> dict[int, dict[str, int]]:
    """V$PQ_TRAFFIC by instance. The coordinator is 0, unless it is a worker too."""
    result = session.execute(f"{_SERIAL} * FROM v$pq_traffic")
    names = [name or "" for name in result.columns]
    nodes = [
        dict(zip(names, (int(value or 0) for value in row), strict=True)) for row in result.rows
    ]
    return {node["instance"]: node for node in nodes}


def consumed_rows(session: Session) -> list[int]:
    """What each server took from the table queue that brought servers the most rows."""
    by_queue: dict[str | None, list[int]] = {}
    for queue, rows in session.rows(
        f"{_SERIAL} tq_id, num_rows FROM v$pq_tqstat "
        "WHERE server_type = 'Consumer' AND process <> 'QC'"
    ):
        by_queue.setdefault(queue, []).append(int(rows or 0))
    return max(by_queue.values(), key=sum, default=[])


def cpu_seconds(pids: Iterable[int]) -> float:
    """By Linux's clock of each process, since /proc counts only in hundredths."""
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)
