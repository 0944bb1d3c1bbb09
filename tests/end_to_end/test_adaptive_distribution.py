"""Distribution that adapts to the rows, by its counters and against DuckDB's answers."""

from collections.abc import Iterator

import duckdb
import pytest

from tests.end_to_end.support import plan_steps, series_table
from tests.harness.answers import find_difference
from tests.harness.hosts import Hosts, lack_of_hosts
from tests.harness.launch import Launch
from tests.harness.reference import connect, reference_answer
from tests.harness.session import Session

_WORKERS = 5  # not a power of two, so that one of them needs a stand-in
_FACTS, _DIMENSIONS = 60_000, 3000
# The later half of the facts have the key 7, an eighth have NULL, and some match nothing.
_TABLES = f"""
    CREATE TABLE facts AS SELECT i, k, 'key ' || k AS name, i - i % 3 AS run FROM (
        SELECT i, CASE WHEN i > {_FACTS // 2} THEN 7 WHEN i % 4 > 0 THEN i % 3301 END AS k
        FROM generate_series(1, {_FACTS}) AS g(i)) AS numbered;
    CREATE TABLE dimensions AS SELECT j, k, 'key ' || k AS name FROM (
        SELECT j, CASE WHEN j % 100 = 0 THEN NULL WHEN j % 999 = 0 THEN 7 ELSE j * 2 - 1 END AS k
        FROM generate_series(1, {_DIMENSIONS}) AS g(j)) AS numbered"""
_PAIRS = "count(*), count(i), count(j), sum(i), sum(j) FROM facts f"
_JOINS = [
    *(f"{_PAIRS} {kind} JOIN dimensions d ON f.k = d.k" for kind in ("", "LEFT", "RIGHT", "FULL")),
    f"{_PAIRS} LEFT JOIN dimensions d ON f.name = d.name AND f.k = d.k AND i % 7 < j % 5",
    f"{_PAIRS} LEFT JOIN dimensions d ON f.i % 12 = d.j",  # every key is heavy
    f"{_PAIRS} JOIN dimensions d ON f.k IS NOT DISTINCT FROM d.k",
    *(
        f"count(*), sum({column}) FROM {outer} WHERE {test} (SELECT 1 FROM {inner} WHERE f.k = d.k)"
        for column, outer, inner in [
            ("i", "facts f", "dimensions d"),
            ("j", "dimensions d", "facts f"),
        ]
        for test in ("EXISTS", "NOT EXISTS", "k = 9 OR EXISTS")
    ),
    "count(*), sum(i) FROM facts f WHERE k NOT IN (SELECT k FROM dimensions d WHERE k > 9)",
    "sum((SELECT j FROM dimensions d WHERE d.j = f.k)) FROM facts f",
    # These rely on where the first join has left its rows.
    "f.k, sum(i * j) FROM facts f JOIN dimensions d ON f.k = d.k GROUP BY f.k",
    "f.k, count(i + j) FROM facts f LEFT JOIN dimensions d ON f.k = d.k GROUP BY f.k",
    f"{_PAIRS} JOIN dimensions d ON f.k = d.k JOIN (SELECT j AS m FROM dimensions) e ON m = f.k",
]
_SKEWED_JOIN = "sum(i * j) FROM facts f LEFT JOIN dimensions d ON f.k = d.k"


@pytest.fixture(scope="module")
def reference() -> duckdb.DuckDBPyConnection:
    return connect().execute(_TABLES)


@pytest.fixture(scope="module")
def workers() -> Iterator[Session]:
    settings = {"extent_rows": 500, "default_dop": _WORKERS, "parallel_granule_lending": "false"}
    with Session(Launch(_WORKERS, settings)) as session:
        session.execute(f"SET default_dop = 1; {_TABLES}; SET default_dop = {_WORKERS}")
        yield session


@pytest.fixture
def job(workers: Session) -> Iterator[Session]:
    yield workers
    workers.execute("RESET join_distribution; RESET parallel_message_compression")


def _check(job: Session, reference: duckdb.DuckDBPyConnection, query: str) -> None:
    assert find_difference(reference_answer(reference, query), job.rows(query)) is None, query


def _traffic(job: Session, total: str) -> int:
    return int(job.value(f"SELECT /*+ NO_PARALLEL */ {total} FROM v$pq_traffic") or 0)


def _worst_balance(job: Session) -> float:
    """The most rows that a worker took from the busiest table queue, over the fewest."""
    return float(
        job.value(
            """SELECT /*+ NO_PARALLEL */ max(num_rows) / greatest(min(num_rows), 1) FROM v$pq_tqstat
            WHERE server_type = 'Consumer' AND process <> 'QC'
            GROUP BY tq_id ORDER BY sum(num_rows) DESC LIMIT 1"""
        )
        or 0
    )


def _sends(job: Session, query: str) -> list[tuple[str, str]]:
    return [
        (step["Operation"].removeprefix("PX SEND "), step["Method"])
        for step in plan_steps(job, f"EXPLAIN ANALYZE {query}")
        if step["Operation"].startswith(("PX SEND H", "STATISTICS"))
    ]


@pytest.mark.parametrize("distribution", ["hash", "hybrid"])
@pytest.mark.parametrize("hint", ["", "LEADING(f)", "LEADING(d) PARALLEL(8)", "PQ_SKEW(f)"])
def test_every_kind_of_join_is_right(
    job: Session, reference: duckdb.DuckDBPyConnection, distribution: str, hint: str
) -> None:
    job.execute(f"SET join_distribution = {distribution}")
    for join in _JOINS:
        _check(job, reference, f"SELECT /*+ {hint} */ {join}")


def test_heavy_keys_and_nulls_are_spread(job: Session) -> None:
    job.execute(f"SET join_distribution = hash; SELECT {_SKEWED_JOIN}")
    assert _worst_balance(job) < 1.2
    job.execute(f"SELECT /*+ NO_PQ_SKEW(f) */ {_SKEWED_JOIN}")
    assert _worst_balance(job) > 5
    assert _sends(job, f"SELECT {_SKEWED_JOIN}") == [
        ("HASH", "hash, heavy keys copied"),
        ("HASH", "hash, heavy keys spread"),
    ]
    uniform = "SELECT sum(i * j) FROM facts f LEFT JOIN dimensions d ON f.i = d.j"
    assert _sends(job, uniform) == [("HASH", "hash")] * 2


def test_hybrid_hash_chooses_by_the_rows_that_it_sees(
    job: Session, reference: duckdb.DuckDBPyConnection
) -> None:
    job.execute("SET join_distribution = hybrid")
    join = "SELECT {} sum(f.i * g.i) FROM facts f LEFT JOIN facts g ON f.run = g.i AND g.i <= {}"
    collector = ("STATISTICS COLLECTOR", "")
    few, many = join.format("", 9), join.format("", _FACTS // 2)
    assert _sends(job, few) == [("HYBRID HASH", "broadcast"), collector, ("HYBRID HASH", "local")]
    _check(job, reference, few)
    assert _traffic(job, "sum(row_bytes)") < _FACTS // 10
    assert _sends(job, many) == [("HYBRID HASH", "hash"), collector, ("HYBRID HASH", "hash")]
    _check(job, reference, many)
    forced = join.format("/*+ PQ_DISTRIBUTE(g HASH, HASH) */", 9)
    assert _sends(job, forced) == [("HASH", "hash")] * 2


@pytest.mark.parametrize("key", ["k", "name DESC", "k IS NULL, name"])
def test_ranges_share_a_common_key(
    job: Session, reference: duckdb.DuckDBPyConnection, key: str
) -> None:
    query = f"SELECT name FROM facts WHERE i % 3 = 0 ORDER BY {key}"
    assert job.rows(query) == reference.execute(query).fetchall()
    assert _worst_balance(job) < 1.4
    ranks = f"SELECT rank() OVER (ORDER BY {key}) AS place FROM facts"
    _check(job, reference, f"SELECT sum(place) FROM ({ranks}) AS ranks")


def test_groups_of_a_sorted_table_stay_on_their_workers(
    job: Session, reference: duckdb.DuckDBPyConnection
) -> None:
    _check(job, reference, "SELECT run, sum(i) FROM facts GROUP BY run HAVING count(*) <> 3")
    assert _traffic(job, "sum(row_bytes)") < _FACTS // 3  # a byte for each group
    sums = "(SELECT run, sum(i) AS total, min(name) AS least FROM facts GROUP BY run) AS sums"
    _check(job, reference, f"SELECT total, least, j FROM {sums} FULL JOIN dimensions ON k = run")


def test_compressed_messages_carry_the_same_rows(
    job: Session, reference: duckdb.DuckDBPyConnection
) -> None:
    query = (
        "SELECT i, k, name, i / 8e0, i * 100000000000000000000 FROM facts WHERE i % 16 IN (0, 1)"
    )
    job.execute(query)
    plain_bytes = _traffic(job, "sum(row_bytes)")
    assert _traffic(job, "sum(compressed_messages)") == 0
    job.execute("SET parallel_message_compression = always")
    _check(job, reference, query)
    assert _traffic(job, "sum(row_bytes)") < plain_bytes / 2
    assert _traffic(job, "sum(row_bytes + saved_bytes)") == plain_bytes


@pytest.mark.skipif(lack_of_hosts() is not None, reason=lack_of_hosts() or "")
def test_a_slow_link_turns_compression_on() -> None:
    count = 1_000_000
    numbers = f"generate_series(1, {count}) AS g(i)"
    settings = {"default_dop": 2, "join_distribution": "hash"}
    with Hosts(2, rate="50mbit") as hosts, Session(Launch(2, settings, hosts=hosts)) as session:
        ranks = f"SELECT row_number() OVER (PARTITION BY i % 1000 ORDER BY i) AS n FROM {numbers}"
        assert session.value(f"SELECT sum(n) FROM ({ranks}) AS ranks") == str(1000 * 500_500)
        assert _traffic(session, "sum(compressed_messages)") > 0


def test_an_idle_worker_borrows_from_a_slow_one() -> None:
    count = 2_200_000  # too many for every worker to cache
    # With three servers, one worker has two and the other one. A row in each extent takes a while.
    slow = "FROM t WHERE CASE WHEN i % 65536 = 1 THEN pg_sleep(0.02) ELSE '' END = ''"
    total = str(count * (count + 1) // 2)
    homes = "SELECT /*+ NO_PARALLEL */ inst_id, cached_extents FROM v$px_cache ORDER BY 1"
    with Session(Launch(2, {"default_dop": 3})) as session:
        session.execute(series_table("t", count))
        assert session.value("SELECT sum(i) FROM t") == total
        assert _traffic(session, "sum(lent_granules)") == 0
        cached = session.rows(homes)
        assert session.value(f"SELECT sum(i) {slow}") == total
        assert _traffic(session, "sum(lent_granules)") > 0
        assert _traffic(session, "sum(lent_granules - borrowed_granules)") == 0
        assert session.rows(homes) == cached
        session.execute(f"CREATE TABLE in_order AS SELECT i {slow}")
        assert _traffic(session, "sum(lent_granules)") == 0
