"""The operators suite's queries for each family of aggregates and of scalar functions."""

_AGGREGATES = {
    "variance": "stddev(reading)",
    # Where one side never varies, DuckDB gives NaN and the standard NULL.
    "correlation": "nullif(corr(reading, page), CAST('NaN' AS DOUBLE))",
    "median": "median(reading)",
    "percentile": "quantile_disc(amount, 0.9)",
    # Among values that are equally frequent, engines choose differently.
    "mode": "sign(mode(page) + 1)",
    "sketch": "sign(approx_count_distinct(email))",
    "arg_max": "arg_max(page, id)",
    "first_text": "length(first(message ORDER BY id))",
    "bits": "bit_xor(id) + count_if(page < 100)",
    "string_list": "length(string_agg(country, ','))",
    "ordered_list": "length(string_agg(country, ',' ORDER BY reading))",
}
_GROUPS = {"one": "", "few": "GROUP BY channel", "many": "GROUP BY account_key"}

_SCALARS = {
    "logarithms": "ln(reading + 1) + sqrt(reading) + power(reading, 2)",
    "trigonometry": "sin(reading) + atan2(reading, page)",
    "rounding": "round(reading, 2) + floor(reading) + sign(reading - 500)",
    "casts_of_doubles": "(reading * 3)::BIGINT + sqrt(reading)::DECIMAL(12, 2)",
    "integers": "(id & 255) + id // (channel + 1) + gcd(id, page)",
    "case_of_text": "strpos(upper(message), 'Q')",
    "ends_of_text": "strlen(left(message, 9)) + strlen(right(message, 9)) + strlen(trim(message))",
    "split_part": "strlen(split_part(message, ' ', 3))",
    "concatenation": "strlen(message || '/' || email) + strlen(concat_ws('-', country, message))",
    "replacement": "strlen(replace(message, 'on', '0')) + strlen(lpad(message, 40, '*'))",
    "translation": "strlen(translate(message, 'aeiou', 'AEI')) + ascii(reverse(message))",
    "templates": "strlen(printf('%08d %s %.2f', id, country, reading))",
    "edit_distance": "levenshtein(left(message, 12), country)",
    "digest": "ascii(md5(message))",
    "regex_match": r"regexp_matches(message, '\d{3}7 [a-m]')::INTEGER",
    "regex_extract": r"strlen(regexp_extract(message, ' (\d+) ', 1))",
    "regex_replace": r"""strlen(regexp_replace('https://www.' || email || '/' || message
        || '?from=' || message, '^https?://(?:www\.)?([^/]+)/.*$', '\1'))""",
    "regex_replace_all": "strlen(regexp_replace(message, '[aeiou]+', '-', 'g'))",
    "random": "(random() < 1)::INTEGER",
}

QUERIES = {
    f"{name}_{size}": f"SELECT count(*), sum(v) FROM (SELECT {call} AS v FROM events {groups}) g"
    for name, call in _AGGREGATES.items()
    for size, groups in _GROUPS.items()
} | {name: f"SELECT sum({call}) FROM events" for name, call in _SCALARS.items()}
