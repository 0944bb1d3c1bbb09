"""Queries for each family of aggregates and of scalar functions."""

_AGGREGATES = {
    "variance": "stddev(reading)",
    # Where one side never varies, DuckDB gives NaN and the standard NULL.
    "correlation": "nullif(corr(reading, page), CAST('NaN' AS DOUBLE))",
    "median": "median(reading)",
    "percentile": "quantile_disc(amount, 0.9)",
    # Among values that are equally frequent, engines choose differently.
    "mode": "sign(mode(page) + 1)",
    "mode_text": "sign(length(mode(country)))",
    "sketch": "sign(approx_count_distinct(email))",
    "arg_max": "arg_max(page, id)",
    "arg_max_text": "length(arg_max(message, id))",
    "arg_min_by_text": "length(arg_min(message, message))",
    # Without an order, any row may be the first.
    "first": "sign(first(page) + 1)",
    "first_text": "length(first(message ORDER BY id))",
    "bits": "bit_xor(id) + count_if(page < $frame)",
    "booleans": "bool_or(page < $frame)::INTEGER + bool_and(page < $page)::INTEGER",
    "string_list": "length(string_agg(country, ','))",
    "ordered_list": "length(string_agg(country, ',' ORDER BY reading))",
    "array_list": "len(array_agg(page))",
}
_GROUPS = {"one": "", "few": "GROUP BY channel", "many": "GROUP BY account_key"}

_SCALARS = {
    "logarithms": "ln(reading + 1) + sqrt(reading) + power(reading, 2)",
    "trigonometry": "sin(reading) + atan2(reading, page)",
    "rounding": "round(reading, 2) + floor(reading) + sign(reading - $frame)",
    "casts_of_doubles": "(reading * 3)::BIGINT + sqrt(reading)::DECIMAL(12, 2)",
    "integers": "(id & 255) + id // (channel + 1) + gcd(id, page)",
    "decimals": "amount * amount * 0.25 - abs(amount - $amount) + round(amount, 1)",
    "exact_division": "amount / (channel + 1)",
    "conditions": "coalesce(nullif(channel, $channel), coupon, 0) + greatest(page, product)",
    "numbers_to_text": "strlen(token::VARCHAR) + strlen(amount::VARCHAR) + strlen(due::VARCHAR)",
    "text_to_numbers": "split_part(message, ' ', 3)::INTEGER",
    "binary": "strlen(to_base64(encode(email))) + strlen(hex(encode(country)))",
    "case_of_text": "strpos(upper(message), '$country')",
    "ends_of_text": "strlen(left(message, 9)) + strlen(right(message, 9)) + strlen(trim(message))",
    "split_part": "strlen(split_part(message, ' ', 3))",
    "concatenation": "strlen(message || '/' || email) + strlen(concat_ws('-', country, message))",
    "replacement": "strlen(replace(message, 'on', '0')) + strlen(lpad(message, 40, '*'))",
    "translation": "strlen(translate(message, 'aeiou', 'AEI')) + ascii(reverse(message))",
    "templates": "strlen(printf('%08d %s %.2f', id, country, reading))",
    "edit_distance": "levenshtein(left(message, 12), country)",
    "digest": "ascii(md5(message))",
    "secure_digest": "ascii(sha256(email))",
    "regex_match": r"regexp_matches(message, '\d{3}$digit [a-m]')::INTEGER",
    "regex_extract": r"strlen(regexp_extract(message, ' (\d+) ', 1))",
    "regex_replace": r"""strlen(regexp_replace('https://www.' || email || '/' || message
        || '?from=' || message, '^https?://(?:www\.)?([^/]+)/.*$$', '\1'))""",
    "regex_replace_all": "strlen(regexp_replace(message, '[aeiou]+', '-', 'g'))",
    "array_element": "[page, channel, id][1 + channel % 3]",
    "array_search": "list_contains([page, channel, id], $digit)::INTEGER",
    "array_editing": "len(list_concat([page, channel], [coupon])[2:])",
    "array_of_texts": "strlen(array_to_string([country, email], '/'))",
    "array_of_fields": "len(string_split(message, ' ')) + strlen(string_split(email, '@')[2])",
    "random": "(random() < 1)::INTEGER",
}

QUERIES = {
    f"{name}_{size}": f"SELECT count(*), sum(v) FROM (SELECT {call} AS v FROM events {groups}) g"
    for name, call in _AGGREGATES.items()
    for size, groups in _GROUPS.items()
} | {name: f"SELECT sum({call}) FROM events" for name, call in _SCALARS.items()}
