"""Parquet files that other programs wrote, compared with what pyarrow reads from them."""

import datetime
import random
import uuid
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.end_to_end.support import needs_shared
from tests.harness.launch import Launch
from tests.harness.paths import SHARED
from tests.harness.session import Session, StatementError
from tests.harness.sql_text import literal

_CORPUS = SHARED / "suites" / "parquet"
_ROW_COUNT = 400


@pytest.fixture(scope="module")
def pxq() -> Iterator[Session]:
    with Session(Launch()) as session:
        yield session


def _parser_for(kind: pa.DataType) -> Callable[[str], object]:
    """From pxq's text to pyarrow's value. Numbers go by their repr, which tells NaN and -0.0."""
    parsers: list[tuple[Callable[[pa.DataType], bool], Callable[[str], object]]] = [
        (pa.types.is_boolean, lambda text: text == "true"),
        (pa.types.is_integer, int),
        (pa.types.is_decimal, Decimal),
        (pa.types.is_float64, lambda text: repr(float(text))),
        (pa.types.is_floating, lambda text: repr(pa.scalar(float(text), pa.float32()).as_py())),
        (pa.types.is_timestamp, datetime.datetime.fromisoformat),
        (pa.types.is_date, datetime.date.fromisoformat),
        (pa.types.is_time, datetime.time.fromisoformat),
        (lambda other: "binary" in str(other), lambda text: bytes.fromhex(text[2:])),
        (lambda other: other == pa.uuid(), uuid.UUID),
    ]
    return next((parser for suits, parser in parsers if suits(kind)), str)


def _values_of(column: pa.ChunkedArray) -> list[object]:
    if pa.types.is_floating(column.type):
        numbers = column.cast(pa.float64()).to_pylist()
        return [None if number is None else repr(number) for number in numbers]
    return list(column.to_pylist())


def _assert_reads_as_pyarrow(session: Session, path: Path) -> None:
    _assert_holds(session, path, pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read())


def _assert_holds(session: Session, path: Path, table: pa.Table) -> None:
    flat = [field for field in table.schema if not pa.types.is_nested(field.type)]
    names = "".join(f', "{field.name}"' for field in flat)
    rows = session.rows(f"SELECT /*+ NO_PARALLEL */ 1{names} FROM {literal(path)}")
    assert len(rows) == table.num_rows, path.name
    for place, field in enumerate(flat, 1):
        parse = _parser_for(field.type)
        found = [None if (text := row[place]) is None else parse(text) for row in rows]
        assert found == _values_of(table[field.name]), (path.name, field.name)


@needs_shared(_CORPUS)
def test_the_public_corpus(pxq: Session) -> None:
    paths = sorted(_CORPUS.glob("*/*.parquet"))
    assert paths
    for path in paths:
        if path.stem != "int96_from_spark":  # Python has no year 290000
            _assert_reads_as_pyarrow(pxq, path)


@needs_shared(_CORPUS)
def test_int96_beyond_the_calendar(pxq: Session) -> None:
    source = literal(_CORPUS / "flat" / "int96_from_spark.parquet")
    assert pxq.rows(f"SELECT a, epoch_us(a) FROM {source}") == [
        ("2024-01-01 20:34:56.123456", "1704141296123456"),
        ("2024-01-01 01:00:00", "1704070800000000"),
        ("9999-12-31 03:00:00", "253402225200000000"),
        ("2024-12-30 23:00:00", "1735599600000000"),
        (None, None),
        ("290000-12-30 23:00:00", "9089380393200000000"),
    ]
    assert pxq.value(f"SELECT max(year(a)) FROM {source} WHERE a < DATE '9999-01-01'") == "2024"
    with pytest.raises(StatementError, match="after the year 9999"):
        pxq.execute(f"SELECT year(a) FROM {source}")


def _every_type() -> pa.Table:
    """Each type twice: all different and without NULLs, and then with runs and NULLs."""
    draw = random.Random(1)

    def integers(low: int, high: int) -> Callable[[], int]:
        return lambda: draw.choice([low, high, draw.randint(low, high), draw.randint(0, 100)])

    def decimals(digits: int, scale: int) -> Callable[[], Decimal]:
        return lambda: Decimal(f"{integers(1 - 10**digits, 10**digits - 1)()}e-{scale}")

    def reals() -> float:
        return draw.choice([draw.uniform(-9, 9), -0.0, float("nan"), float("inf"), 2.0**-20])

    makers: list[tuple[pa.DataType, Callable[[], object]]] = [
        (pa.bool_(), lambda: draw.random() < 0.3),
        (pa.int8(), integers(-128, 127)),
        (pa.uint16(), integers(0, 2**16 - 1)),
        (pa.int32(), integers(-(2**31), 2**31 - 1)),
        (pa.uint32(), integers(0, 2**32 - 1)),
        (pa.int64(), integers(-(2**63), 2**63 - 1)),
        (pa.int64(), lambda: 10**15 + draw.randint(0, 200)),
        (pa.uint64(), integers(0, 2**64 - 1)),
        (pa.float32(), reals),
        (pa.float64(), reals),
        (pa.decimal128(4, 1), decimals(4, 1)),
        (pa.decimal128(15, 2), lambda: Decimal(draw.randint(-50, 50))),
        (pa.decimal128(24, 3), decimals(24, 3)),
        (pa.decimal128(38, 10), decimals(38, 10)),
        (pa.string(), lambda: "é,a\n"[: draw.randint(0, 4)] * draw.randint(0, 40)),
        (pa.binary(), lambda: draw.randbytes(draw.randint(0, 5))),
        (pa.date32(), integers(-719162, 2932896)),
        (pa.time32("ms"), integers(0, 86399999)),
        (pa.time64("ns"), lambda: 1000 * draw.randint(0, 86399999999)),
        (pa.timestamp("ms"), integers(-(10**12), 10**13)),
        (pa.timestamp("us", "UTC"), integers(-(10**15), 10**16)),
        (pa.timestamp("ns"), lambda: 1000 * draw.randint(-(10**15), 10**15)),
    ]
    columns = {}
    for number, (kind, make) in enumerate(makers):
        columns[f"all{number}"] = pa.array([make() for _ in range(_ROW_COUNT)], kind)
        few = [None, None, *(make() for _ in range(5))]
        runs = [value for _ in range(200) for value in [draw.choice(few)] * draw.choice([1, 1, 19])]
        columns[f"few{number}"] = pa.array(runs[:_ROW_COUNT], kind)
    return pa.table(columns)


def _encodings(path: Path, by_type: dict[str, str]) -> dict[str, str]:
    return {
        column.name: by_type[column.physical_type]
        for column in pq.ParquetFile(path).schema
        if column.physical_type in by_type
    }


def test_what_pyarrow_writes(pxq: Session, tmp_path: Path) -> None:
    table = _every_type()
    table = table.append_column("half", table["few8"].cast(pa.float16()))
    table = table.append_column("nothing", pa.nulls(_ROW_COUNT))
    table = table.append_column("id", pa.array([bytes(range(240, 256))] * _ROW_COUNT, pa.uuid()))
    pq.write_table(table, usual := tmp_path / "usual.parquet")
    _assert_reads_as_pyarrow(pxq, usual)
    deltas = dict.fromkeys(["INT32", "INT64"], "DELTA_BINARY_PACKED")
    deltas |= dict.fromkeys(["BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"], "DELTA_BYTE_ARRAY")
    fixed = ["INT32", "INT64", "FLOAT", "DOUBLE", "FIXED_LEN_BYTE_ARRAY"]
    splits = dict.fromkeys(fixed, "BYTE_STREAM_SPLIT") | {"BYTE_ARRAY": "DELTA_LENGTH_BYTE_ARRAY"}
    small_pages = {"data_page_size": 64, "write_batch_size": 37, "row_group_size": 310}
    variants: list[dict[str, Any]] = [
        {"compression": "gzip", "dictionary_pagesize_limit": 300, "write_page_checksum": True},
        {"compression": "zstd", "data_page_version": "2.0", "store_decimal_as_integer": True},
        {"compression": "lz4", "use_dictionary": False, "use_deprecated_int96_timestamps": True},
        {
            "compression": "none",
            "use_dictionary": False,
            "column_encoding": _encodings(usual, deltas),
        },
        {
            "compression": "brotli",
            "compression_level": 1,
            "data_page_version": "2.0",
            "use_dictionary": False,
            "column_encoding": _encodings(usual, splits),
        },
    ]
    for number, options in enumerate(variants):
        pq.write_table(table, path := tmp_path / f"{number}.parquet", **small_pages, **options)
        _assert_reads_as_pyarrow(pxq, path)


def test_what_duckdb_and_polars_write(pxq: Session, tmp_path: Path) -> None:
    table = _every_type()
    polars.DataFrame(table).write_parquet(path := tmp_path / "t.parquet")
    _assert_reads_as_pyarrow(pxq, path)
    for version in ("v1", "v2"):
        duckdb.from_arrow(table).query(
            "t", f"COPY t TO {literal(path)} (PARQUET_VERSION {version})"
        )
        _assert_holds(pxq, path, table)


def test_types_that_pyarrow_reads_otherwise(pxq: Session, tmp_path: Path) -> None:
    path = tmp_path / "other.parquet"
    values = "INTERVAL '14 months 3 days 1.5 seconds', '{\"a\": 1}'::JSON, 'b'::ENUM ('a', 'b')"
    duckdb.execute(f"COPY (SELECT {values}) TO {literal(path)}")
    assert pxq.rows(f"SELECT * FROM {literal(path)}") == [
        ("1 year 2 mons 3 days 00:00:01.5", '{"a": 1}', "b")
    ]
    wide = pa.array([Decimal("-1.5e40")], pa.decimal256(50, 2))
    pq.write_table(pa.table({"wide": wide, "fine": pa.array([-1], pa.timestamp("ns"))}), path)
    assert pxq.rows(f"SELECT * FROM {literal(path)}") == [
        ("-1.5e+40", "1969-12-31 23:59:59.999999")
    ]
