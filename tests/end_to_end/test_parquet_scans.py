"""Queries on sets of Parquet files: what is skipped, shared and cached, and what is refused."""

import struct
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.end_to_end.support import plan_steps
from tests.harness.answers import find_difference
from tests.harness.launch import Launch
from tests.harness.reference import connect, reference_answer
from tests.harness.session import Session, StatementError
from tests.harness.sql_text import literal


@pytest.fixture(scope="module")
def pxq(launch: Launch) -> Iterator[Session]:
    with Session(launch.with_settings(memory_limit="200MB")) as session:
        yield session


def _write(path: Path, columns: dict[str, Any], **options: object) -> str:
    path.parent.mkdir(exist_ok=True)
    pq.write_table(pa.table(columns), path, **options)
    return literal(path)


def _refusal(session: Session, query: str) -> str:
    with pytest.raises(StatementError) as raised:
        session.execute(query)
    return str(raised.value)


def _spoil_chunk(path: Path, group: int, column: int) -> None:
    """Reading it then fails, which shows what a statement leaves unread."""
    chunk = pq.read_metadata(path).row_group(group).column(column)
    with path.open("r+b") as file:
        file.seek(chunk.data_page_offset)
        file.write(b"\xff" * 8)


def _assert_agrees(session: Session, *queries: str) -> None:
    reference = connect()
    for query in queries:
        assert find_difference(reference_answer(reference, query), session.rows(query)) is None


def test_only_what_may_pass_is_read(pxq: Session, tmp_path: Path) -> None:
    keys = list(range(0, 600, 2))
    source = _write(path := tmp_path / "t.parquet", {"k": keys, "v": keys}, row_group_size=100)
    _spoil_chunk(path, group=2, column=0)
    _spoil_chunk(path, group=1, column=1)
    assert pxq.value(f"SELECT sum(v) FROM {source} WHERE k < 10") == "20"
    assert pxq.value(f"SELECT sum(v) FROM {source} WHERE k IN (4, 301)") == "4"
    assert pxq.value(f"SELECT count(*) FROM {source} WHERE k >= 400") == "100"
    assert pxq.value(f"SELECT sum(v) FROM {source} JOIN (VALUES (2), (8)) j(k) USING (k)") == "10"
    assert pxq.rows(f"SELECT min(v), max(k), count(k) FROM {source}") == [("0", "598", "300")]
    assert path.name in _refusal(pxq, f"SELECT sum(v) FROM {source} WHERE k IN (4, 300)")


def test_statistics_never_lose_a_row(pxq: Session, tmp_path: Path) -> None:
    columns = {
        "x": [1.0, float("nan"), -0.0, -0.0, None, None],
        "u": pa.array([1, 2**32 - 1, 2**31, 5, None, 7], pa.uint32()),
        "t": ["a", "é", "z" * 5000, "z", None, None],
    }
    source = _write(tmp_path / "t.parquet", columns, row_group_size=2)
    counts = {
        "x > 5": 1,
        "x <> 1": 3,
        "x <= 1": 3,
        "x = 0": 2,
        "x IS NULL": 2,
        "u > 2147483647": 2,
        "u < 8": 3,
        "t > 'z'": 2,
        "t IS NOT NULL": 4,
    }
    for condition, count in counts.items():
        assert pxq.value(f"SELECT count(*) FROM {source} WHERE {condition}") == str(count)
    duckdb.execute(f"COPY (SELECT repeat('z', 5000) AS t, 0::DOUBLE x FROM range(3)) TO {source}")
    assert pxq.rows(f"SELECT length(max(t)), min(x) FROM {source}") == [("5000", "0")]


def test_false_bounds_do_not_change_values(pxq: Session, tmp_path: Path) -> None:
    source = _write(path := tmp_path / "t.parquet", {"k": [5, 10**12] * 50}, use_dictionary=False)
    contents = path.read_bytes()
    footer = len(contents) - 8 - pq.read_metadata(path).serialized_size
    false_footer = contents[footer:].replace(struct.pack("<q", 10**12), struct.pack("<q", 6))
    path.write_bytes(contents[:footer] + false_footer)
    assert pq.read_metadata(path).row_group(0).column(0).statistics.max == 6
    query = f"SELECT k, count(*) FROM {source} a JOIN {source} b USING (k) GROUP BY k ORDER BY k"
    assert pxq.rows(query) == [("5", "2500"), (str(10**12), "2500")]


def test_columns_match_by_name_and_widen(pxq: Session, tmp_path: Path) -> None:
    day = pa.array([1], pa.date32())
    time = pa.array([1], pa.timestamp("ms"))
    _write(tmp_path / "1.parquet", {"n": pa.array([7], pa.int16()), "x": [1], "at": day, "o": [1]})
    _write(tmp_path / "2.parquet", {"X": [0.5], "AT": time, "n": [Decimal("1.25")], "t": ["é"]})
    _write(tmp_path / "3.parquet", {"o": ["text"], "t": pa.array([None], pa.float64()), "l": [[1]]})
    _write(tmp_path / "4.parquet", {"n": pa.array([], pa.int32())})
    source = literal(tmp_path / "*.parquet")
    assert pxq.rows(f"SELECT * EXCLUDE (o, l) FROM {source} ORDER BY n") == [
        ("1.25", "0.5", "1970-01-01 00:00:00.001", "é"),
        ("7.00", "1", "1970-01-02 00:00:00", None),
        (None, None, None, None),
    ]
    assert pxq.value(f"SELECT x FROM {source} WHERE n > 6.5") == "1"
    assert '3.parquet" cannot be read as BIGINT' in _refusal(pxq, f"SELECT o FROM {source}")
    assert 'column "l" of Parquet' in _refusal(pxq, f"SELECT * EXCLUDE (o) FROM {source}")


def test_a_failed_load_names_the_column_and_the_file(pxq: Session, tmp_path: Path) -> None:
    for day in range(20):
        _write(tmp_path / f"{day}.parquet", {"day": [day], "n": [2**40 if day == 7 else day]})
    pxq.execute("CREATE TABLE narrow (day INT, n INT)")
    refusal = _refusal(pxq, f"COPY narrow FROM {literal(tmp_path / '*.parquet')}")
    assert f'for column "n". The row is in file "{tmp_path / "7.parquet"}".' in refusal
    assert pxq.value("SELECT count(*) FROM narrow") == "0"


def test_a_bad_file_matters_only_if_it_is_read(pxq: Session, tmp_path: Path) -> None:
    for day in range(40):
        _write(tmp_path / f"day={day}" / "part.parquet", {"n": [day] * day})
    (tmp_path / "day=39" / "part.parquet").write_bytes(b"PAR1 and no more")
    source = f"read_parquet({literal(tmp_path)})"
    found = pxq.rows(f"SELECT count(*), sum(n), max(day) FROM {source} WHERE day < 39 AND n = day")
    assert found == [(str(sum(range(39))), str(sum(day * day for day in range(39))), "38")]
    for query in ("count(*)", "n"):
        assert "day=39/part.parquet" in _refusal(pxq, f"SELECT {query} FROM {source} LIMIT 99999")


def test_a_large_row_group_is_shared_and_cached(pxq: Session, tmp_path: Path) -> None:
    path = tmp_path / "t.parquet"
    rows = """SELECT i, nullif(i % 7, 0) AS few, i % 3 = 0 AS b,
        CASE WHEN i % 11 > 0 THEN 'text ' || i % (i // 4 + 1) END AS t FROM range(280000) r(i)"""
    pq.write_table(connect().query(rows).to_arrow_table(), path, dictionary_pagesize_limit=50000)
    query = f"""SELECT few, sum(i), count(t), sum(length(t) * i), max(t), count(*) FILTER (WHERE b)
        FROM {literal(path)} GROUP BY 1"""
    for setting in ("off", "on", "on"):
        pxq.execute(f"SET file_cache = {setting}")
        _assert_agrees(pxq, query)
    steps = plan_steps(pxq, f"EXPLAIN {query.replace('SELECT', 'SELECT /*+ PARALLEL(2) */')}")
    assert [step["Operation"] for step in steps[-2:]] == [
        "PX BLOCK ITERATOR",
        "EXTERNAL TABLE ACCESS FULL",
    ]
    _write(path, {"i": [1], "few": [2], "b": [True], "t": ["new"]})
    _assert_agrees(pxq, query)


def test_damage_is_refused_by_name(pxq: Session, tmp_path: Path) -> None:
    columns = {"n": list(range(1000, 1777)), "t": ["plain"] * 777}
    _write(path := tmp_path / "t.parquet", columns, compression="none", write_page_checksum=True)
    good = path.read_bytes()
    row_count = b"\x16\x92\x0c"  # a field of 64 bits that holds 777
    faults = {
        good[:-1]: "cut short",
        good[:9]: "cut short",
        good[:-4] + b"PARE": "is encrypted",
        good[:-8] + b"\xff\xff\xff\x7fPAR1": "longer than the file",
        good[:4] + good[3000:]: "is damaged",
        good.replace(b"plain", b"plane", 1): "fails its checksum",
        _with_footer(good, row_count, b"\x16" + b"\xfe" * 8 + b"\x7f"): "more rows than",
        _with_footer(good, row_count, b"\x16\xfe\xff\x7f"): "is damaged",
    }
    for number, (contents, complaint) in enumerate(faults.items()):
        (bad := tmp_path / f"bad{number}.parquet").write_bytes(contents)
        refusal = _refusal(pxq, f"SELECT sum(n), max(length(t)) FROM {literal(bad)}")
        assert complaint in refusal
        assert bad.name in refusal
    source = _write(path, {"b": [b"ok", b"\xc3", b"\xa9"]})
    as_text = f"SELECT b FROM read_parquet({source}, binary_as_string => true)"
    assert "cannot be read as VARCHAR" in _refusal(pxq, as_text)


def _with_footer(contents: bytes, old: bytes, new: bytes) -> bytes:
    start = len(contents) - 8 - int.from_bytes(contents[-8:-4], "little")
    footer = contents[start:-8].replace(old, new)
    return contents[:start] + footer + struct.pack("<I", len(footer)) + b"PAR1"
