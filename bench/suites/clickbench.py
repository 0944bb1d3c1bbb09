"""The 43 queries of ClickBench on a synthetic table of its schema. Scale 1 is a million rows.

The table imitates a month of a web counter's log. It is sorted by site, day and visitor, as such
logs are; a few sites, visitors, pages and phrases have most of the hits; most hits have no search
phrase; and much of the text is Cyrillic. The constants that the queries look for occur in it.
"""

import re
from pathlib import Path

from bench.workload import Request, Workload, make_once, standard_set
from tests.harness.reference import connect
from tests.harness.sql_text import literal, split_statements

_NOTE = "The table is synthetic. These results are not comparable to ClickBench's published ones."
_ROWS_PER_SCALE = 1_000_000
_COLUMN = re.compile(r"^\s+(\w+) (\w+)", re.MULTILINE)

_LATIN = (
    "news video photo auto market catalog search item forum blog music film game sport travel "
    "weather realty job shop phone kids home page list view user topic tag price sale best free"
)
_CYRILLIC = (
    "новости видео фото авто купить цена погода смотреть онлайн бесплатно скачать фильм игры "
    "работа квартира москва отзывы рецепт музыка сериал карта расписание магазин телефон для на "
    "как что летом недорого официальный сайт"
)

# `skewed` is near 0 mostly, with a long tail: each decade of ranks gets the same share of draws.
_MACROS = """
CREATE MACRO bits(i, salt) AS CAST(hash(hash(i) // 16 + salt) >> 1 AS BIGINT);
CREATE MACRO draw(i, salt, n) AS bits(i, salt) % n;
CREATE MACRO rarely(i, salt, percent) AS draw(i, salt, 10000) < percent * 100;
CREATE MACRO skewed(i, salt, n) AS
    CAST(floor(pow(n + 1, draw(i, salt, 1000003) / 1000003)) AS BIGINT) - 1;
CREATE MACRO choose(i, salt, items) AS items[1 + skewed(i, salt, len(items))];
CREATE MACRO latin(i, salt) AS choose(i, salt, string_split({latin}, ' '));
CREATE MACRO cyrillic(i, salt) AS choose(i, salt, string_split({cyrillic}, ' '));
CREATE MACRO site_name(site) AS CASE WHEN site = 700 THEN 'maps.google.com'
    ELSE latin(site, 1) || '-' || latin(site, 2) || site || '.example' END;
CREATE MACRO address(site, page) AS
    choose(site, 3, ['http://', 'http://www.', 'https://']) || site_name(site) || '/'
    || latin(page, 4) || '/' || latin(page, 5) || '/' || page
    || CASE WHEN rarely(page, 6, 0.05) THEN '?from=google'
        WHEN rarely(page, 7, 50) THEN '?' || latin(page, 8) || '=' || hex(bits(page, 9))
            || repeat('&' || latin(page, 10) || '=%D0%BA%D0%B0', skewed(page, 11, 12))
        ELSE '' END;
CREATE MACRO words(i) AS concat_ws(' ', cyrillic(i, 12), cyrillic(i, 13),
    CASE WHEN rarely(i, 14, 30) THEN latin(i, 15) END,
    CASE WHEN rarely(i, 16, 70) THEN cyrillic(i, 17) END, CASE WHEN i > 50 THEN i END);

CREATE VIEW visits AS
    SELECT i, visitor, site, draw(visitor + skewed(i, 20, 4), 21, 31) AS day,
        CASE WHEN rarely(i, 22, 15) THEN i ELSE site * 7 + skewed(i, 23, {rows} // 20) END AS page,
        CASE WHEN rarely(i, 24, 13) THEN skewed(i, 25, {rows} * 100) END AS phrase,
        CASE WHEN rarely(i, 26, 81) THEN skewed(i, 27, {rows}) END AS referrer,
        draw(visitor, 28, 80000) + draw(i, 29, 6400) AS second
    FROM (SELECT i, visitor, skewed(visitor + skewed(i, 30, 2), 31, 6000) AS site
        FROM (SELECT i, CASE WHEN rarely(i, 32, 3) THEN skewed(i, 33, {rows} // 5)
            ELSE draw(i, 34, {rows} // 5) END AS visitor FROM range({rows}) t(i)));
"""

_TIME = "TIMESTAMP '2013-07-01' + to_seconds(day * 86400 + second)"
_ADDRESS = "bits(visitor + skewed(i, 40, 2), 41) % 4294967296 - 2147483648"
_VALUES = {
    "WatchID": "bits(i, 42)",
    "Title": """CASE WHEN rarely(page, 43, 15) THEN '' ELSE words(page // 2) || ' - '
        || CASE WHEN rarely(page // 2, 44, 0.1) THEN 'Google' ELSE cyrillic(site, 45) END END""",
    "EventTime": _TIME,
    "ClientEventTime": f"{_TIME} + to_seconds(draw(visitor, 46, 600))",
    "LocalEventTime": f"{_TIME} + to_hours(skewed(visitor, 47, 9))",
    "EventDate": "DATE '2013-07-01' + CAST(day AS INTEGER)",
    "CounterID": "CASE WHEN site = 5 THEN 62 ELSE 100 + site * 41 END",
    "ClientIP": _ADDRESS,
    "RemoteIP": _ADDRESS,
    "RegionID": "skewed(visitor, 48, 9000)",
    "UserID": "CASE WHEN visitor = 100 THEN 435090932899640449 ELSE bits(visitor, 49) END",
    "FUniqID": "bits(visitor, 50)",
    "HID": "draw(i, 51, 1073741824)",
    "URL": "CASE WHEN rarely(i, 52, 0.1) THEN '' ELSE address(site, page) END",
    "URLHash": "CASE WHEN page = 35 THEN 2868770270353813622 ELSE bits(page, 53) END",
    "OriginalURL": "CASE WHEN rarely(i, 54, 15) THEN address(site, page + 1) ELSE '' END",
    "Referer": "coalesce(address(skewed(referrer, 55, 20000), referrer), '')",
    "RefererHash": """CASE WHEN referrer = 0 THEN 3594120000172545465
        ELSE bits(coalesce(referrer, -1), 56) END""",
    "IsRefresh": "CAST(rarely(i, 57, 7) AS INTEGER)",
    "DontCountHits": "CAST(rarely(i, 58, 9) AS INTEGER)",
    "IsLink": "CAST(rarely(i, 59, 7) AS INTEGER)",
    "IsDownload": "CAST(rarely(i, 60, 0.5) AS INTEGER)",
    "ResolutionWidth": "choose(visitor, 61, [1368, 1638, 1996, 1087, 1750, 1917, 1828, 582, 0])",
    "WindowClientWidth": "1900 - skewed(visitor, 62, 1500)",
    "WindowClientHeight": "1000 - skewed(visitor, 63, 700)",
    "MobilePhone": "CASE WHEN rarely(visitor, 64, 6) THEN 1 + skewed(visitor, 65, 40) ELSE 0 END",
    "MobilePhoneModel": """CASE WHEN rarely(visitor, 64, 6)
        THEN upper(latin(skewed(visitor, 66, 160), 67)) || skewed(visitor, 66, 160) ELSE '' END""",
    "TraficSourceID": "choose(i, 68, [-1, 0, 3, 1, 2, 5, 6, 4, 7, 8])",
    "SearchEngineID": "CASE WHEN phrase IS NULL THEN 0 ELSE 2 + skewed(i, 69, 90) END",
    "SearchPhrase": "CASE WHEN phrase IS NULL THEN '' ELSE words(phrase) END",
    "AdvEngineID": "CASE WHEN rarely(i, 70, 0.7) THEN 2 + skewed(i, 71, 18) ELSE 0 END",
}
# For the columns that only `SELECT *` reads.
_VALUES_BY_TYPE = {
    "SMALLINT": "skewed(visitor, {salt}, 1 + {salt} % 9 * 3)",
    "INTEGER": "CASE WHEN rarely(i, {salt}, 30) THEN skewed(i, {salt} + 1000, 30000) ELSE 0 END",
    "BIGINT": "CASE WHEN rarely(i, {salt}, 1) THEN skewed(i, {salt} + 1000, 1000000) ELSE 0 END",
    "TEXT": "CASE WHEN rarely(i, {salt}, 3) THEN latin(i, {salt} + 1000) ELSE '' END",
    "VARCHAR": "left(latin(visitor, {salt}), 2)",
    "CHAR": "left(latin(i, {salt}), 1)",
}
# Without a spelling of its own for NULL, one engine would read empty text as NULL.
_CSV_OPTIONS = "(FORMAT csv, HEADER false, NULL '\\N')"


def prepare(request: Request) -> Workload:
    folder = standard_set(request, "clickbench", "create.sql")
    schema = (folder / "create.sql").read_text()
    row_count = max(round(request.scale * _ROWS_PER_SCALE), 1000)
    make_once(request.data_folder, lambda target: _generate(schema, row_count, target))
    copy = f"COPY hits FROM {literal(request.data_folder / 'hits.csv')} {_CSV_OPTIONS};\n"
    queries = split_statements((folder / "queries.sql").read_text())
    named = {f"q{number:02}": query for number, query in enumerate(queries)}
    return Workload(schema + copy, named, _NOTE)


def _generate(schema: str, row_count: int, folder: Path) -> None:
    values = [
        _VALUES.get(name) or _VALUES_BY_TYPE[type_name.upper()].format(salt=salt)
        for salt, (name, type_name) in enumerate(_COLUMN.findall(schema), start=100)
    ]
    order = f"{_VALUES['CounterID']}, day, {_VALUES['UserID']}, second, i"
    query = f"SELECT {', '.join(values)} FROM (SELECT * FROM visits ORDER BY {order})"
    with connect() as connection:
        connection.execute(
            _MACROS.format(latin=literal(_LATIN), cyrillic=literal(_CYRILLIC), rows=row_count)
        )
        connection.execute(f"COPY ({query}) TO {literal(folder / 'hits.csv')} {_CSV_OPTIONS}")
