"""Each kind of advice, provoked and then avoided, as EXPLAIN ANALYZE and the report give it."""

import re
from collections.abc import Iterator

import pytest

from tests.end_to_end.support import plan_steps
from tests.harness.launch import Launch
from tests.harness.session import Session

_ROWS = 300_000
# `lopsided` is 0 in nine rows of ten. `scattered` is unique, in no order.
_TABLES = f"""
    CREATE TABLE big AS SELECT i, i * 7919 % {_ROWS} AS scattered, i % 1000 AS part,
        CASE WHEN i % 10 = 0 THEN i ELSE 0 END AS lopsided
    FROM generate_series(1, {_ROWS}) AS g(i);
    CREATE TABLE small AS SELECT j FROM generate_series(1, 1000) AS g(j);
    CREATE TABLE target (i BIGINT)"""
_JOIN = "SELECT /*+ {} */ sum(i * j) FROM big JOIN small ON j = part"
_INSERT = "INSERT /*+ {} */ INTO target SELECT i FROM big"
_RANKS = "SELECT sum(n) FROM (SELECT rank() OVER (PARTITION BY {} ORDER BY i) AS n FROM big) AS r"
_NAPS = (
    "SELECT sum(i) FROM generate_series(1, 1000000) AS g(i) "
    "WHERE CASE WHEN i IN ({}) THEN pg_sleep({}) ELSE '' END = ''"
)
_FILTERED = "SELECT sum(i) FROM (SELECT i FROM big GROUP BY i HAVING {}) AS kept"


@pytest.fixture(scope="module")
def workers() -> Iterator[Session]:
    settings = {"default_dop": 2, "extent_rows": 5000, "parallel_granule_lending": "false"}
    with Session(Launch(2, settings)) as session:
        session.execute(_TABLES)
        yield session


def _advice_in(lines: list[str]) -> list[str]:
    section = re.search(r"^Advice\n-+\n(.*?)\n\n", "\n".join(lines), re.MULTILINE | re.DOTALL)
    paragraphs = re.split(r"(?m)^   - ", section[1])[1:] if section else []
    return [" ".join(paragraph.split()) for paragraph in paragraphs]


def _advice(session: Session, statement: str) -> list[str]:
    """What EXPLAIN ANALYZE says. The report of that run must name the same kinds."""
    explained = _advice_in([line or "" for (line,) in session.rows(f"EXPLAIN ANALYZE {statement}")])
    report = session.value("SELECT dbms_sql_monitor.report_sql_monitor()") or ""
    assert _kinds(_advice_in(report.splitlines())) == _kinds(explained)
    return explained


def _kinds(advice: list[str]) -> list[str]:
    return [re.split(r":| \(", paragraph)[0] for paragraph in advice]


@pytest.mark.parametrize(
    ("finding", "provoking", "healthy"),
    [
        (
            r"Serial step \(line \d+\): .* of BIG, which gave 300,000 rows, to feed 2 servers",
            _JOIN.format("NO_PARALLEL(big) NO_PX_JOIN_FILTER(big)"),
            _JOIN.format("NO_PARALLEL(small)"),
        ),
        (
            r"Serial DML \(line 1\): 2 servers found 300,000 rows, .* changed TARGET",
            _INSERT.format("DISABLE_PARALLEL_DML"),
            _INSERT.format("ENABLE_PARALLEL_DML"),
        ),
        (
            r"Unused hint: FULL\(absent\) had no effect: the plan has no table of that name",
            _JOIN.format("FULL(absent)"),
            _JOIN.format("FULL(big)"),
        ),
        (
            r"Skew \(line \d+\): Node \d received 2\d\d,\d{3} rows from :TQ10000",
            _RANKS.format("lopsided"),
            _RANKS.format("scattered"),
        ),
        (
            r"Bad estimate \(line \d+\): FILTER gave 300,000 rows",
            _FILTERED.format("count(*) = 1 AND min(i) - i = 0 AND max(i) / i = 1"),
            _FILTERED.format("count(*) > 0"),
        ),
        (
            r"Large broadcast \(line \d+\): .* 300,000 rows to each of 2 nodes, .* with 1,000\.",
            _JOIN.format("LEADING(big) PQ_DISTRIBUTE(big NONE, BROADCAST)"),
            _JOIN.format("PQ_DISTRIBUTE(small NONE, BROADCAST)"),
        ),
        (
            r"Slow node: Node 1 on \S+ worked for \d+\.\d\d s",
            _NAPS.format("1", 1.8),
            _NAPS.format("1, 1000000", 1.1),
        ),
    ],
    ids=["serial_step", "serial_dml", "hint", "skew", "estimate", "broadcast", "slow_node"],
)
def test_advice_is_given_only_where_it_is_due(
    workers: Session, finding: str, provoking: str, healthy: str
) -> None:
    [advice] = _advice(workers, provoking)
    assert re.match(finding, advice)
    assert _advice(workers, healthy) == []


def test_a_spill_is_advised_at_its_line(workers: Session) -> None:
    query = _RANKS.format("scattered")
    workers.execute("SET work_area_limit = '1MB'")
    [advice] = _advice(workers, query)
    [step] = [step for step in plan_steps(workers, f"EXPLAIN ANALYZE {query}") if step["Used-Tmp"]]
    workers.execute("RESET work_area_limit")
    assert re.match(
        rf"Spill \(line {step['Id']}\): WINDOW SORT wrote [\d.]+ MB .* memory_limit", advice
    )
    assert _advice(workers, query) == []


def test_a_downgrade_is_advised() -> None:
    query = "SELECT /*+ PARALLEL({}) */ sum(i) FROM generate_series(1, 1000) AS g(i)"
    settings = {"parallel_degree_policy": "manual", "parallel_max_servers": 4}
    with Session(Launch(0, settings)) as session:
        [advice] = _advice(session, query.format(6))
        assert advice.startswith("Downgrade: The statement asked for a DOP of 6 and got 4, because")
        assert _advice(session, query.format(4)) == []


def test_a_cursor_s_first_estimates_are_not_held_against_later_runs(workers: Session) -> None:
    query = "SELECT sum(i) FROM growing"
    workers.execute("CREATE TABLE growing AS SELECT i FROM big WHERE i < 9")
    assert _advice(workers, query) == []
    workers.execute("INSERT INTO growing SELECT i FROM big")
    assert _advice(workers, query) == []
