"""The cases that are not small queries on a warm engine: changes, files, results and starts."""

from bench.breadth.case import Case, Kind
from bench.breadth.data import VISITS_SCHEMA
from bench.breadth.operator_queries import QUERIES

CLEAN_UP = "DROP TABLE IF EXISTS changed; DROP TABLE IF EXISTS news"

_ROWS = "SELECT id, token, amount, country, happened FROM events"
_DIGEST = """SELECT count(*), sum(id), sum(token % 1009), sum(amount * (id % 101)),
    sum(length(country) * (id % 7)), min(happened), max(happened) FROM """
_VISITS_DIGEST = "SELECT count(*), sum(length), min(began), max(ended), max(written) FROM changed"
_COPY = f"CREATE TABLE changed AS {_ROWS}"
_WARM_COPY = f"{_COPY}; {_DIGEST} changed"
_TENTH = "token % 10 = $digit"
_NO_VISITS = f"CREATE TABLE changed ({VISITS_SCHEMA})"


def _change(statement: str, setup: str = "", check: str = f"{_DIGEST} changed") -> Case:
    return Case(statement, Kind.CHANGE, f"{CLEAN_UP}; {setup}", check)


def _export(extension: str, options: str) -> Case:
    file = f"'$scratch/out.{extension}'"
    typed = f"(SELECT * REPLACE (amount::DECIMAL(12,2) AS amount) FROM {file})"
    return Case(f"COPY ({_ROWS}) TO {file} ({options})", Kind.EXPORT, check=_DIGEST + typed)


def _sort(columns: str, order: str) -> Case:
    """A file takes every row in order, at less cost than any client."""
    file = "'$scratch/out.parquet'"
    return Case(
        f"COPY (SELECT {columns} FROM events ORDER BY {order}) TO {file} "
        "(COMPRESSION uncompressed)",
        Kind.EXPORT,
        check=f"""SELECT count(*), sum(hash(file_row_number, {columns}))
            FROM read_parquet({file}, file_row_number = true)""",
    )


def _result(columns: str, tail: str = "") -> Case:
    return Case(f"SELECT {columns} FROM events WHERE id < $returned {tail}", Kind.RESULT)


CASES = {
    "sort_integers": _sort("account_key, id", "account_key, id"),
    "sort_doubles": _sort("reading, id", "reading DESC, id"),
    "sort_texts": _sort("message, id", "message, id"),
    "sort_nulls_and_payload": _sort("remark, coupon, token, city, amount", "remark, coupon, token"),
    "result_numbers": _result("id, token, amount, reading"),
    "result_texts": _result("id, email, remark, happened"),
    "result_sorted": _result("token, page, country", "ORDER BY token"),
    "result_wide": Case("SELECT * FROM wide WHERE id < $returned / 50", Kind.RESULT),
    "create_table_as": _change(_COPY),
    "create_index": _change(
        "CREATE INDEX by_token ON changed (token)",
        _WARM_COPY,
        f"{_DIGEST} changed WHERE token < $band",
    ),
    "insert_select": _change(
        f"INSERT INTO changed {_ROWS} WHERE channel <> $channel", f"{_COPY} WHERE id < 10"
    ),
    "insert_values": _change(
        "INSERT INTO changed VALUES (-1, $id, $amount, '$country', DATE '$day')",
        f"{_COPY} WHERE id < 10",
    ),
    "update_all": _change("UPDATE changed SET amount = amount + $digit + 1", _WARM_COPY),
    "update_tenth": _change(
        f"UPDATE changed SET amount = amount + 1, country = '$word' WHERE {_TENTH}", _WARM_COPY
    ),
    "delete_tenth": _change(f"DELETE FROM changed WHERE {_TENTH}", _WARM_COPY),
    "merge": _change(
        """MERGE INTO changed USING news n ON (changed.token = n.token)
        WHEN MATCHED THEN UPDATE SET amount = n.amount + 1
        WHEN NOT MATCHED THEN INSERT VALUES (n.id, n.token, n.amount, n.country, n.happened)""",
        f"""{_COPY} WHERE NOT {_TENTH}; {_DIGEST} changed;
        CREATE TABLE news AS {_ROWS} WHERE token % 5 = $digit % 5; {_DIGEST} news""",
    ),
    "copy_in_csv": _change(
        "COPY changed FROM '$data/visits.csv' (FORMAT csv, HEADER true)", _NO_VISITS, _VISITS_DIGEST
    ),
    "copy_in_parquet": _change(
        "COPY changed FROM '$data/visits.parquet'", _NO_VISITS, _VISITS_DIGEST
    ),
    "copy_out_csv": _export("csv", "HEADER true"),
    "copy_out_parquet": _export("parquet", "COMPRESSION snappy"),
    "start_point": Case(QUERIES["filter_point"], Kind.START),
    "start_groups": Case(QUERIES["group_few_texts"], Kind.START),
    "first_query_numbers": Case(QUERIES["doubles"], Kind.FIRST_QUERY),
    "first_query_text": Case(QUERIES["like_infix"], Kind.FIRST_QUERY),
    "first_query_join": Case(QUERIES["join_selective"], Kind.FIRST_QUERY),
} | {
    f"planning_{name}": Case(f"EXPLAIN {QUERIES[name]}", Kind.PLANNING)
    for name in ("filter_lists", "filter_correlated", "lateral_top", "window_moving", "wide_sums")
}
