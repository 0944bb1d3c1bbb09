"""Partition operations, which DuckDB lacks: they are measured against pxq itself."""

from collections.abc import Iterator
from functools import partial

from bench.changes.contest import Contest, timed
from bench.server.figures import Figure

_PARTITION_COUNT = 1000
_DEGREE = 2
_DIGEST = "SELECT count(*), sum(o_orderkey), sum(o_totalprice), sum(length(o_comment)) FROM t"


def split(contest: Contest) -> Iterator[Figure]:
    measures = [partial(_time_split, contest, f"PARALLEL {_DEGREE}")]
    parallel, serial = contest.medians(*measures, partial(_time_split, contest, "NOPARALLEL"))
    contest.duckdb.load("CREATE VIEW t AS SELECT * FROM orders")
    contest.check(f"{_DIGEST} WHERE o_orderdate < DATE '1995-06-01'")
    _finish(contest)
    yield Figure(
        f"SPLIT PARTITION at DOP {_DEGREE}, s", parallel, "serial", serial, serial / parallel
    )


def _time_split(contest: Contest, clause: str) -> float:
    contest.pxq.load(
        "DROP TABLE IF EXISTS t; CREATE TABLE t PARTITION BY RANGE (o_orderdate) "
        f"(PARTITION whole VALUES LESS THAN (MAXVALUE)) AS SELECT * FROM orders; {_DIGEST}"
    )
    statement = (
        "ALTER TABLE t SPLIT PARTITION whole AT ('1995-06-01') "
        f"INTO (PARTITION early, PARTITION late) {clause}"
    )
    return timed(partial(contest.pxq.commit, statement))


def many_partitions(contest: Contest) -> Iterator[Figure]:
    before = contest.pxq.data_files()
    statement = (
        f"CREATE TABLE t PARTITION BY HASH (o_custkey) PARTITIONS {_PARTITION_COUNT} "
        f"AS SELECT /*+ PARALLEL({_DEGREE}) */ * FROM orders"
    )
    seconds = timed(partial(contest.pxq.commit, statement))
    files = len(contest.pxq.data_files() - before)
    contest.duckdb.load("CREATE VIEW t AS SELECT * FROM orders")
    _finish(contest)
    title = f"load into {_PARTITION_COUNT:,} partitions at DOP {_DEGREE}"
    yield Figure(f"{title}, s", seconds)
    yield Figure(f"{title}, files per server", files / _DEGREE)


def _finish(contest: Contest) -> None:
    contest.check(_DIGEST)
    contest.pxq.load("DROP TABLE t")
    contest.duckdb.load("DROP VIEW t")
