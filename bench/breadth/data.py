"""The generated tables: unsorted, with sparse and text keys, NULLs, skew and correlated columns."""

from pathlib import Path

from bench.workload import make_once
from tests.harness.reference import connect
from tests.harness.sql_text import literal

WORDS = (  # noqa: SIM905
    "amber basalt cedar delta ember fjord garnet harbor indigo juniper kelp lagoon marble nectar "
    "onyx prairie quartz river summit tundra umber valley willow xenon yarrow zephyr"
).split()
LEAST_ROWS = 100
EVENTS_PER_ACCOUNT = 10
EVENTS_PER_VISIT = 4
ACCOUNT_KEY_RANGE = 2**62

_WIDE_KINDS = {
    "whole": ("BIGINT", "draw(i, {salt}, 10 ** (1 + {salt} % 12))"),
    "real": ("DOUBLE PRECISION", "draw(i, {salt}, 1000000007) / 1009"),
    "money": ("DECIMAL(12,2)", "CAST(draw(i, {salt}, 1000000) * 0.01 AS DECIMAL(12,2))"),
    "label": ("VARCHAR", "word(i, {salt})"),
}
WIDE_COLUMNS = {
    f"{kind}_{number}": definition
    for number in range(25)
    for kind, definition in _WIDE_KINDS.items()
}

_SCHEMAS = {
    "accounts": "account_key BIGINT, email VARCHAR, tier INTEGER, region VARCHAR",
    "events": """id BIGINT, token BIGINT, account_key BIGINT, email VARCHAR, page INTEGER,
        product INTEGER, channel INTEGER, country VARCHAR, city VARCHAR, message VARCHAR,
        amount DECIMAL(12,2), reading DOUBLE PRECISION, coupon INTEGER, remark VARCHAR,
        happened DATE, due DATE""",
    "offers": "product INTEGER, country VARCHAR, rate DOUBLE PRECISION",
    "visits": "began TIMESTAMP, ended TIMESTAMP, written VARCHAR, length INTEGER",
    "documents": "id BIGINT, body VARCHAR",
    "wide": "id BIGINT, " + ", ".join(f"{name} {sql}" for name, (sql, _) in WIDE_COLUMNS.items()),
}
VISITS_SCHEMA = _SCHEMAS["visits"]

# A third of the events name an account that does not exist. Products follow Zipf's law.
_GENERATOR = """
CREATE MACRO draw(i, salt, n) AS
    CAST(hash(xor(CAST(i AS UBIGINT), hash({seed}, salt))) % CAST(n AS UBIGINT) AS BIGINT);
CREATE MACRO word(i, salt) AS {words}[1 + draw(i, salt, 26)];
CREATE MACRO sentence(i) AS
    concat_ws(' ', word(i, 11), word(i, 12), draw(i, 13, 100000), word(i, 14), word(i, 15));
CREATE MACRO account_key(a) AS draw(a, 1, {key_range});
CREATE MACRO email(a) AS concat(word(a, 2), '.', a, '@', word(a, 3), '.example');
CREATE VIEW accounts AS
    SELECT account_key(a), email(a), draw(a, 4, 10), word(a, 5) FROM range({accounts}) t(a);
CREATE VIEW events AS
    SELECT i, draw(i, 25, {key_range}), account_key(a), email(a),
        draw(i, 7, 1 + draw(i, 8, 100000)),
        CAST(floor(exp(draw(i, 26, 1000000007) / 1000000007 * ln({accounts}))) AS INTEGER),
        draw(i, 9, 8), country, concat(country, '-', draw(i, 27, 40)), sentence(i),
        CAST(draw(i, 16, 10000000) * 0.01 AS DECIMAL(12,2)), draw(i, 17, 1000000007) / 999983,
        CASE WHEN draw(i, 18, 10) = 0 THEN draw(i, 19, 5000) END,
        CASE WHEN draw(i, 20, 5) = 0 THEN word(i, 21) END,
        happened, happened + CAST(draw(i, 28, 30) AS INTEGER)
    FROM (SELECT i, draw(i, 6, {accounts} * 3 // 2) AS a, upper(word(i, 10)) AS country,
        DATE '2020-01-01' + CAST(draw(i, 22, 1461) AS INTEGER) AS happened FROM range({rows}) t(i));
CREATE VIEW offers AS
    SELECT i // 13, upper({words}[1 + i % 26]), draw(i, 29, 1000003) / 1000003
    FROM range({accounts}) t(i) ORDER BY draw(i, 30, {key_range});
CREATE VIEW visits AS
    SELECT began, began + to_seconds(length), strftime(began, '%d/%m/%Y %H:%M'), length
    FROM (SELECT TIMESTAMP '2018-01-01' + to_seconds(draw(i, 23, 200000000)) AS began,
        draw(i, 24, 400000) AS length FROM range({visits}) t(i));
CREATE VIEW documents AS
    SELECT i, array_to_string([sentence(64 * i + k) FOR k IN range(10 + draw(i, 31, 40))], '. É')
    FROM range({rows} // 100) t(i);
CREATE VIEW wide AS SELECT i, {wide_values} FROM range({rows} // 50) t(i);
"""


def prepare(folder: Path, rows: int, seed: int) -> str:
    """Makes the files unless the folder has them, and returns the script that loads them."""
    make_once(folder, lambda target: _generate(target, rows, seed))
    return "".join(
        f"CREATE TABLE {table} ({schema});\n"
        f"INSERT INTO {table} SELECT * FROM {literal(folder / f'{table}.parquet')};\n"
        for table, schema in _SCHEMAS.items()
    )


def _generate(folder: Path, rows: int, seed: int) -> None:
    wide_values = (
        value.format(salt=salt) for salt, (_, value) in enumerate(WIDE_COLUMNS.values(), start=100)
    )
    script = _GENERATOR.format(
        seed=seed,
        words=WORDS,
        rows=rows,
        accounts=rows // EVENTS_PER_ACCOUNT,
        visits=rows // EVENTS_PER_VISIT,
        key_range=ACCOUNT_KEY_RANGE,
        wide_values=", ".join(wide_values),
    )
    with connect() as connection:
        connection.execute(script)
        for table, schema in _SCHEMAS.items():
            # The empty table names the columns.
            connection.execute(f"CREATE OR REPLACE TABLE shape ({schema})")
            names = ", ".join(connection.table("shape").columns)
            file = literal(folder / f"{table}.parquet")
            connection.execute(f"COPY (SELECT * FROM {table} t({names})) TO {file}")
        visits = literal(folder / "visits.parquet")
        connection.execute(f"COPY (SELECT * FROM {visits}) TO {literal(folder / 'visits.csv')}")
