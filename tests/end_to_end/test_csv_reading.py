"""CSV files in queries and in COPY FROM: inference, spellings, late values, streams and rejects."""

import gzip
import os
import threading
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import polars
import psycopg
import pyarrow as pa
import pyarrow.csv
import pytest

from tests.harness.csv_rows import TextRow
from tests.harness.launch import Launch
from tests.harness.server import Server
from tests.harness.session import Session, StatementError
from tests.harness.sql_text import literal

CLEAN = "id,name,price,sold\n1,Ann,1234.50,2024-01-31\n2,Zoë,-0.75,2024-02-05\n3,Bo,,2023-12-01\n"
CLEAN_ROWS = [
    ("1", "Ann", "1234.50", "2024-01-31"),
    ("2", "Zoë", "-0.75", "2024-02-05"),
    ("3", "Bo", None, "2023-12-01"),
]
SALES = "CREATE OR REPLACE TABLE t (id INT, name TEXT, price DECIMAL(8, 2), sold DATE)"
SEMICOLONS = CLEAN.replace(",", ";")
LATE_ROW = 29_000  # of a file that is larger than its sample, and between the places sampled
ROW_COUNT = 60_000


def with_dates(*dates: str) -> str:
    text = CLEAN
    for row, spelled in zip(CLEAN_ROWS, dates, strict=True):
        text = text.replace(str(row[3]), spelled)
    return text


SAVED = {
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars and a trailing one": CLEAN.replace(",", "|").replace("\n", "|\n"),
    "trailing separator below the header": CLEAN.replace("\n", ",\n").replace("sold,", "sold"),
    "mixed line ends": "\ufeff" + CLEAN.replace("\n", "\r\n", 1).replace("31\n", "31\r").strip(),
    "empty rows": "\n" + CLEAN.replace("31\n", "31\n\n  \n,,\n"),
    "title": "Sales, by day\n\n" + CLEAN,
    "padded title": "Sales,,,\n,,,\n" + CLEAN,
    "notes": "# From: the shop\nExported,2024-03-01\n" + CLEAN,
    "groups above the names": "Who,,What,\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "spaces": CLEAN.replace(",", ", ").replace("Ann", '"Ann"'),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()),
    "capitals": CLEAN.replace("id,name", "ID , Name"),
    "reversed": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.split()),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
    "thousands commas": CLEAN.replace("1234.50", '"1,234.50"'),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1234", "1\u00a0234"),
    "markers": CLEAN.replace(",,", ",n/a,"),
    "month names": with_dates("31 Jan 2024", "05-FEB-24", "2023/12/01"),
    "day first": with_dates("31/01/2024", "05.02.2024", "1-12-2023"),
    "month first": with_dates("1/31/2024", "2/5/2024", "12/1/2023"),
}

# Values of a column, its type, and what they read as.
TYPES = [
    ("1 -20 NA", "BIGINT", "1 -20 NULL"),
    ("9223372036854775807 1", "BIGINT", "9223372036854775807 1"),
    ("9223372036854775808 1", "DECIMAL(38,0)", "9223372036854775808 1"),
    ("1.5 2 1e3", "DECIMAL(18,1)", "1.5 2.0 1000.0"),
    ("0.1234567890123456789 1", "DECIMAL(38,19)", "0.1234567890123456789 1.0000000000000000000"),
    ("0.30000000000000004 NaN", "DOUBLE", "0.30000000000000004 NaN"),
    ("9007199254740993 NaN", "VARCHAR", "9007199254740993 NaN"),
    ("7 007", "VARCHAR", "7 007"),
    ("NA NA", "VARCHAR", "NA NA"),
    ("192.168.100.200 192.168.100.201", "VARCHAR", "192.168.100.200 192.168.100.201"),
    ("1,234,567 1,234", "BIGINT", "1234567 1234"),
    ("TRUE false", "BOOLEAN", "true false"),
    ("20240131 2024-01-31", "VARCHAR", "20240131 2024-01-31"),
    ("2024-02-30 2024-01-31", "VARCHAR", "2024-02-30 2024-01-31"),
    ("12:30:01 09:15", "TIME", "12:30:01 09:15:00"),
    ("2024-01-31T10:00:00.1234567", "VARCHAR", "2024-01-31T10:00:00.1234567"),
]

# A column's usual value, one late value, the column's type then, and both values in that type.
LATE = [
    ("7", "1.25", "DECIMAL(18,2)", "7.00", "1.25"),
    ("1.5", "1.125", "DECIMAL(18,3)", "1.500", "1.125"),
    ("7", "007", "VARCHAR", "7", "007"),
    ("7", "many", "VARCHAR", "7", "many"),
    ("7", "12345678901234567890", "DECIMAL(38,0)", "7", "12345678901234567890"),
    ("", "5", "BIGINT", None, "5"),
    ("2024-01-31", "2024-01-31 10:00", "TIMESTAMP", "2024-01-31 00:00:00", "2024-01-31 10:00:00"),
    ("02/01/2024", "13/01/2024", "DATE", "2024-01-02", "2024-01-13"),
    ("1,234", "0,5", "DECIMAL(18,3)", "1.234", "0.500"),
]


@pytest.fixture(scope="module")
def session(launch: Launch) -> Iterator[Session]:
    with Session(launch.with_settings(parallel_min_time_threshold=0)) as opened:
        yield opened


def save(path: Path, contents: str | bytes) -> str:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return literal(path)


def error_of(session: Session, sql: str) -> str:
    with pytest.raises(StatementError) as caught:
        session.execute(sql)
    return str(caught.value)


def sales(session: Session, source: str) -> list[TextRow]:
    return session.rows(f"SELECT id, name, price, sold FROM {source} ORDER BY id")


def late_file(usual: str, late: str) -> str:
    rows = (f"{row};{late if row == LATE_ROW else usual}\n" for row in range(ROW_COUNT))
    return "k;v\n" + "".join(rows)


def test_files_as_people_save_them(session: Session, tmp_path: Path) -> None:
    for name, text in SAVED.items():
        path = save(tmp_path / f"{name}.csv", text)
        assert sales(session, path) == CLEAN_ROWS, name
        session.execute(f"{SALES}; COPY t FROM {path}")
        assert sales(session, "t") == CLEAN_ROWS, name


def test_rows_that_are_skipped_are_counted(session: Session, tmp_path: Path) -> None:
    path = save(tmp_path / "a.csv", "Sales\n\n" + CLEAN + "\n,,,\n")
    title = "skipped 2 rows above the table"
    counted = session.execute(f"SELECT count(*) FROM {path}")
    assert (counted.rows, counted.notices) == ([("3",)], ("skipped 2 empty rows", title))
    loaded = session.execute(f"{SALES}; COPY t FROM {path} (HEADER)")
    assert (loaded.tag, loaded.notices) == ("COPY 4", ("skipped 1 empty row", title))


def test_types(session: Session, tmp_path: Path) -> None:
    for index, (values, type_name, expected) in enumerate(TYPES):
        lines = "".join(f"{row};{value}\n" for row, value in enumerate(values.split()))
        path = save(tmp_path / f"{index}.csv", "k;v\n" + lines)
        rows = session.rows(f"SELECT typeof(v), v FROM {path} ORDER BY k")
        assert [(kind, value or "NULL") for kind, value in rows] == [
            (type_name, value) for value in expected.split()
        ]


def test_headers_and_dialects(session: Session, tmp_path: Path) -> None:
    cases = [
        ("1,5;2,5\n3,5;4,5\n", "", ("column0", "column1"), ("1.5", "2.5")),
        ("amount\n1,5\n2,25\n", "", ("amount",), ("1.50",)),
        ("who\nAnn\nLee, Bo\nCy\n", "", ("who",), ("Ann",)),
        ("land,2022,2023\nx,1,2\n", "", ("land", "2022", "2023"), ("x", "1", "2")),
        ("1,x,3\n4,5,6\n", "", ("column0", "column1", "column2"), ("1", "x", "3")),
        ("x,\ny,2\n", "", ("column0", "column1"), ("x", None)),
        ("Report,\n,\n1,2\n3,4\n", "", ("column0", "column1"), ("1", "2")),
        ("People,,\na,b,c\nx,y,z\n", "", ("a", "b", "c"), ("x", "y", "z")),
        (",a,A\n0,x,y\n", "", ("column0", "a", "A_1"), ("0", "x", "y")),
        ('a,b\n1,"x\\"y"\n', "", ("a", "b"), ("1", 'x"y')),
        ("a,b\n1,'x,y'\n2,'z'\n", "", ("a", "b"), ("1", "x,y")),
        ('a\tb\n1\t"x" y\n', "", ("a", "b"), ("1", '"x" y')),
        ("a,b\n1,2\n", ", header => false, names => ['x']", ("x", "column1"), ("a", "b")),
        ("?\na:b\n01:-\n", ", sep = ':', skip = 1, nullstr = ['-', '?']", ("a", "b"), ("01", None)),
        ("a,b\n01,2\n", ", types => {'a': 'INT'}", ("a", "b"), ("1", "2")),
        ("1,2\n", ", columns => {'x': 'TEXT', 'y': 'DECIMAL(3,1)'}", ("x", "y"), ("1", "2.0")),
        ("a,b\n1\n2,3\n", ", null_padding => true", ("a", "b"), ("1", None)),
        ("d\n240131\n", ", dateformat => '%y%m%d'", ("d",), ("2024-01-31",)),
    ]
    for index, (text, options, names, first_row) in enumerate(cases):
        path = save(tmp_path / f"{index}.csv", text)
        result = session.execute(f"SELECT /*+ NO_PARALLEL */ * FROM read_csv({path}{options})")
        assert (result.columns, result.rows[0]) == (names, first_row), text


def test_a_header_of_text_columns_is_only_a_guess(session: Session, tmp_path: Path) -> None:
    first = save(tmp_path / "a.csv", "Ann,Oslo\nBo,Lima\n")
    (notice,) = session.execute(f"SELECT * FROM {first}").notices
    assert "header => false" in notice
    assert session.execute(f"SELECT * FROM read_csv({first}, header => true)").notices == ()
    save(tmp_path / "b.csv", "Cy,Rome\nDi,Bern\n")
    count = f"SELECT count(*) FROM read_csv({literal(tmp_path)}"
    assert 'b.csv", line 1: the line names no column' in error_of(session, f"{count})")
    assert session.rows(f"{count}, header => false)") == [("4",)]
    assert session.rows(f"{count}, union_by_name => true)") == [("2",)]


def test_what_is_ambiguous_names_its_option(session: Session, tmp_path: Path) -> None:
    path = save(tmp_path / "a.csv", 'd,n\n01/01/2024,5\n01/02/2024,"1,234"\n')
    session.execute("CREATE OR REPLACE TABLE t (d DATE, n DECIMAL(8, 3))")
    assert session.value(f"SELECT count(*) FROM {path}") == "2"
    for sql, facts in [
        (f"SELECT d FROM {path}", ['line 3, column 1 ("d"): "01/02/2024"', "DATE_ORDER"]),
        (f"SELECT n FROM {path}", ['line 3, column 2 ("n"): "1,234"', "DECIMAL_SEPARATOR"]),
        (f"COPY t FROM {path} (IGNORE_ERRORS)", ["line 3", "DATE_ORDER"]),
    ]:
        error = error_of(session, sql)
        assert all(fact in error for fact in facts), error
    rivals = save(tmp_path / "b.csv", "2024-01-31;1,5\n")
    assert "by commas or by semicolons" in error_of(session, f"COPY t FROM {rivals}")
    session.execute(f"COPY t FROM {path} (DATE_ORDER 'DMY', DECIMAL_SEPARATOR ',')")
    assert session.rows("SELECT max(d), min(n) FROM t") == [("2024-02-01", "1.234")]
    options = "dateformat => '%m/%d/%Y', thousands => ','"
    assert session.rows(f"SELECT max(d), max(n) FROM read_csv({path}, {options})") == [
        ("2024-01-02", "1234")
    ]


def test_a_late_value_widens_its_column(session: Session, tmp_path: Path) -> None:
    for index, (usual, late, type_name, usual_value, late_value) in enumerate(LATE):
        path = save(tmp_path / f"{index}.csv", late_file(usual, late))
        groups = session.rows(f"SELECT v, count(*) FROM {path} GROUP BY v ORDER BY 2")
        assert groups == [(late_value, "1"), (usual_value, str(ROW_COUNT - 1))]
        assert session.value(f"SELECT typeof(v) FROM {path} LIMIT 1") == type_name


def test_no_result_rests_on_a_wrong_guess(session: Session, tmp_path: Path) -> None:
    output = literal(tmp_path / "out.csv")
    cases = [
        ("7.5", "SELECT v FROM {} WHERE k = 0", "7.0"),
        ("7.5", "SELECT v FROM {} LIMIT 1", "7.0"),
        ("7.5", "SELECT k FROM {} WHERE v = 7.5", str(LATE_ROW)),
        ("7.5", "SELECT k FROM {} WHERE v IN (7.5, 8.5)", str(LATE_ROW)),
        ("7.5", "SELECT count(*) FROM {} WHERE v > 7.2 AND v < 7.8", "1"),
        ("1" + "0" * 20, "SELECT k FROM {} WHERE v > 99999999999999999999", str(LATE_ROW)),
        ("many", "SELECT k FROM {} WHERE v = 'many'", str(LATE_ROW)),
        ("many", "SELECT k FROM {} WHERE v LIKE 'm%'", str(LATE_ROW)),
        ("many", "SELECT typeof(v) FROM {} WHERE k = 0", "VARCHAR"),
        ("7.5", "CREATE OR REPLACE TABLE t AS SELECT * FROM {}; SELECT max(v) FROM t", "7.5"),
        (
            "7.5",
            f"COPY (SELECT v FROM {{}}) TO {output} (HEADER); SELECT max(v) FROM {output}",
            "7.5",
        ),
    ]
    for index, (late, sql, expected) in enumerate(cases):
        path = save(tmp_path / f"{index}.csv", late_file("7", late))
        assert session.value(sql.format(path)) == expected, sql
    path = save(tmp_path / "days.csv", late_file("2024-01-31", "2024-01-31 10:00"))
    timed = f"SELECT k FROM {path} WHERE v = TIMESTAMP '2024-01-31 10:00'"
    assert session.value(timed) == str(LATE_ROW)
    path = save(tmp_path / "streamed.csv", late_file("7", "many"))
    streamed = session.execute(f"SELECT v, k || repeat('-', 300) FROM {path}")
    assert streamed.tag == f"SELECT {ROW_COUNT}"
    assert streamed.output.count(b"\n7,") == ROW_COUNT - 1
    assert streamed.notices == ('column "v" is read as text, since it has "many"',)


def test_a_client_is_told_the_final_columns(tmp_path: Path) -> None:
    path = save(tmp_path / "a.csv", late_file("7", "7.5"))
    with Server(Launch()) as server, server.connect() as connection:
        found = connection.execute(f"SELECT v FROM {path} WHERE k = %s", [LATE_ROW]).fetchall()
        assert found == [(Decimal("7.5"),)]

        query = f"SELECT * FROM {save(tmp_path / 'b.csv', 'a,b')}"
        connection.execute(query, prepare=True)
        save(tmp_path / "b.csv", "b,a\nx,y\n")
        with pytest.raises(psycopg.errors.FeatureNotSupported, match='"a" has become "b"'):
            connection.execute(query, prepare=True)


def test_files_are_matched_by_name(session: Session, tmp_path: Path) -> None:
    save(tmp_path / "year=1" / "a.csv", "id,name\n1,Ann\n")
    save(tmp_path / "year=1" / "b.csv", "")
    save(tmp_path / "year=2" / "c.csv", "Price;ID\n2.5;2\n")
    save(tmp_path / "year=2" / "d.csv.gz", gzip.compress(b"id,name\n3,Bo\n"))
    folder = literal(tmp_path)
    assert session.rows(f"SELECT * FROM {folder} ORDER BY id") == [
        ("1", "Ann", None, "1"),
        ("2", None, "2.5", "2"),
        ("3", "Bo", None, "2"),
    ]
    assert b"a.csv" in session.execute(f"EXPLAIN SELECT id FROM {folder} WHERE year = 1").output
    session.execute(SALES)
    assert 'no column "sold"' in error_of(session, f"COPY t FROM {folder}")
    session.execute(f"COPY t FROM {folder} (UNION_BY_NAME)")
    assert sales(session, "t")[1] == ("2", None, "2.50", None)


def test_compressed_and_recoded_files(session: Session, tmp_path: Path) -> None:
    text = "k,v\n" + "".join(f'{row},"é\n{row},x"\n' for row in range(ROW_COUNT))
    half = len(text) // 2
    members = gzip.compress(text[:half].encode(), 1) + gzip.compress(text[half:].encode(), 1)
    for name, contents, options in [
        ("a.csv.gz", members, ""),
        ("a.zst", pa.compress(text.encode(), "zstd", asbytes=True), ""),
        ("a.txt", text.encode("utf-16"), ", encoding => 'utf-16'"),
        ("b.gz", gzip.compress(text.encode("cp1252"), 1), ", encoding => 'WIN1252'"),
    ]:
        source = f"read_csv({save(tmp_path / name, contents)}{options})"
        matching = f"SELECT count(DISTINCT k) FROM {source} WHERE v = 'é' || chr(10) || k || ',x'"
        assert session.value(matching) == str(ROW_COUNT), name
    for contents, options, fact in [
        (members[:-20], "", "it is cut short"),
        (gzip.compress(f"{text}1,2,3\n".encode(), 1), "", f"line {2 * ROW_COUNT + 2}, column 3"),
        (b"k,v\n1,a\n2,caf\xe9\n", "", 'line 3, column 2 ("v"): text is not valid UTF-8'),
        (b"k,v\n1,\x81\n", ", encoding => 'cp1252'", "line 2, column 2"),
    ]:
        source = f"read_csv({save(tmp_path / 'bad.csv', contents)}{options})"
        assert fact in error_of(session, f"SELECT count(*) FROM {source}")


def test_a_named_pipe_is_read_once(session: Session, tmp_path: Path) -> None:
    path = tmp_path / "pipe"
    os.mkfifo(path)
    threading.Thread(target=path.write_text, args=[late_file("7", "7.5")], daemon=True).start()
    both = f"SELECT max(a.v) FROM {literal(path)} a JOIN {literal(path)} b USING (k)"
    assert session.value(both) == "7.5"


def test_standard_input(launch: Launch) -> None:
    query = launch.run(
        "--format", "csv", "-c", "SELECT sum(price) s FROM '/dev/stdin'", stdin=CLEAN
    )
    assert query.stdout == "s\n1233.75\n"
    script = f"{SALES}; COPY t FROM STDIN (FORMAT csv, HEADER); SELECT sum(id) s FROM t"
    assert launch.run("--format", "csv", "-c", script, stdin=CLEAN).stdout == "s\n6\n"


def test_data_within_a_script_is_read_strictly() -> None:
    script = (
        f"{SALES};\nCOPY t (id, name) FROM STDIN;\n4\ta;b\n5\t\\N\n\\.\n"
        "SELECT sum(id) s, max(name) n FROM t;\nCOPY t (id) FROM STDIN csv;\nNA\n\\.\n"
    )
    ended = Launch().run("--format", "csv", stdin=script)
    assert ended.stdout == "s,n\n9,a;b\n"
    assert 'STDIN, line 1, column 1 ("id"): "NA" is not a valid INTEGER' in ended.stderr


def test_bad_rows_go_to_a_rejects_table(session: Session, tmp_path: Path) -> None:
    lines = [f'{row},"a\nb"\n'.encode() for row in range(ROW_COUNT)]
    lines[5], lines[30_000], lines[30_001], lines[-1] = b"x,a\n", b",a\n", b"1,2,3\n", b"1,\xff\n"
    path = save(tmp_path / "a.csv", b"k,v\n" + b"".join(lines))
    session.execute("CREATE OR REPLACE TABLE t (k INT NOT NULL, v TEXT)")
    loaded = session.execute(f"COPY t FROM {path} (HEADER, REJECTS_TABLE bad)")
    assert loaded.tag == f"COPY {ROW_COUNT - 4}"
    assert loaded.notices == ('skipped 4 bad rows; see table "bad"',)
    assert session.rows("SELECT line, column_name, value, csv_line FROM bad ORDER BY line") == [
        ("12", "k", "x", "x,a"),
        ("60001", "k", "", ",a"),
        ("60002", None, None, "1,2,3"),
        (str(2 * ROW_COUNT - 3), "v", "\\xff", "1,\\xff"),
    ]
    assert "cannot hold rejects" in error_of(session, f"COPY t FROM {path} (REJECTS_TABLE t)")
    assert session.value("SELECT count(*) FROM t") == str(ROW_COUNT - 4)
    kept = f"SELECT count(*) FROM read_csv({path}, ignore_errors => true)"
    assert session.value(kept) == str(ROW_COUNT - 2)  # the first column is then text


def test_what_other_engines_write(session: Session, tmp_path: Path) -> None:
    table = pa.table(
        {
            "k": [1, 2, 3],
            "s": ["", None, 'a,"b"\n'],
            "r": [1e-20, 0.1, None],
            "b": [True, False, None],
            "d": [date(2024, 2, 29), None, date(1, 1, 1)],
            "t": [datetime(2024, 2, 29, 1, 2, 3, 4), None, datetime(1999, 1, 1)],
        }
    )
    pyarrow.csv.write_csv(table, tmp_path / "arrow.csv")
    duckdb.from_arrow(table).write_csv(str(tmp_path / "duckdb.csv"))
    polars.DataFrame(table).write_csv(tmp_path / "polars.csv")
    for path in sorted(tmp_path.iterdir()):
        assert session.rows(f"SELECT * FROM {literal(path)} ORDER BY k") == [
            ("1", "", "1e-20", "true", "2024-02-29", "2024-02-29 01:02:03.000004"),
            ("2", None, "0.1", "false", None, None),
            ("3", 'a,"b"\n', None, None, "0001-01-01", "1999-01-01 00:00:00"),
        ], path
