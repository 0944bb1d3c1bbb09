"""A join, a GROUP BY and a sort of more rows than fit in memory.

A view gives each row of a stored table several times, with other keys each time. So the disk is
left for spilling, and the time is not spent on making rows. It is a cross join, because under a
UNION ALL of as many scans DuckDB runs out of memory.
"""

from bench.workload import Workload

_ROW_BYTES = 64  # four BIGINTs, and 32 bytes of text
_COPIES = 16
_PRIME = 4294967311  # above any row's number, so products modulo it are scattered and distinct
_SORTED_ROWS_RETURNED = 10

_TABLE = """CREATE TABLE stored AS SELECT
    i * 1327217885 % {prime} * 1000003 AS k,
    ({last} - i) * 1327217885 % {prime} * 1000003 AS other_k,
    i * 998244353 % {prime} * 1009 AS a,
    i * 1000000007 % {prime} * 1013 AS b,
    'a note about the row ' || CAST(10000000000 + i * 754974721 % {prime} AS VARCHAR) AS note
FROM generate_series(0, {last}) AS g(i)"""
_VIEW = """CREATE VIEW wide AS SELECT k + shift AS k, other_k + shift AS other_k, a, b, note
FROM stored CROSS JOIN generate_series(1, {copies}) AS g(shift)"""

# Each reads every column above its operator, so that no engine can leave one out.
QUERIES = {
    "join": """SELECT count(*), sum(CASE WHEN x.note < y.note THEN x.a - y.b ELSE y.a - x.b END),
        max(x.other_k - y.k) FROM wide x JOIN wide y ON x.k = y.other_k""",
    "group": """SELECT count(*), max(note), sum(CASE WHEN k < most THEN total ELSE least END)
        FROM (SELECT k, note, sum(a) AS total, min(b) AS least, max(other_k) AS most
              FROM wide GROUP BY k, note) AS g""",
    "sort": "SELECT k, other_k, a, b, note FROM wide ORDER BY k OFFSET {offset}",
}


def prepare(name: str, input_bytes: int) -> Workload:
    stored_rows = input_bytes // _ROW_BYTES // _COPIES + 1
    table = _TABLE.format(last=stored_rows - 1, prime=_PRIME)
    query = QUERIES[name].format(offset=stored_rows * _COPIES - _SORTED_ROWS_RETURNED)
    return Workload(f"{table};\n{_VIEW.format(copies=_COPIES)};\n", {name: query})
