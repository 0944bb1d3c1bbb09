"""Queries that each lean on one operator. Every result is small, and has one right order or none.

`$name` stands for a constant that `cases.py` draws for the run.
"""

QUERIES = {
    "table_count": "SELECT count(*) FROM events",
    "table_extremes": "SELECT min(page), max(amount), max(happened), count(id) FROM events",
    "filter_point": "SELECT id, email, message FROM events WHERE id = $id",
    "filter_sparse_key": "SELECT count(*), max(page) FROM events WHERE token % 1000 = $frame",
    "filter_text": "SELECT count(*), sum(amount) FROM events WHERE email >= '$word'",
    "filter_lists": """SELECT count(*), sum(amount) FROM events
        WHERE product IN ($products) OR country IN ('$country', 'NOWHERE')""",
    "filter_correlated": """SELECT a.region, count(*) FROM events e JOIN accounts a
        ON a.account_key = e.account_key WHERE e.country = '$country' AND e.city LIKE '$country%'
        AND e.happened >= DATE '$day' AND e.due >= DATE '$day' GROUP BY a.region""",
    "filter_two_columns": """SELECT count(*), avg(reading) FROM events
        WHERE due > happened + 20 AND amount > page""",
    "group_ten": "SELECT token % 10, count(*), sum(reading) FROM events GROUP BY 1",
    "group_thousands": """SELECT count(*), max(total) FROM
        (SELECT sum(reading) AS total FROM events GROUP BY city, channel) g""",
    "group_every_row": """SELECT count(*), max(total)
        FROM (SELECT sum(amount) AS total FROM events GROUP BY token) g""",
    "group_composite": """SELECT count(*), max(n), sum(total) FROM (SELECT count(*) AS n,
        sum(amount) AS total FROM events GROUP BY country, product, remark) g""",
    "group_doubles": """SELECT count(*), max(n)
        FROM (SELECT count(*) AS n FROM events GROUP BY floor(reading * 100) / 8) g""",
    "group_few_integers": """SELECT channel, count(*), sum(amount), min(page), max(page)
        FROM events GROUP BY channel""",
    "group_few_texts": """SELECT country, channel, count(*), avg(amount)
        FROM events GROUP BY country, channel""",
    "group_skewed": """SELECT product, count(*) AS n, sum(amount)
        FROM events GROUP BY product ORDER BY n DESC, product LIMIT 10""",
    "group_many_integers": """SELECT account_key, sum(amount) AS total, count(*)
        FROM events GROUP BY account_key ORDER BY total DESC, account_key LIMIT 10""",
    "group_many_texts": """SELECT email, sum(amount) AS total
        FROM events GROUP BY email ORDER BY total DESC, email LIMIT 10""",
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
        WHERE a.tier = $digit AND a.region < 'd'""",
    "join_text_keys": """SELECT a.tier, count(*)
        FROM events e JOIN accounts a ON a.email = e.email GROUP BY a.tier""",
    "join_composite_skewed": """SELECT count(*), sum(e.reading * o.rate)
        FROM events e JOIN offers o ON o.product = e.product AND o.country = e.country""",
    "join_large": """SELECT count(*), sum(x.page - y.channel)
        FROM events x JOIN events y ON x.token = y.token WHERE y.amount > $amount""",
    "join_null_keys": """SELECT count(*), sum(o.rate)
        FROM events e JOIN offers o ON o.product = e.coupon WHERE o.country = '$country'""",
    "join_full": """SELECT count(*), count(a.tier), count(e.page)
        FROM events e FULL JOIN accounts a ON a.account_key = e.account_key""",
    "join_semi": """SELECT count(*) FROM accounts
        WHERE account_key IN (SELECT account_key FROM events WHERE channel = $channel)""",
    "join_not_in": """SELECT count(*) FROM events
        WHERE coupon NOT IN (SELECT product FROM offers WHERE rate < 0.01)""",
    "subquery_correlated": """SELECT count(*) FROM events x
        WHERE reading > (SELECT avg(reading) + 1 FROM events y WHERE y.product = x.product)""",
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
    "union": """SELECT count(*) FROM (SELECT email FROM events WHERE channel = $channel
        UNION SELECT email FROM accounts) u""",
    "union_all": """SELECT count(*), max(k) FROM (SELECT token AS k FROM events
        UNION ALL SELECT account_key FROM accounts) u""",
    "except_all": """SELECT count(*), sum(page) FROM (SELECT page, channel FROM events
        EXCEPT ALL SELECT page + 1, channel FROM events WHERE channel < 6) d""",
    "intersect_all": """SELECT count(*) FROM (SELECT account_key FROM events WHERE channel < 4
        INTERSECT ALL SELECT account_key FROM events WHERE channel >= 3) d""",
    "recursion_deep": """WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL
        SELECT n + 1 FROM r WHERE n < $depth) SELECT count(*), sum(n) FROM r""",
    "recursion_tree": """WITH RECURSIVE r(id, depth) AS (
        SELECT id, 0 FROM events WHERE id BETWEEN 1 AND 3 UNION ALL SELECT e.id, depth + 1
        FROM r JOIN events e ON e.id - e.id % 4 = 4 * r.id) SELECT max(depth), count(*) FROM r""",
    "recursion_closure": """WITH RECURSIVE r(page) AS (SELECT 1 UNION
        SELECT (e.page * 7 + $digit + e.channel) % 100000
        FROM r JOIN events e ON e.coupon = r.page % 5000)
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
    "compare_rows": "SELECT count(*) FROM events WHERE (channel, page, id) > (3, $page, 0)",
    "join_band": """SELECT count(*), sum(a.tier) FROM events e JOIN accounts a
        ON e.account_key BETWEEN a.account_key - $band AND a.account_key + $band""",
    "join_overlap": """SELECT count(*), sum(x.page - y.page) FROM events x JOIN events y
        ON x.reading < y.reading + 0.001 AND y.reading < x.reading + 0.001
        WHERE x.channel = 1 AND y.channel = 2""",
    "join_keyed_band": """SELECT count(*), sum(y.amount) FROM events x JOIN events y
        ON x.happened = y.happened AND y.page BETWEEN x.page AND x.page + 20
        WHERE x.channel = 1 AND y.channel = 2 AND x.id < $bounded AND y.id < $bounded""",
    "join_unequal_anti": """SELECT count(*) FROM events x WHERE channel = 1 AND coupon < 400
        AND id < $bounded AND NOT EXISTS (SELECT 1 FROM events y
        WHERE y.channel = 2 AND y.coupon < 400 AND y.id < $bounded
        AND y.amount > x.amount AND y.page > x.page)""",
    "window_rank": """SELECT sum(r * channel) FROM (SELECT channel,
        rank() OVER (PARTITION BY page ORDER BY amount) AS r FROM events) w""",
    "window_numbered": """SELECT sum(n * channel) FROM (SELECT channel,
        row_number() OVER (ORDER BY token) AS n FROM events) w""",
    "window_tiles": """SELECT sum(tile * channel), sum(share) FROM (SELECT channel,
        ntile($frame) OVER w AS tile, cume_dist() OVER w AS share FROM events
        WINDOW w AS (PARTITION BY country ORDER BY token)) w""",
    "window_skewed": """SELECT sum(page - earliest) FROM (SELECT page,
        first_value(page) OVER (PARTITION BY product ORDER BY token) AS earliest FROM events) w""",
    "window_top": """SELECT count(*), sum(amount) FROM (SELECT amount, row_number()
        OVER (PARTITION BY happened ORDER BY amount DESC) AS n FROM events) w WHERE n <= 3""",
    "window_lag": """SELECT sum(abs(gap)) FROM (SELECT
        amount - lag(amount) OVER (PARTITION BY email ORDER BY id) AS gap FROM events) w""",
    "window_running": """SELECT max(total), sum(total) FROM (SELECT
        sum(amount) OVER (ORDER BY reading) AS total FROM events) w""",
    "window_moving": """SELECT sum(mean), sum(low) FROM (SELECT avg(reading) OVER w AS mean,
        min(amount) OVER w AS low FROM events
        WINDOW w AS (PARTITION BY country ORDER BY id ROWS $frame PRECEDING)) w""",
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
    "sort_last_rows": "SELECT account_key, id FROM events ORDER BY account_key, id OFFSET $last",
    "top_numbers": "SELECT id, email, amount FROM events ORDER BY amount DESC, id LIMIT 100",
    "top_texts": "SELECT message, id FROM events ORDER BY message, id LIMIT 100",
    "like_infix": "SELECT count(*) FROM events WHERE message LIKE '%$word%$digit$digit%'",
    "like_anchored": """SELECT count(*) FROM events
        WHERE email LIKE '$word.%' OR message LIKE '%_ $word $other_word'""",
    "like_any_case": "SELECT count(*) FROM events WHERE message ILIKE '%$country $digit%'",
    "long_text_like": "SELECT count(*) FROM documents WHERE body LIKE '%$word $digit$digit%'",
    "long_text_regex": r"""SELECT count(*) FROM documents
        WHERE regexp_matches(body, '($word|$other_word) \d+$digit$digit [a-m]\w+')""",
    "long_text_functions": """SELECT sum(length(body)), sum(strpos(lower(body), '$word $digit')),
        sum(strlen(replace(body, '$word', '$other_word'))) FROM documents""",
    "long_text_distinct": "SELECT count(DISTINCT body) FROM documents",
    "wide_sums": "SELECT $wide_sums FROM wide",
    "wide_top": "SELECT * FROM wide ORDER BY real_$digit DESC, id LIMIT 10",
    "wide_distinct": "SELECT count(*) FROM (SELECT DISTINCT $wide_columns FROM wide) d",
    "text_functions": """SELECT substring(message, 1, 3) AS prefix, sum(length(email))
        FROM events GROUP BY 1""",
    "case_buckets": """SELECT CASE WHEN amount < 100 THEN 'small'
        WHEN amount < $amount THEN 'medium'
        ELSE 'large' END AS bucket, sum(CASE WHEN channel IN (1, 4, 6) THEN amount ELSE 0 END),
        sum(CASE WHEN country = '$country' THEN 1 END) FROM events GROUP BY 1""",
    "nulls_aggregated": """SELECT count(coupon), sum(coupon), count(remark),
        sum(coalesce(coupon, page)) FROM events""",
    "nulls_grouped": """SELECT remark, count(*), avg(coupon)
        FROM events WHERE coupon IS NULL OR coupon > $frame GROUP BY remark""",
    "doubles": """SELECT channel, sum(reading * reading), avg(reading / (page + 1)), max(reading)
        FROM events WHERE reading BETWEEN $frame AND 900 GROUP BY channel""",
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
        TIMESTAMP '2020-01-01' + INTERVAL '$visits' MINUTE, INTERVAL '1 minute') g(t)""",
    "try_cast": """SELECT sum(TRY_CAST(substring(written, 1, 2 + length % 2) AS INTEGER))
        FROM visits""",
}
