"""The servers that a node keeps, and the extents that it caches."""

import contextlib
from pathlib import Path

from tests.end_to_end.support import eventually, series_table
from tests.harness.launch import Launch
from tests.harness.session import Session

LARGE_ROWS = 3_000_000  # above the size that any node may cache


def numbers(session: Session, query: str) -> list[tuple[int, ...]]:
    return [tuple(int(field or 0) for field in row) for row in session.rows(query)]


def server_counts(session: Session) -> list[int]:
    """On each node, as the operating system sees them."""
    counts = []
    for (pid,) in numbers(session, "SELECT pid FROM v$px_node ORDER BY inst_id"):
        names = []
        for task in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                names.append((task / "comm").read_text())
        counts.append(sum(name.startswith("pxq_p0") for name in names))
    return counts


def test_the_pool_grows_on_demand_and_shrinks_to_its_minimum(launch: Launch) -> None:
    nodes = max(launch.workers, 1)
    with Session(launch.with_settings(parallel_min_servers=2)) as session:
        for statement, count in [
            ("SELECT 1", 2),
            (f"SELECT /*+ PARALLEL({6 * nodes}) */ count(*) FROM generate_series(1, 9)", 6),
            ("ALTER SYSTEM SET parallel_max_servers = 5", 5),
            ("ALTER SYSTEM SET parallel_server_idle_time = 0.02", 2),
            ("ALTER SYSTEM SET parallel_min_servers = 4", 4),
            ("ALTER SYSTEM SET parallel_min_servers = 0", 0),
        ]:
            session.execute(statement)
            eventually(lambda: server_counts(session), [count] * nodes)


def held(session: Session, table: str) -> tuple[int, ...]:
    """The table's cached extents, cached bytes and bytes read from disk, over all nodes."""
    return numbers(
        session,
        "SELECT sum(cached_extents), sum(cached_bytes), sum(disk_read_bytes) FROM v$px_cache"
        f" WHERE table_name = '{table}'",
    )[0]


def scan(session: Session, table: str, rows: int) -> None:
    total = numbers(session, f"SELECT /*+ PARALLEL(2) */ sum(i) FROM {table}")
    assert total == [(rows * (rows + 1) // 2,)]


def test_each_extent_is_read_once_and_cached_on_one_active_node() -> None:
    with Session(Launch(workers=2).with_settings(extent_rows=50_000)) as session:
        session.execute(series_table("t", LARGE_ROWS))
        scan(session, "t", LARGE_ROWS)
        extents, cached, read = first = held(session, "T")
        assert cached == read > 0
        scan(session, "t", LARGE_ROWS)
        assert held(session, "T") == first
        by_node = "SELECT inst_id, cached_extents FROM v$px_cache ORDER BY inst_id"
        (_, one), (_, two) = numbers(session, by_node)
        assert abs(one - two) <= 3

        session.execute("ALTER SYSTEM DRAIN NODE 1")
        scan(session, "t", LARGE_ROWS)
        assert numbers(session, by_node) == [(1, 0), (2, extents)]

        session.execute("ALTER SYSTEM RESUME NODE 1")
        scan(session, "t", LARGE_ROWS)
        assert numbers(session, by_node) == [(1, one), (2, two)]

        session.execute("ALTER SYSTEM DRAIN NODE 1; ALTER SYSTEM DRAIN NODE 2")
        scan(session, "t", LARGE_ROWS)
        assert held(session, "T")[:2] == (0, 0)


def test_a_table_larger_than_the_cache_is_read_directly_and_evicts_nothing(launch: Launch) -> None:
    huge_rows = 30_000_000 * max(launch.workers, 1)  # at least 2 bytes each
    with Session(launch) as session:
        session.execute(series_table("hot", LARGE_ROWS))
        session.execute(series_table("huge", huge_rows))
        session.execute("SET memory_limit = '64MB'")
        scan(session, "hot", LARGE_ROWS)
        hot = held(session, "HOT")
        for _ in range(2):
            scan(session, "huge", huge_rows)
        scan(session, "hot", LARGE_ROWS)
        assert held(session, "HOT") == hot
        _, cached, read = held(session, "HUGE")
        assert cached == 0
        assert read >= 2 * 2 * huge_rows


def test_a_manual_parallel_scan_reads_directly(launch: Launch) -> None:
    with Session(launch) as session:
        session.execute(series_table("t", LARGE_ROWS))
        session.execute("SET memory_limit = '64MB'")
        session.execute("SET parallel_degree_policy = MANUAL")
        scan(session, "t", LARGE_ROWS)
        _, cached, read = held(session, "T")
        assert cached == 0 < read
        session.execute("SET parallel_degree_policy = AUTO")
        scan(session, "t", LARGE_ROWS)
        assert held(session, "T")[1] > 0
