"""Statements on more data than memory_limit: what they hold, show and leave behind."""

import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.end_to_end.support import plan_steps
from tests.harness.launch import Launch
from tests.harness.processes import peak_memory_bytes
from tests.harness.server import Server
from tests.harness.session import Session, StatementError

LIMIT_BYTES = 64 << 20
PRIME = 1_000_003
# The multiplier permutes 1 to PRIME - 1, and a row takes over 700 bytes.
WIDE_ROWS = f"""(SELECT i * 7919 % {PRIME} AS k, repeat('x', 700) || i AS padding
                 FROM generate_series(1, {PRIME - 1}) AS g(i)) AS t"""
NUMBERS = f"(SELECT i * 7919 % {PRIME} AS k FROM generate_series(1, {PRIME - 1}) AS g(i)) AS t"
SMALL_SORT = "SELECT i FROM generate_series(1, 50000) AS g(i) ORDER BY -i OFFSET 49999"


def limited(limit_bytes: int = LIMIT_BYTES) -> Launch:
    return Launch(0, {"memory_limit": limit_bytes, "cpu_count": 2})


def is_sanitized(launch: Launch) -> bool:
    """A sanitizer's own memory is not in the budget."""
    program = launch.program.read_bytes()
    return b"__asan_init" in program or b"__tsan_init" in program


def test_a_sort_of_ten_times_the_limit_stays_near_it(tmp_path: Path) -> None:
    launch = limited().with_settings(temp_directory=tmp_path)
    with Session(launch, "-d", str(tmp_path / "db")) as session:
        [(k, padding)] = session.rows(f"SELECT * FROM {WIDE_ROWS} ORDER BY k OFFSET {PRIME - 2}")
        assert k == str(PRIME - 1)
        assert padding == "x" * 700 + str(-pow(7919, -1, PRIME) % PRIME)
        assert is_sanitized(launch) or peak_memory_bytes(session.process.pid) < 1.15 * LIMIT_BYTES
        assert [path.name for path in tmp_path.iterdir()] == ["db"]


def test_a_join_and_its_groups_stay_near_the_limit() -> None:
    count = 200_000  # so each side, and the groups, take twice the limit
    side = f"(SELECT i, repeat('x', 700) || i AS padding FROM generate_series(1, {count}) AS g(i))"
    pairs = f"{side} AS a JOIN {side} AS b ON a.i = b.i AND a.padding >= b.padding"
    groups = f"SELECT b.padding, sum(a.i) AS total FROM {pairs} GROUP BY b.padding"
    with Session(limited()) as session:
        rows = session.rows(f"SELECT count(*), sum(total), max(length(padding)) FROM ({groups}) g")
        assert rows == [(str(count), str(count * (count + 1) // 2), "706")]
        peak_bytes = peak_memory_bytes(session.process.pid)
        assert is_sanitized(limited()) or peak_bytes < 1.15 * LIMIT_BYTES


def test_concurrent_statements_share_the_limit() -> None:
    # Each would fit alone. The rank of k is k.
    ranked = f"SELECT k, rank() OVER (ORDER BY k) AS r FROM {NUMBERS}"
    query = f"SELECT count(*) FROM ({ranked}) AS x WHERE r = k"
    with Server(limited(2 * LIMIT_BYTES)) as server, ThreadPoolExecutor(6) as pool:

        def run(_: int) -> object:
            with server.connect() as connection:
                return connection.execute(query).fetchall()

        assert list(pool.map(run, range(6))) == [[(PRIME - 1,)]] * 6


def test_a_partition_that_cannot_be_divided_is_refused() -> None:
    with Session(limited(16 << 20)) as session, pytest.raises(StatementError) as refusal:
        session.execute(
            f"SELECT max(m) FROM (SELECT median(k) OVER (ORDER BY k) AS m FROM {NUMBERS})"
        )
    assert refusal.value.sqlstate == "53200"
    assert "a partition of a window does not fit" in str(refusal.value)


def test_spilling_is_shown(session: Session) -> None:
    assert "Used-Tmp" not in plan_steps(session, f"EXPLAIN ANALYZE {SMALL_SORT}")[0]
    session.execute("SET work_area_limit = '64kB'; SET default_dop = 2")
    steps = plan_steps(session, f"EXPLAIN ANALYZE {SMALL_SORT}")
    [sort] = [step for step in steps if step["Operation"].startswith("SORT")]
    assert sort["Method"] == "external merge"
    assert sort["Used-Tmp"] != ""
    assert session.value(SMALL_SORT) == "1"
    # 50,000 different numbers take at least two bytes each.
    spilled = "SELECT sum(workarea_max_tempseg) >= 100000, max(workarea_max_mem) > 0"
    assert session.rows(f"{spilled} FROM v$sql_plan_monitor") == [("true", "true")]
    events = "v$system_event WHERE event LIKE 'direct path % temp' AND total_waits > 0"
    assert session.value(f"SELECT count(*) FROM {events}") == "2"


def test_a_failed_write_fails_the_statement_alone() -> None:
    with Session(limited().with_settings(work_area_limit="64kB")) as session:
        unlimited = resource.prlimit(session.process.pid, resource.RLIMIT_FSIZE)
        session.execute("SELECT 1")
        resource.prlimit(session.process.pid, resource.RLIMIT_FSIZE, (20_000, unlimited[1]))
        with pytest.raises(StatementError, match="a sort could not spill to disk"):
            session.execute(SMALL_SORT)
        resource.prlimit(session.process.pid, resource.RLIMIT_FSIZE, unlimited)
        assert session.value(SMALL_SORT) == "1"
