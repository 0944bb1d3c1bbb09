"""Statements that change many rows, beside DuckDB. Each is timed until its commit is durable."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from bench.changes.contest import Contest, medians, timed
from bench.engines import Engine
from bench.server.figures import Figure

_COPY = "CREATE TABLE t AS SELECT * FROM orders"
_DIGEST = (
    "SELECT o_orderstatus, count(*), sum(o_orderkey), sum(o_custkey % 1009), "
    "sum(o_totalprice * (o_orderkey % 101)), min(o_orderdate), max(o_orderdate), "
    "sum(length(o_comment)), min(o_clerk), max(o_orderpriority), sum(o_shippriority) "
    "FROM t GROUP BY o_orderstatus ORDER BY 1"
)
# The last digit of a price is as good as random, and is no clue to where a row lies.
_TENTH = "o_totalprice * 100 % 10 = 3"
_SCANS = {
    "count and sum": "SELECT count(*), sum(o_totalprice) FROM t",
    "filter and group": "SELECT o_orderpriority, count(*), max(o_totalprice) FROM t "
    "WHERE o_orderdate >= DATE '1995-01-01' GROUP BY 1 ORDER BY 1",
    "LIKE": "SELECT count(*) FROM t WHERE o_comment LIKE '%final%'",
}
_SCAN_RUNS = 9


@dataclass(frozen=True)
class Change:
    title: str
    setup: str  # makes table t, unless the statement does
    statement: str
    check: str = _DIGEST

    def __call__(self, contest: Contest) -> Iterator[Figure]:
        engines: list[Engine] = [contest.pxq, contest.duckdb]
        pxq, duckdb = contest.medians(*(partial(self._time, engine) for engine in engines))
        contest.check(self.check)
        contest.on_both("DROP TABLE t; DROP TABLE IF EXISTS news")
        yield Figure(f"{self.title}, s", pxq, "DuckDB", duckdb, duckdb / pxq)

    def _time(self, engine: Engine) -> float:
        engine.load(f"DROP TABLE IF EXISTS t; DROP TABLE IF EXISTS news; {self.setup}")
        return timed(partial(engine.commit, self.statement))


_WARM_SOURCE = _DIGEST.replace("FROM t", "FROM orders")
_WARM_COPY = f"{_COPY}; {_DIGEST}"

CHANGES = {
    "ctas": Change("CREATE TABLE AS", _WARM_SOURCE, _COPY),
    "insert": Change(
        "INSERT SELECT",
        f"{_COPY} WHERE o_orderkey < 1000; {_WARM_SOURCE}",
        "INSERT INTO t SELECT * FROM orders WHERE o_orderdate >= DATE '1994-01-01'",
    ),
    "update": Change(
        "UPDATE of a column in every row",
        _WARM_COPY,
        "UPDATE t SET o_totalprice = o_totalprice + 1",
    ),
    "update-tenth": Change(
        "UPDATE of two columns in a tenth of the rows",
        _WARM_COPY,
        f"UPDATE t SET o_totalprice = o_totalprice + 1, o_orderstatus = 'X' WHERE {_TENTH}",
    ),
    "delete": Change("DELETE of a tenth of the rows", _WARM_COPY, f"DELETE FROM t WHERE {_TENTH}"),
    "merge": Change(
        "MERGE that updates a tenth and adds a tenth",
        f"{_COPY} WHERE o_totalprice * 100 % 10 <> 7; {_DIGEST}; "
        "CREATE TABLE news AS SELECT * FROM orders WHERE o_totalprice * 100 % 10 IN (3, 7)",
        "MERGE INTO t USING news AS n ON (t.o_orderkey = n.o_orderkey) "
        "WHEN MATCHED THEN UPDATE SET o_totalprice = n.o_totalprice + 1, o_orderstatus = 'M' "
        "WHEN NOT MATCHED THEN INSERT VALUES (n.o_orderkey, n.o_custkey, n.o_orderstatus, "
        "n.o_totalprice, n.o_orderdate, n.o_orderpriority, n.o_clerk, n.o_shippriority, "
        "n.o_comment)",
    ),
    "index": Change(
        "CREATE INDEX on an unsorted column",
        _WARM_COPY,
        "CREATE INDEX t_customer ON t (o_custkey)",
        "SELECT /*+ INDEX(t) */ count(*), sum(o_orderkey) FROM t WHERE o_custkey BETWEEN 70 AND 99",
    ),
}


def scan_after_delete(contest: Contest) -> Iterator[Figure]:
    """The peer is a whole copy of the same table, in the same job."""
    contest.on_both(f"{_COPY}; DELETE FROM t WHERE {_TENTH}")
    contest.pxq.load("CREATE TABLE whole AS SELECT * FROM orders")
    for title, query in _SCANS.items():
        contest.check(query)
        queries = [query, query.replace("FROM t", "FROM whole")]
        contest.pxq.time(queries[1])
        measures = [partial(contest.pxq.time, each) for each in queries]
        after, before = medians(_SCAN_RUNS, *measures)
        title = f"{title} after deleting a tenth, ms"
        yield Figure(title, 1000 * after, "before", 1000 * before, before / after)
    contest.pxq.load("DROP TABLE whole")
    contest.on_both("DROP TABLE t")
