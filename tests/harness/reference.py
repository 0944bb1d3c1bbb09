"""DuckDB, as the source of right answers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import duckdb

from tests.harness.answers import Answer, Row, is_tie
from tests.harness.csv_rows import TextRow
from tests.harness.query_tail import QueryTail, SortColumns, read_tail
from tests.harness.sql_text import literal

_FIRST_MARGIN_ROWS = 16
_MOST_MARGIN_ROWS = 1024
_ALL_ROWS = 2**60


def connect(database: Path | None = None) -> duckdb.DuckDBPyConnection:
    """Sorts NULLs as pxq does, and downloads nothing."""
    return duckdb.connect(
        str(database or ":memory:"),
        config={
            "default_null_order": "nulls_last_on_asc_first_on_desc",
            "autoinstall_known_extensions": False,
        },
    )


def reference_answer(
    connection: duckdb.DuckDBPyConnection, query: str, overflow_file: Path | None = None
) -> Answer:
    """Where a LIMIT or OFFSET cuts through a tie, an engine may keep any of the tied rows. So the
    slice is widened until both of its edges lie beyond the ties. Ties of very many rows go to the
    overflow file, if there is one."""
    tail = read_tail(query)
    tail, keys = tail.with_keys_selected(connection.sql(tail.unsliced).columns)
    may_overflow = overflow_file and tail.limit is not None and keys.hidden_count == 0
    margin = _FIRST_MARGIN_ROWS if tail.order_keys or may_overflow else _ALL_ROWS
    while (answer := _answer_with_margin(connection, tail, keys, margin)) is None:
        margin *= 8
        if overflow_file and may_overflow and margin > _MOST_MARGIN_ROWS:
            connection.sql(tail.unsliced).write_parquet(str(overflow_file))
            rows = connection.execute(query).fetchall()
            return Answer(rows, keys.positions, find_similar=partial(_find_similar, overflow_file))
    return answer


def _find_similar(file: Path, rows: Sequence[TextRow]) -> Sequence[Row]:
    """Those of the file's rows whose every exact value is in that column of the given rows."""
    with connect() as connection:
        similar = connection.read_parquet(str(file))
        for index, column_type in enumerate(similar.types):
            if column_type.id in ("double", "float"):
                continue
            texts = ["NULL" if (text := row[index]) is None else literal(text) for row in rows]
            values = ", ".join(f"TRY_CAST({text} AS {column_type})" for text in texts)
            similar = similar.filter(f"#{index + 1} IN ({values}) OR #{index + 1} IS NULL")
        return similar.fetchall()


def _answer_with_margin(
    connection: duckdb.DuckDBPyConnection, tail: QueryTail, keys: SortColumns, margin: int
) -> Answer | None:
    start = min(margin, tail.offset)
    stop = None if tail.limit is None else start + tail.limit
    query = tail.unsliced
    if stop is not None:
        query += f"\nLIMIT {stop + margin}"
    if tail.offset > start:
        query += f"\nOFFSET {tail.offset - start}"
    rows: Sequence[Row] = connection.execute(query).fetchall()
    order_columns = keys.positions
    if kept := rows[start:stop]:
        if tail.offset > start and is_tie(rows[0], kept[0], order_columns):
            return None
        is_cut_short = stop is not None and len(rows) == stop + margin
        if is_cut_short and is_tie(rows[-1], kept[-1], order_columns):
            return None
    return Answer(rows, order_columns, start, stop, keys.hidden_count)
