"""Which files a name stands for, and the columns that come from their paths."""

from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from tests.harness.session import Session, StatementError

_FILES = {
    "year=2020/code=007/a": 1,
    "year=2020/code=a%2Fb/a": 2,
    "year=2021/code=__HIVE_DEFAULT_PARTITION__/deep/a": 4,
    "_unkeyed": 8,
    "_temporary/a": 100,
    ".hidden": 100,
}


def _write(folder: Path, extension: str) -> None:
    for name, value in _FILES.items():
        path = folder / f"{name}.{extension}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if extension == "csv":
            path.write_text(f"v\n{value}\n")
        else:
            pq.write_table(pa.table({"v": [value]}), path)
    (folder / "_SUCCESS").touch()


def _check_names(session: Session, folder: Path, extension: str) -> None:
    for pattern, total in {
        "": 15,
        "/*": 15,
        f"/**/*.{extension}": 15,
        f"/*.{extension}": 8,
        "/year={2020,1999}/*/?.*": 3,
        "/_temporary": 100,
    }.items():
        assert session.value(f"SELECT sum(v) FROM '{folder}{pattern}'") == str(total), pattern
    both = f"read_{extension}(['{folder}/year=2021', '{folder}/_unkeyed.{extension}'])"
    assert session.value(f"SELECT sum(v) FROM {both}") == "12"
    assert session.rows(f"SELECT _unkeyed.v FROM '{folder}/_unkeyed.{extension}'") == [("8",)]


def _check_path_columns(session: Session, folder: Path, extension: str) -> None:
    rows = [("1", "2020", "007"), ("2", "2020", "a/b"), ("4", "2021", None), ("8", None, None)]
    assert session.rows(f"SELECT v, year, code FROM '{folder}' ORDER BY v") == rows
    assert len(session.rows(f"SELECT * FROM '{folder}' WHERE year + 1 = 2022")[0]) == 3
    name = f"{folder}/_unkeyed.{extension}"
    assert session.value(f"SELECT filename FROM '{folder}' f WHERE f.year IS NULL") == name
    shown = f"read_{extension}('{name}', filename => 'source', hive_partitioning = false)"
    assert session.rows(f"SELECT * FROM {shown} WHERE source <> ''") == [("8", name)]
    as_text = f"read_{extension}('{folder}', hive_types => {{'year': 'TEXT'}})"
    assert session.value(f"SELECT max(length(year)) FROM {as_text}") == "4"
    other = "(SELECT 'mine' AS filename) o"
    assert session.value(f"SELECT filename FROM '{name}' NATURAL JOIN {other}") == "mine"

    session.execute("CREATE OR REPLACE TABLE t (code TEXT, v INT, year INT)")
    session.execute(f"COPY t FROM '{folder}'")
    assert session.rows("SELECT v, year, code FROM t ORDER BY v") == rows


def test_names_and_path_columns(session: Session, tmp_path: Path) -> None:
    for extension in ("csv", "parquet"):
        _write(tmp_path / extension, extension)
        _check_names(session, tmp_path / extension, extension)
        _check_path_columns(session, tmp_path / extension, extension)

    folder = tmp_path / "parquet"
    (folder / "year=2020" / "code=007" / "a.parquet").write_bytes(b"PAR1 cut short")
    assert session.value(f"SELECT sum(v) FROM '{folder}' WHERE year = 2021") == "4"
    for query, message in {
        f"FROM '{folder}'": "code=007/a.parquet",
        f"FROM '{tmp_path}'": "different formats",
        f"FROM '{tmp_path}/*.absent'": "no file matches",
        f"FROM read_csv('{tmp_path}/csv', delimeter => ';')": 'Did you mean "delimiter"',
        f"FROM read_parquet('{folder}', 'second')": "name => value",
    }.items():
        with pytest.raises(StatementError, match=message):
            session.rows(f"SELECT sum(v) {query}")


def test_a_key_that_only_some_files_repeat(session: Session, tmp_path: Path) -> None:
    for year, columns in {2020: {"year": [2020], "v": [1]}, 2021: {"v": [2]}}.items():
        folder = tmp_path / f"year={year}"
        folder.mkdir()
        pq.write_table(pa.table(columns), folder / "a.parquet")
        pyarrow.csv.write_csv(pa.table(columns), folder / "a.csv")
    for extension in ("csv", "parquet"):
        files = f"'{tmp_path}/*/*.{extension}'"
        assert session.rows(f"SELECT * FROM {files} ORDER BY v") == [("2020", "1"), ("2021", "2")]
        assert session.value(f"SELECT v FROM {files} WHERE year = 2021") == "2"


def test_files_of_two_dialects_do_not_settle_a_number(session: Session, tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text("k,v\n1,3.5\n")
    (tmp_path / "b.csv").write_text("k;v\n2;1,500\n")
    with pytest.raises(StatementError, match=r"is ambiguous.*decimal"):
        session.rows(f"SELECT sum(v) FROM '{tmp_path}'")


def test_a_parquet_value_that_does_not_fit_names_its_column(
    session: Session, tmp_path: Path
) -> None:
    pq.write_table(pa.table({"k": [1, 2], "v": [1, 70000]}), tmp_path / "a.parquet")
    session.execute("CREATE OR REPLACE TABLE t (k SMALLINT, v SMALLINT)")
    with pytest.raises(StatementError, match='column "v"'):
        session.execute(f"COPY t FROM '{tmp_path}'")
    assert session.value("SELECT count(*) FROM t") == "0"
