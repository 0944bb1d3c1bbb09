"""General queries, each leaning on one operator, over unsorted data with sparse and text keys.

Scale 1 is ten million events, a quarter as many visits and one million accounts. Every result is
small, so that the times are those of the engines and not of their clients.
"""

from pathlib import Path

from bench.suites import function_queries
from bench.workload import Request, Workload, make_once
from tests.harness.reference import connect
from tests.harness.sql_text import literal

_EVENTS_PER_SCALE = 10_000_000
_EVENTS_PER_ACCOUNT = 10
_WORDS = (
    "amber basalt cedar delta ember fjord garnet harbor indigo juniper kelp lagoon marble nectar "
    "onyx prairie quartz river summit tundra umber valley willow xenon yarrow zephyr"
)

_SCHEMA = """
CREATE TABLE accounts (account_key BIGINT, email VARCHAR, tier INTEGER, region VARCHAR);
CREATE TABLE events (
    id BIGINT, account_key BIGINT, email VARCHAR, page INTEGER, channel INTEGER, country VARCHAR,
    message VARCHAR, amount DECIMAL(12,2), reading DOUBLE PRECISION, coupon INTEGER,
    remark VARCHAR, happened DATE);
CREATE TABLE visits (began TIMESTAMP, ended TIMESTAMP, written VARCHAR, length INTEGER);
"""

# A third of the events name an account that does not exist. Pages are skewed.
_GENERATOR = """
CREATE MACRO draw(i, salt, n) AS CAST(hash(hash(i) // 16 + salt) % CAST(n AS UBIGINT) AS BIGINT);
CREATE MACRO word(i, salt) AS string_split({words}, ' ')[1 + draw(i, salt, 26)];
CREATE MACRO account_key(a) AS draw(a, 1, 1000000000000000);
CREATE MACRO email(a) AS word(a, 2) || '.' || a || '@' || word(a, 3) || '.example';
CREATE VIEW accounts AS
    SELECT account_key(a), email(a), draw(a, 4, 10), word(a, 5) FROM range({accounts}) t(a);
CREATE VIEW events AS
    SELECT i, account_key(a), email(a), draw(i, 7, 1 + draw(i, 8, 100000)), draw(i, 9, 8),
        upper(word(i, 10)),
        concat_ws(' ', word(i, 11), word(i, 12), draw(i, 13, 100000), word(i, 14), word(i, 15)),
        CAST(draw(i, 16, 10000000) * 0.01 AS DECIMAL(12,2)), draw(i, 17, 1000000007) / 999983,
        CASE WHEN draw(i, 18, 10) = 0 THEN draw(i, 19, 5000) END,
        CASE WHEN draw(i, 20, 5) = 0 THEN word(i, 21) END,
        DATE '2020-01-01' + CAST(draw(i, 22, 1461) AS INTEGER)
    FROM (SELECT i, draw(i, 6, {accounts} * 3 // 2) AS a FROM range({events}) t(i));
CREATE VIEW visits AS
    SELECT began, began + to_seconds(length), strftime(began, '%d/%m/%Y %H:%M'), length
    FROM (SELECT TIMESTAMP '2018-01-01' + to_seconds(draw(i, 23, 200000000)) AS began,
        draw(i, 24, 400000) AS length FROM range({events} // 4) t(i));
"""

_QUERIES = {
    "table_count": "SELECT count(*) FROM events",
    "table_extremes": "SELECT min(page), max(amount), max(happened), count(id) FROM events",
    "group_few_integers": """SELECT channel, count(*), sum(amount), min(page), max(page)
        FROM events GROUP BY channel""",
    "group_few_texts": """SELECT country, channel, count(*), avg(amount)
        FROM events GROUP BY country, channel""",
    "group_skewed": """SELECT page, count(*) AS n, sum(amount)
        FROM events GROUP BY page ORDER BY n DESC LIMIT 10""",
    "group_many_integers": """SELECT account_key, sum(amount) AS total, count(*)
        FROM events GROUP BY account_key ORDER BY total DESC LIMIT 10""",
    "group_many_texts": """SELECT email, sum(amount) AS total
        FROM events GROUP BY email ORDER BY total DESC LIMIT 10""",
    "group_nearly_unique": """SELECT count(*), max(n)
        FROM (SELECT count(*) AS n FROM events GROUP BY account_key, page) g""",
    "group_by_month": """SELECT extract(year FROM happened) AS y, extract(month FROM happened) AS m,
        sum(amount) FROM events GROUP BY 1, 2""",
    "distinct_integers": "SELECT count(DISTINCT account_key) FROM events",
    "distinct_texts": "SELECT count(DISTINCT email) FROM events",
    "distinct_per_group": """SELECT country, count(DISTINCT account_key), count(DISTINCT page)
        FROM events GROUP BY country""",
    "join_sparse_keys": """SELECT a.region, count(*), sum(e.amount)
        FROM events e JOIN accounts a ON a.account_key = e.account_key GROUP BY a.region""",
    "join_selective": """SELECT count(*), sum(e.amount)
        FROM events e JOIN accounts a ON a.account_key = e.account_key
        WHERE a.tier = 3 AND a.region < 'd'""",
    "join_text_keys": """SELECT a.tier, count(*)
        FROM events e JOIN accounts a ON a.email = e.email GROUP BY a.tier""",
    "join_outer": """SELECT a.tier, count(*), max(e.page)
        FROM events e LEFT JOIN accounts a ON a.account_key = e.account_key GROUP BY a.tier""",
    "join_anti": """SELECT count(*) FROM events e
        WHERE NOT EXISTS (SELECT 1 FROM accounts a WHERE a.account_key = e.account_key)""",
    "join_many_to_many": """SELECT count(*), sum(x.amount - y.amount)
        FROM events x JOIN events y ON x.account_key = y.account_key AND x.happened < y.happened
        WHERE x.channel < 2 AND y.channel >= 4""",
    "rollup_few": """SELECT country, channel, count(*), sum(amount)
        FROM events GROUP BY ROLLUP (country, channel)""",
    "cube_many": """SELECT count(*), sum(n), max(total) FROM (SELECT count(*) AS n,
        sum(amount) AS total FROM events GROUP BY CUBE (country, channel, happened, remark)) g""",
    "grouping_sets_distinct": """SELECT country, channel, count(DISTINCT page)
        FROM events GROUP BY GROUPING SETS (country, channel, ())""",
    "except_all": """SELECT count(*), sum(page) FROM (SELECT page, channel FROM events
        EXCEPT ALL SELECT page + 1, channel FROM events WHERE channel < 6) d""",
    "intersect_all": """SELECT count(*) FROM (SELECT account_key FROM events WHERE channel < 4
        INTERSECT ALL SELECT account_key FROM events WHERE channel >= 3) d""",
    "recursion_deep": """WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL
        SELECT n + 1 FROM r WHERE n < 20000) SELECT count(*), sum(n) FROM r""",
    "recursion_tree": """WITH RECURSIVE r(id, depth) AS (
        SELECT id, 0 FROM events WHERE id BETWEEN 1 AND 3 UNION ALL SELECT e.id, depth + 1
        FROM r JOIN events e ON e.id - e.id % 4 = 4 * r.id) SELECT max(depth), count(*) FROM r""",
    "recursion_closure": """WITH RECURSIVE r(page) AS (SELECT 1 UNION
        SELECT (e.page * 7 + e.channel) % 100000 FROM r JOIN events e ON e.coupon = r.page % 5000)
        SELECT count(*), sum(page) FROM r""",
    "lateral_series": """SELECT count(*), sum(i * page)
        FROM events, generate_series(1, channel) g(i)""",
    "lateral_aggregate": """SELECT count(*), sum(total) FROM accounts a, LATERAL (SELECT
        sum(amount) AS total FROM events e WHERE e.account_key = a.account_key) l WHERE tier < 3""",
    "lateral_top": """SELECT count(*), sum(amount) FROM accounts a, LATERAL (SELECT amount
        FROM events e WHERE e.account_key = a.account_key ORDER BY amount DESC LIMIT 2) l""",
    "unnest_fields": """SELECT count(*), sum(strlen(word))
        FROM (SELECT unnest(string_split(message, ' ')) AS word FROM events WHERE channel < 2) w""",
    "unnest_lists": """SELECT count(*), sum(page) FROM (SELECT unnest(pages) AS page
        FROM (SELECT array_agg(page) AS pages FROM events GROUP BY happened) g) u""",
    "sample_share": """SELECT count(*) > 0, max(channel) >= 0
        FROM events TABLESAMPLE BERNOULLI (20 PERCENT)""",
    "sample_rows": "SELECT count(*), max(channel) >= 0 FROM events USING SAMPLE 1000 ROWS",
    "compare_rows": "SELECT count(*) FROM events WHERE (channel, page, id) > (3, 5000, 0)",
    "join_band": """SELECT count(*), sum(a.tier) FROM events e JOIN accounts a
        ON e.account_key BETWEEN a.account_key - 500000000 AND a.account_key + 500000000""",
    "join_overlap": """SELECT count(*), sum(x.page - y.page) FROM events x JOIN events y
        ON x.reading < y.reading + 0.001 AND y.reading < x.reading + 0.001
        WHERE x.channel = 1 AND y.channel = 2""",
    "join_keyed_band": """SELECT count(*), sum(y.amount) FROM events x JOIN events y
        ON x.happened = y.happened AND y.page BETWEEN x.page AND x.page + 20
        WHERE x.channel = 1 AND y.channel = 2""",
    "join_unequal_anti": """SELECT count(*) FROM events x WHERE channel = 1 AND coupon < 400
        AND NOT EXISTS (SELECT 1 FROM events y
        WHERE y.channel = 2 AND y.coupon < 400 AND y.amount > x.amount AND y.page > x.page)""",
    "window_rank": """SELECT sum(r * channel) FROM (SELECT channel,
        rank() OVER (PARTITION BY page ORDER BY amount) AS r FROM events) w""",
    "window_top": """SELECT count(*), sum(amount) FROM (SELECT amount, row_number()
        OVER (PARTITION BY happened ORDER BY amount DESC) AS n FROM events) w WHERE n <= 3""",
    "window_lag": """SELECT sum(abs(gap)) FROM (SELECT
        amount - lag(amount) OVER (PARTITION BY email ORDER BY id) AS gap FROM events) w""",
    "window_running": """SELECT max(total), sum(total) FROM (SELECT
        sum(amount) OVER (ORDER BY reading) AS total FROM events) w""",
    "window_moving": """SELECT sum(mean), sum(low) FROM (SELECT avg(reading) OVER w AS mean,
        min(amount) OVER w AS low FROM events
        WINDOW w AS (PARTITION BY country ORDER BY id ROWS 100 PRECEDING)) w""",
    "window_range": """SELECT sum(n) FROM (SELECT count(*) OVER (PARTITION BY page ORDER BY happened
        RANGE INTERVAL '30' DAY PRECEDING) AS n FROM events) w""",
    "window_totals": """SELECT count(*) FROM (SELECT amount,
        max(amount) OVER (PARTITION BY page) AS most FROM events) w WHERE amount * 2 > most""",
    "window_deviation": """SELECT sum(spread) FROM (SELECT stddev(reading)
        OVER (PARTITION BY happened ORDER BY id ROWS 50 PRECEDING) AS spread FROM events) w""",
    "window_median": """SELECT sum(middle) FROM (SELECT median(reading)
        OVER (PARTITION BY happened ORDER BY id ROWS 50 PRECEDING) AS middle FROM events) w""",
    "window_distinct": """SELECT sum(n) FROM (SELECT count(DISTINCT page)
        OVER (PARTITION BY happened ORDER BY id ROWS 500 PRECEDING) AS n FROM events) w""",
    "distinct_on": """SELECT count(*), sum(amount) FROM (SELECT DISTINCT ON (account_key) amount
        FROM events ORDER BY account_key, amount DESC) d""",
    "sort_integers": "SELECT account_key, id FROM events ORDER BY account_key, id OFFSET {last}",
    "sort_doubles": "SELECT reading, id FROM events ORDER BY reading DESC OFFSET {last}",
    "sort_texts": "SELECT message, id FROM events ORDER BY message OFFSET {last}",
    "top_numbers": "SELECT id, email, amount FROM events ORDER BY amount DESC, id LIMIT 100",
    "top_texts": "SELECT message, id FROM events ORDER BY message, id LIMIT 100",
    "like_infix": "SELECT count(*) FROM events WHERE message LIKE '%quartz%77%'",
    "like_anchored": """SELECT count(*) FROM events
        WHERE email LIKE 'river.%' OR message LIKE '%_ onyx kelp'""",
    "text_functions": """SELECT substring(message, 1, 3) AS prefix, sum(length(email))
        FROM events GROUP BY 1""",
    "case_buckets": """SELECT CASE WHEN amount < 100 THEN 'small' WHEN amount < 20000 THEN 'medium'
        ELSE 'large' END AS bucket, sum(CASE WHEN channel IN (1, 4, 6) THEN amount ELSE 0 END),
        sum(CASE WHEN country = 'KELP' THEN 1 END) FROM events GROUP BY 1""",
    "nulls_aggregated": """SELECT count(coupon), sum(coupon), count(remark),
        sum(coalesce(coupon, page)) FROM events""",
    "nulls_grouped": """SELECT remark, count(*), avg(coupon)
        FROM events WHERE coupon IS NULL OR coupon > 100 GROUP BY remark""",
    "doubles": """SELECT channel, sum(reading * reading), avg(reading / (page + 1)), max(reading)
        FROM events WHERE reading BETWEEN 100 AND 900 GROUP BY channel""",
    "time_truncated": """SELECT date_trunc('month', began), count(*), max(date_trunc('hour', ended))
        FROM visits GROUP BY 1""",
    "time_fields": """SELECT extract(isodow FROM began), extract(hour FROM began),
        sum(extract(week FROM ended)), sum(extract(doy FROM ended)) FROM visits GROUP BY 1, 2""",
    "time_names": "SELECT dayname(began), monthname(ended), count(*) FROM visits GROUP BY 1, 2",
    "time_buckets": """SELECT count(DISTINCT time_bucket(INTERVAL 15 MINUTE, began)),
        max(last_day(ended)) FROM visits""",
    "time_differences": """SELECT sum(date_diff('day', began, ended)),
        sum(date_diff('month', began, ended)), sum(date_sub('hour', began, ended)) FROM visits""",
    "time_moved": """SELECT max(began + INTERVAL '1 month 2 days'),
        min(ended - length * INTERVAL '1 minute'), max(ended + (ended - began)) FROM visits""",
    "time_intervals": """SELECT count(*), epoch(max(ended - began)), epoch(min(age(ended, began)))
        FROM visits WHERE ended - began > INTERVAL '36 hours'""",
    "time_zones": """SELECT extract(hour FROM began AT TIME ZONE 'America/New_York'
        AT TIME ZONE 'Europe/Paris'), count(*) FROM visits GROUP BY 1""",
    "time_written": """SELECT max(strftime(began, '%Y-%m-%d %H:%M:%S')),
        min(strftime(ended, '%a %d %b')) FROM visits""",
    "time_read": "SELECT max(strptime(written, '%d/%m/%Y %H:%M')) FROM visits",
    "time_series": """SELECT count(*), max(t) FROM generate_series(TIMESTAMP '2020-01-01',
        TIMESTAMP '2023-01-01', INTERVAL '1 minute') g(t)""",
    "try_cast": """SELECT sum(TRY_CAST(substring(written, 1, 2 + length % 2) AS INTEGER))
        FROM visits""",
}
_TABLES = ["accounts", "events", "visits"]
_SORTED_ROWS_RETURNED = 10


def prepare(request: Request) -> Workload:
    event_count = max(round(request.scale * _EVENTS_PER_SCALE), _EVENTS_PER_ACCOUNT)
    make_once(request.data_folder, lambda target: _generate(event_count, target))
    copies = "".join(_copy(table, "FROM", request.data_folder) for table in _TABLES)
    last = event_count - _SORTED_ROWS_RETURNED
    queries = {name: query.format(last=last) for name, query in _QUERIES.items()}
    return Workload(_SCHEMA + copies, queries | function_queries.QUERIES)


def _generate(event_count: int, folder: Path) -> None:
    account_count = event_count // _EVENTS_PER_ACCOUNT
    with connect() as connection:
        connection.execute(
            _GENERATOR.format(words=literal(_WORDS), events=event_count, accounts=account_count)
        )
        for table in _TABLES:
            connection.execute(_copy(table, "TO", folder))


def _copy(table: str, direction: str, folder: Path) -> str:
    path = literal(folder / f"{table}.csv")
    return f"COPY {table} {direction} {path} (FORMAT csv, HEADER false);\n"
