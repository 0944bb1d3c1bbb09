"""First inputs for the readers of files. They are small, so that most bytes are structure."""

import io
import itertools
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import pyarrow
import pyarrow.parquet

_CSV_ROWS = [
    ["a", "b", "c", "d", "e", "f"],
    ["1", "plain", "2024-02-29", "12.50", "1e3", "2024-02-29 10:00:00"],
    ["-2", '"two\nlines"', "2024-03-01", "0.05", "NaN", "2024-02-29T10:00:00.5+01:00"],
    ["", '"say ""é"""', "", "NA", "", ""],
]
_ODD_CSV = [
    "\ufeffA title\n\nwhen;amount;code;\n31 Jan 2024;1.234,50;007;\n;;;\n01 Feb 2024;2,5;008;\n",
    'day, ok, n\n31-JAN-24, true, "1,234,567"\n  \n01-FEB-24, no, n/a\n',
    "sep=|\r13/02/2024|10:30|'a\\'b'\r\n2024/01/31|23:59:59|99999999999999999999999\n",
    "one\n\n1\n2.5\nlate",
]
_INTEGER_ENCODINGS = ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"]
_TEXT_ENCODINGS = ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"]
_REAL_ENCODINGS = ["PLAIN", "BYTE_STREAM_SPLIT"]
_PARQUET_COLUMNS: list[tuple[Any, list[Any], list[str]]] = [
    (pyarrow.bool_(), [True, False], ["PLAIN", "RLE"]),
    (pyarrow.int8(), [1, -7], ["PLAIN"]),
    (pyarrow.int32(), [1, 2, -70000], _INTEGER_ENCODINGS),
    (pyarrow.int64(), [1, 2**40], _INTEGER_ENCODINGS),
    (pyarrow.uint64(), [1, 2**63], ["PLAIN"]),
    (pyarrow.float32(), [0.5, float("nan")], _REAL_ENCODINGS),
    (pyarrow.float64(), [0.5, 3.0], _REAL_ENCODINGS),
    (pyarrow.string(), ["", "3 é", "3 éclairs"], _TEXT_ENCODINGS),
    (pyarrow.binary(3), [b"abc", b"ab\xff"], ["PLAIN", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"]),
    (pyarrow.decimal128(30, 2), [Decimal("-1.25"), Decimal(10**25)], ["PLAIN"]),
    (pyarrow.date32(), [date(2024, 2, 29)], ["PLAIN"]),
    (pyarrow.time32("ms"), [time(10, 30)], ["PLAIN"]),
    (pyarrow.timestamp("ns", "UTC"), [datetime(2024, 2, 29, 10)], ["PLAIN"]),
]


def csv() -> Iterator[bytes]:
    for delimiter, line_end in itertools.product(",;\t|", ["\n", "\r\n"]):
        for rows in (_CSV_ROWS, _CSV_ROWS[1:]):
            yield "".join(delimiter.join(row) + line_end for row in rows).encode()
    for text in _ODD_CSV:
        yield text.encode()
    for codec in ("gzip", "zstd"):
        yield pyarrow.compress(_ODD_CSV[0].encode(), codec, asbytes=True)


def parquet() -> Iterator[bytes]:
    for kind, values, encodings in _PARQUET_COLUMNS:
        table = pyarrow.table({"a": pyarrow.array([*values, None] * 5 + values[:1] * 20, kind)})
        yield _parquet_file(table, row_group_size=20)
        for encoding, version in itertools.product(encodings, ["1.0", "2.0"]):
            yield _parquet_file(
                table, use_dictionary=False, column_encoding=encoding, data_page_version=version
            )
    mixed = pyarrow.table({"a": [1, 2, 3], "b": ["x", None, "x"], "c": [datetime(2024, 1, 1)] * 3})
    for codec in ("snappy", "gzip", "zstd", "lz4", "brotli"):
        yield _parquet_file(mixed, compression=codec, data_page_version="2.0")
    yield _parquet_file(mixed, use_deprecated_int96_timestamps=True, write_page_checksum=True)
    yield _parquet_file(pyarrow.table({"a": [1], "b": [[1, 2]], "c": [{"d": 1}]}))


def _parquet_file(table: pyarrow.Table, compression: str = "none", **options: object) -> bytes:
    file = io.BytesIO()
    pyarrow.parquet.write_table(table, file, compression=compression, store_schema=False, **options)
    return file.getvalue()
