"""COPY TO: other programs read what was written, in its order, and a failure leaves nothing."""

import json
import math
import os
import random
import resource
import stat
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars
import pyarrow
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet
import pytest

from tests.harness.launch import Launch
from tests.harness.reference import connect
from tests.harness.session import Session, StatementError
from tests.harness.sql_text import literal

DUCKDB = connect()
ROWS = 6000
AWKWARD_TEXTS = [
    "",
    "a,b",
    'say "hi"',
    "two\nlines\r\n",
    " back\\slash ",
    "é€😀",
    "\x01",
    "x" * 700,
]
BIG = Decimal("9" * 28 + "." + "9" * 10)
EDGES: dict[str, list[Any]] = {
    "BOOLEAN": [True, False],
    "SMALLINT": [-(2**15), 2**15 - 1, 0],
    "INTEGER": [-(2**31), 2**31 - 1, 99_999_999, 100_000_000],
    "BIGINT": [-(2**63), 2**63 - 1, -1],
    "DECIMAL(9,2)": [Decimal("-9999999.99"), Decimal("0.05"), Decimal("-0.50")],
    "DECIMAL(18,9)": [Decimal("999999999.999999999"), Decimal("-0.000000001")],
    "DECIMAL(38,10)": [BIG, BIG.copy_negate(), Decimal("0.5")],
    "REAL": [1.5, -0.25, math.inf],
    "DOUBLE": [0.1, -1e300, 5e-324, -math.inf],
    "TEXT": AWKWARD_TEXTS,
    "BYTEA": [b"", b"\x00\xff"],
    "DATE": [date(1, 1, 1), date(9999, 12, 31), date(2024, 2, 29)],
    "TIME": [time(0), time(23, 59, 59, 999999)],
    "TIMESTAMP": [datetime(1, 1, 1), datetime(9999, 12, 31, 23, 59, 59, 999999)],
    "TIMESTAMPTZ": [datetime(1969, 12, 31, 23, 59, 59, 500000, UTC)],
}
# Both engines compute these alike. They call for every encoding, with and without NULLs.
SHAPES = """SELECT CAST(i AS BIGINT) AS i, CAST(i * 7919 % 100003 AS INTEGER) AS scattered,
    CAST(i % 7 * 1000003 AS BIGINT) AS few, CAST(i * i * i * i * 997 AS BIGINT) AS wide,
    CASE WHEN i % 3 > 0 THEN CAST(i % 5000 AS INTEGER) END AS gaps,
    CAST(floor(i / 500) * 100 AS INTEGER) AS runs, CAST(i % 9 AS DOUBLE) / 4 AS quarter,
    CAST(i % 4 AS DECIMAL(38, 20)) AS long_decimal, CAST(i AS DECIMAL(30, 2)) AS short_decimal,
    CASE WHEN i % 11 > 0 THEN 'text ' || i END AS varied, CAST(NULL AS INTEGER) AS nothing,
    CASE i % 50 WHEN 0 THEN NULL WHEN 1 THEN '' ELSE 'k' || i % 20 END AS coded,
    CASE WHEN i % 5 > 0 THEN i % 2 = 0 END AS flag
    FROM generate_series(1, {rows}) AS g(i)"""


@pytest.fixture(scope="module")
def pxq(launch: Launch) -> Iterator[Session]:
    with Session(launch.with_settings(default_dop=4, extent_rows=331, batch_rows=101)) as session:
        session.execute(f"CREATE TABLE shapes AS {SHAPES.format(rows=ROWS)}")
        columns = ", ".join(f"c{index} {name}" for index, name in enumerate(EDGES))
        rows = ", ".join(f"({', '.join(map(as_sql, row))})" for row in edge_rows())
        session.execute(f"CREATE TABLE edges (k INT, {columns}); INSERT INTO edges VALUES {rows}")
        yield session


def edge_rows() -> list[tuple[Any, ...]]:
    columns = [[*values, None] for values in EDGES.values()]
    return [(row, *(values[row % len(values)] for values in columns)) for row in range(40)]


def as_sql(value: object) -> str:
    if isinstance(value, bytes):
        return f"'\\x{value.hex()}'"
    return "NULL" if value is None else literal(str(value))


def tuples(table: pyarrow.Table) -> list[tuple[Any, ...]]:
    return [tuple(row.values()) for row in table.to_pylist()]


def shapes(tail: str = "", rows: int = ROWS) -> list[tuple[Any, ...]]:
    return DUCKDB.sql(f"SELECT * FROM ({SHAPES.format(rows=rows)}) {tail}").fetchall()


def failure(pxq: Session, statement: str) -> str:
    with pytest.raises(StatementError) as raised:
        pxq.execute(statement)
    return raised.value.sqlstate


def assert_parquet_holds(path: Path, expected: list[tuple[Any, ...]]) -> None:
    assert tuples(pyarrow.parquet.read_table(path)) == expected
    assert tuples(DUCKDB.read_parquet(str(path)).to_arrow_table()) == expected
    assert tuples(polars.read_parquet(path).to_arrow()) == expected


def assert_statistics_are_exact(path: Path) -> None:
    file = pyarrow.parquet.ParquetFile(path)
    for group in range(file.num_row_groups):
        for index, column in enumerate(file.read_row_group(group).columns):
            statistics = file.metadata.row_group(group).column(index).statistics
            values = column.drop_null().to_pylist()
            assert statistics.null_count == column.null_count
            if statistics.has_min_max:
                assert (statistics.min, statistics.max) == (min(values), max(values))
            else:
                assert not values or AWKWARD_TEXTS[-1] in values


@pytest.mark.parametrize("codec", ["snappy", "none", "gzip", "zstd", "lz4", "brotli"])
def test_parquet_keeps_every_type(pxq: Session, tmp_path: Path, codec: str) -> None:
    path = tmp_path / "edges.parquet"
    pxq.execute(f"COPY (SELECT * FROM edges ORDER BY k) TO '{path}' (COMPRESSION {codec})")
    assert_parquet_holds(path, edge_rows())
    assert_statistics_are_exact(path)


def test_parquet_encodings_and_row_groups(pxq: Session, launch: Launch, tmp_path: Path) -> None:
    path = tmp_path / "shapes.parquet"
    pxq.execute(f"COPY (SELECT * FROM shapes ORDER BY i) TO '{path}' (ROW_GROUP_SIZE 2500)")
    assert_parquet_holds(path, shapes())
    assert_statistics_are_exact(path)
    chunks = f"FROM parquet_metadata('{path}') ORDER BY row_group_id"
    sizes = DUCKDB.sql(f"SELECT DISTINCT row_group_id, row_group_num_rows {chunks}").fetchall()
    assert sizes == [(0, 2500), (1, 2500), (2, 1000)]
    encodings = DUCKDB.sql(f"SELECT encodings {chunks}").fetchall()
    last_encodings = {names.split(", ")[-1] for (names,) in encodings}
    assert last_encodings == {"PLAIN", "RLE_DICTIONARY", "DELTA_BINARY_PACKED"}

    pxq.execute(f"COPY (SELECT * FROM shapes WHERE i % 10 = 0) TO '{path}'")
    assert pyarrow.parquet.ParquetFile(path).num_row_groups <= max(launch.workers, 1)
    written = tuples(pyarrow.parquet.read_table(path))
    assert (sorted(written) if launch.workers else written) == shapes("WHERE i % 10 = 0")


def test_parquet_pages_nan_and_types_held_as_text(pxq: Session, tmp_path: Path) -> None:
    path = tmp_path / "odd.parquet"
    pxq.execute(
        "COPY (SELECT CASE WHEN i % 3 > 0 THEN repeat('ab', 4000) || i END AS long_text, "
        "CAST(CASE WHEN i = 9 THEN 'NaN' ELSE '1' END AS DOUBLE) AS real, NULL AS bare, "
        "INTERVAL '-1.000001' SECOND AS span, ARRAY[1, 2] AS list "
        f"FROM generate_series(1, 600) AS g(i) ORDER BY i) TO '{path}'"
    )
    table = pyarrow.parquet.read_table(path)
    texts = [f"{'ab' * 4000}{i}" if i % 3 else None for i in range(1, 601)]
    assert table["long_text"].to_pylist() == texts
    assert tuples(table)[0][1:] == (1, None, "-00:00:01.000001", "{1,2}")
    assert DUCKDB.sql(f"SELECT count(*) FROM '{path}' WHERE real > 2").fetchall() == [(1,)]


@pytest.mark.parametrize("ending", ["", ".gz", ".zst"])
def test_text_formats_keep_values_and_order(pxq: Session, tmp_path: Path, ending: str) -> None:
    types = DUCKDB.sql(SHAPES.format(rows=0))
    columns = dict(zip(types.columns, map(str, types.types), strict=True))
    path = tmp_path / f"shapes.csv{ending}"
    pxq.execute(f"COPY shapes TO '{path}' (HEADER)")
    read = (
        f"FROM read_csv('{path}', columns = {columns}, header = true, allow_quoted_nulls = false)"
    )
    assert DUCKDB.sql(read).fetchall() == shapes()
    assert pyarrow.csv.read_csv(path)["i"].to_pylist() == list(range(1, ROWS + 1))
    assert polars.read_csv(path)["coded"].to_list() == [row[11] for row in shapes()]

    path = tmp_path / f"edges.jsonl{ending}"
    pxq.execute(f"COPY (SELECT k, c9, c6, c8 FROM edges ORDER BY k) TO '{path}'")
    lines = pyarrow.input_stream(path).read().splitlines()
    objects = [json.loads(line, parse_float=Decimal) for line in lines]
    read_back = [(o["k"], o["c9"], o["c6"], o["c8"] and float(o["c8"])) for o in objects]
    assert read_back == [(row[0], row[10], row[7], row[9]) for row in edge_rows()]


def test_doubles_have_their_shortest_digits(pxq: Session, tmp_path: Path) -> None:
    powers = [2.0**exponent for exponent in range(-1074, 1024)]
    edges = [1e23, 9007199254740993.0, sys.float_info.max, *(5e-324 * n for n in range(1, 50))]
    generator = random.Random(1)
    reals = [*edges, *powers, *(power * generator.uniform(1, 2) for power in powers)]
    pyarrow.parquet.write_table(pyarrow.table({"x": reals}), tmp_path / "in.parquet")
    pxq.execute(f"COPY (SELECT * FROM '{tmp_path}/in.parquet') TO '{tmp_path}/out.csv'")
    written = (tmp_path / "out.csv").read_text().split()
    assert list(map(Decimal, written)) == [Decimal(repr(real)) for real in reals]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.parquet/"])
@pytest.mark.parametrize("table", ["edges", "shapes"])
def test_pxq_reads_it_back(pxq: Session, tmp_path: Path, table: str, name: str) -> None:
    pxq.execute(
        f"COPY {table} TO '{tmp_path}/{name}'; "
        f"CREATE OR REPLACE TABLE back AS SELECT * FROM {table} LIMIT 0; "
        f"COPY back FROM '{tmp_path}/{name}'"
    )
    assert pxq.rows("SELECT * FROM back ORDER BY 1") == pxq.rows(
        f"SELECT * FROM {table} ORDER BY 1"
    )


def test_csv_quotes_what_inference_would_misread(pxq: Session, tmp_path: Path) -> None:
    texts = ["\ufeffmark", "a;b", "c;d", " ", "e|f"]
    rows = ", ".join(f"({literal(text)})" for text in texts)
    pxq.execute(f"COPY (VALUES {rows}) TO '{tmp_path}/lone.csv'")
    read = f"SELECT * FROM read_csv('{tmp_path}/lone.csv', header => false)"
    assert [text for (text,) in pxq.rows(read)] == texts
    for first, second in [("a;1", "b;2"), ("'a'", "'b'")]:
        pairs = f"VALUES ({literal(first)}, 1), ({literal(second)}, 2)"
        pxq.execute(f"COPY ({pairs}) TO '{tmp_path}/pairs.csv'")
        read = f"SELECT * FROM '{tmp_path}/pairs.csv' ORDER BY 2"
        assert pxq.rows(read) == [(first, "1"), (second, "2")]


@pytest.mark.parametrize("options", ["", ", WRITE_PARTITION_COLUMNS"])
def test_csv_partitions_read_back(pxq: Session, tmp_path: Path, options: str) -> None:
    pxq.execute(
        "CREATE OR REPLACE TABLE people (land TEXT, name TEXT); "
        "INSERT INTO people VALUES ('no', 'Ann'), ('no', 'NA'), ('pe', ''); "
        f"COPY people TO '{tmp_path}' (PARTITION_BY land{options}); "
        f"TRUNCATE people; COPY people FROM '{tmp_path}'"
    )
    for source in ("people", f"'{tmp_path}'"):
        rows = pxq.rows(f"SELECT land, name FROM {source} ORDER BY name")
        assert rows == [("pe", ""), ("no", "Ann"), ("no", "NA")]


@pytest.mark.parametrize("name", ["one.csv", "one.parquet", "folder.csv/", "folder.parquet/"])
def test_order_by_is_kept(pxq: Session, tmp_path: Path, name: str) -> None:
    """There are enough rows for each worker to sort a range of them."""
    numbers = "SELECT i FROM generate_series(1, 30000) AS g(i) ORDER BY i % 100, i DESC"
    assert pxq.execute(f"COPY ({numbers}) TO '{tmp_path}/{name}'").tag == "COPY 30000"
    files = sorted(str(path) for path in tmp_path.rglob("*") if path.is_file())
    reader = DUCKDB.read_csv if "csv" in name else DUCKDB.read_parquet
    assert reader(files).fetchall() == DUCKDB.sql(numbers).fetchall()


def test_order_is_kept_with_little_memory(tmp_path: Path) -> None:
    """The first granule is slow, so the other servers get further ahead than they can hold."""
    rows = (
        "SELECT i, md5(CAST(i AS TEXT)) AS digest FROM generate_series(1, 400000) AS g(i) "
        "WHERE CASE WHEN i = 1 THEN pg_sleep(i * 0.2) IS NULL OR i = 1 ELSE true END"
    )
    with Session(Launch(settings={"default_dop": 3, "memory_limit": "64MB"})) as session:
        for name, read in {
            "o.csv": pyarrow.csv.read_csv,
            "o.pq": pyarrow.parquet.read_table,
        }.items():
            header = "(HEADER)" if name == "o.csv" else ""
            session.execute(f"COPY ({rows}) TO '{tmp_path}/{name}' {header}")
            assert read(tmp_path / name)["i"].to_pylist() == list(range(1, 400001))


def test_no_rows_still_give_the_columns(pxq: Session, tmp_path: Path) -> None:
    copy = f"COPY (SELECT i, coded FROM shapes WHERE i < 0) TO '{tmp_path}"
    pxq.execute(f"{copy}/a.parquet'; {copy}/b/' (HEADER); {copy}/c.json.gz'")
    assert_parquet_holds(tmp_path / "a.parquet", [])
    assert pyarrow.parquet.read_schema(tmp_path / "a.parquet").names == ["i", "coded"]
    assert [path.read_text() for path in (tmp_path / "b").iterdir()] == ["i,coded\n"]
    assert pyarrow.input_stream(tmp_path / "c.json.gz").read() == b""


def test_partition_values_stay_text(pxq: Session, tmp_path: Path) -> None:
    keys = ["../up", "a/b=c", "50%41", "", " ", "é*?", "NULL", None]
    rows = ", ".join(f"({number}, {as_sql(key)})" for number, key in enumerate(keys))
    folder = tmp_path / "out"
    pxq.execute(
        f"COPY (SELECT * FROM (VALUES {rows}) v(n, k)) TO '{folder}' "
        "(FORMAT parquet, PARTITION_BY k)"
    )
    assert list(tmp_path.iterdir()) == [folder]
    assert (folder / "k=..%2Fup").is_dir()
    expected = list(enumerate(keys))
    assert (
        sorted(tuples(pyarrow.dataset.dataset(folder, partitioning="hive").to_table())) == expected
    )
    assert DUCKDB.sql(f"FROM '{folder}/*/*.parquet' ORDER BY n").fetchall() == expected
    assert [key for (key,) in pxq.rows(f"SELECT k FROM '{folder}' ORDER BY n")] == keys


def test_partitions_hold_their_rows_in_order(pxq: Session, tmp_path: Path) -> None:
    pxq.execute(
        f"COPY (SELECT * FROM shapes ORDER BY scattered) TO '{tmp_path}' "
        "(FORMAT parquet, PARTITION_BY (flag, few), WRITE_PARTITION_COLUMNS, ROW_GROUP_SIZE 20)"
    )
    files = sorted(map(str, (tmp_path / "flag=true" / "few=1000003").iterdir()))
    written = DUCKDB.read_parquet(files, hive_partitioning=False).fetchall()
    assert written == shapes("WHERE flag AND few = 1000003 ORDER BY scattered")
    assert len(list(tmp_path.glob("*/*"))) == 3 * 7
    assert DUCKDB.sql(f"SELECT count(*) FROM '{tmp_path}/*/*/*.parquet'").fetchall() == [(ROWS,)]


def test_more_partitions_than_memory_can_list(tmp_path: Path) -> None:
    """Files are finished early, so a partition has several."""
    rows = "SELECT i, i % 200 AS k FROM generate_series(1, 200000) AS g(i)"
    with Session(Launch(settings={"default_dop": 2, "memory_limit": "16MB"})) as session:
        session.execute(
            f"COPY ({rows}) TO '{tmp_path}' (FORMAT parquet, PARTITION_BY k, ROW_GROUP_SIZE 20)"
        )
    assert len(list(tmp_path.glob("*/*"))) > 200
    check = f"SELECT count(*), sum(i), bool_and(i % 200 = k) FROM '{tmp_path}/*/*.parquet'"
    assert DUCKDB.sql(check).fetchall() == [(200000, 200000 * 200001 // 2, True)]


def test_a_folder_is_replaced_only_on_request(pxq: Session, tmp_path: Path) -> None:
    folder = tmp_path / "out"
    pxq.execute(f"COPY (SELECT 1 AS a, 2 AS b) TO '{folder}' (PARTITION_BY (a))")
    folder.chmod(0o750)
    copy = f"COPY (SELECT 3 AS a, 4 AS b) TO '{folder}' (PARTITION_BY (a)"
    assert failure(pxq, f"{copy})") == "55006"
    (notes := folder / "a=1" / "notes.txt").write_text("mine")
    assert failure(pxq, f"{copy}, OVERWRITE)") == "55006"
    assert failure(pxq, f"COPY edges TO '{notes}' (OVERWRITE false)") == "55006"
    assert failure(pxq, f"COPY edges TO '{notes}' (PARTITION_BY k, OVERWRITE)") == "42809"
    assert notes.read_text() == "mine"
    notes.unlink()
    pxq.execute(f"{copy}, OVERWRITE)")
    assert [path.name for path in folder.iterdir()] == ["a=3"]
    assert [path.read_text() for path in folder.glob("*/*")] == ["b\n4\n"]
    assert stat.S_IMODE(folder.stat().st_mode) == 0o750
    assert list(tmp_path.iterdir()) == [folder]


def test_a_failure_leaves_what_was_there(pxq: Session, tmp_path: Path) -> None:
    (older := tmp_path / "old.parquet").write_text("old")
    older.chmod(0o440)
    failing = f"COPY (SELECT i, few, 1 / (i - {ROWS}) AS x FROM shapes) TO"
    for target in [f"'{older}'", f"'{tmp_path}/new/'", f"'{tmp_path}/new' (PARTITION_BY few)"]:
        assert failure(pxq, f"{failing} {target}") == "22012"
    pxq.execute("SET statement_timeout = 30")
    endless = "SELECT * FROM generate_series(1, 100000000000) AS g(i)"
    assert failure(pxq, f"COPY ({endless}) TO '{older}'") == "57014"
    pxq.execute("SET statement_timeout = 0")
    assert list(tmp_path.iterdir()) == [older]
    assert older.read_text() == "old"
    pxq.execute(f"COPY edges TO '{older}'")
    assert stat.S_IMODE(older.stat().st_mode) == 0o440


def test_running_out_of_room_leaves_nothing(pxq: Session, tmp_path: Path) -> None:
    limits = {pid: resource.prlimit(pid, resource.RLIMIT_FSIZE) for pid in pxq.ranks()}
    try:
        for pid, (_, hard) in limits.items():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (20_000, hard))
        for name in ["a.csv", "a.parquet", "a/"]:
            with pytest.raises(StatementError, match=f'could not write "{tmp_path}/a'):
                pxq.execute(f"COPY shapes TO '{tmp_path}/{name}'")
    finally:
        for pid, limit in limits.items():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, limit)
    assert list(tmp_path.iterdir()) == []


def test_a_pipe_takes_parquet(pxq: Session, tmp_path: Path) -> None:
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        pxq.execute(f"COPY (SELECT * FROM shapes ORDER BY i DESC) TO '{pipe}' (FORMAT parquet)")
    table = pyarrow.parquet.read_table(pyarrow.BufferReader(received.result()))
    assert tuples(table) == shapes("ORDER BY i DESC")


def test_what_makes_no_sense_is_refused(pxq: Session, tmp_path: Path) -> None:
    refusals = {
        "edges TO '{}/a.csv' (COMPRESSION snappy)": "0A000",
        "edges TO '{}/a.csv' (ROW_GROUP_SIZE 10)": "0A000",
        "edges TO '{}/a.parquet' (HEADER)": "0A000",
        "edges TO '{}/a.parquet' (COMPRESSION_LEVEL 3)": "0A000",
        "edges TO '{}/a.parquet' (ROW_GROUP_SIZE 0)": "22023",
        "edges TO '{}/a' (FORMAT avro)": "0A000",
        "edges TO '{}/a' (PARTITION_BY (absent))": "42703",
        "edges TO '{}/a' (PARTITION_BY (k, k))": "42701",
        "edges (k) TO '{}/a' (PARTITION_BY k)": "22023",
        "(SELECT k, k FROM edges) TO '{}/a.json'": "42701",
    }
    assert {copy: failure(pxq, f"COPY {copy.format(tmp_path)}") for copy in refusals} == refusals
    assert list(tmp_path.iterdir()) == []
