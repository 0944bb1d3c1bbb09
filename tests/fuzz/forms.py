"""The operators and functions that queries use, as templates that all three engines read alike.

A hole names the kind of its argument; `{same}` is the kind of the result, and `{any}` one kind for
all such holes of the template. `{a|b}` is either text. Divisors are never zero and factors are
small, so no query is entitled to fail.
"""

import re
from typing import NamedTuple

from tests.fuzz.marks import SQL_TYPES, Kind

_COMPARE = "{=|=|<>|<|<=|>|>=}"
_SMALL = "{0|1|2|3|5}"
_PATTERN = "{'a%'|'%b'|'%a%'|'_'|'_b%'|'%'|''|'a_c'|'%a%b%'|'%é%'|'a shared%o'}"
_REGEX = "{'^a'|'b$'|'a+b'|'[0-9]'|'^.$'|'(ab)+'}"
_DAY_FIELD = "{year|quarter|month|week|day|dow|doy}"

_OF_EVERY_KIND = [
    "CASE WHEN {BOOLEAN} THEN {same} ELSE {same} END",
    "CASE WHEN {BOOLEAN} THEN {same} WHEN {BOOLEAN} THEN {same} END",
    "CASE {any} WHEN {any} THEN {same} ELSE {same} END",
    "coalesce({same}, {same})",
    "nullif({same}, {same})",
    "{greatest|least}({same}, {same})",
]
_SCALARS = {
    Kind.INTEGER: [
        *["({INTEGER} {+|-} {INTEGER})"] * 4,
        "({INTEGER} * {2|3|-1|0|10})",
        "({INTEGER} * ({INTEGER} % 10))",
        "({INTEGER} % {2|3|7|-4})",
        "({INTEGER} % nullif({INTEGER}, 0))",
        "(- {INTEGER})",
        "abs({INTEGER})",
        "CAST(sign({INTEGER}) AS INTEGER)",
        "{length|ascii}({TEXT})",
        "strpos({TEXT}, {TEXT})",
        "CAST({BOOLEAN} AS INTEGER)",
        "CAST({DECIMAL} % 1000 AS INTEGER)",
        "({DATE} - {DATE})",
        f"EXTRACT({_DAY_FIELD} FROM {{DATE}})",
        "EXTRACT({year|month|day|hour|minute} FROM {TIMESTAMP})",
        "EXTRACT({hour|minute} FROM {TIME})",
    ],
    Kind.DECIMAL: [
        "({DECIMAL} {+|-} {DECIMAL})",
        "({DECIMAL} {+|-} {INTEGER})",
        "({DECIMAL} * {2|-3|0.5|1.1})",
        "({INTEGER} * {0.5|0.25})",
        "({DECIMAL} % {2|0.3})",
        "{abs|floor|ceil|round|trunc|-}({DECIMAL})",
        "{round|trunc}({DECIMAL}, {1|0|-1})",
        "CAST({INTEGER} AS DECIMAL(30,1))",
        "CAST({DECIMAL} AS DECIMAL(30,1))",
        "coalesce({DECIMAL}, {INTEGER})",
    ],
    Kind.DOUBLE: [
        "({DOUBLE} + {DOUBLE})",
        "({DOUBLE} {+|-} {INTEGER} % 100)",
        "({DOUBLE} {*|/} {2|4|-2})",
        "{abs|floor|ceil|-}({DOUBLE})",
        "CAST({INTEGER} % 1000 AS DOUBLE PRECISION)",
    ],
    Kind.TEXT: [
        "({TEXT} || {TEXT})",
        "concat({TEXT}, {TEXT})",
        "{lower|upper|trim|ltrim|rtrim}({TEXT})",
        "{ltrim|rtrim}({TEXT}, 'ab')",
        f"substring({{TEXT}}, {{1|2|3}}, {_SMALL})",
        "substring({TEXT}, {1|2|9})",
        "{left|right}({TEXT}, CAST({INTEGER} % 4 AS INTEGER))",
        f"{{lpad|rpad}}({{TEXT}}, {_SMALL}, {{'x'|'éy'}})",
        "replace({TEXT}, {'a'|'ab'|''}, {''|'xy'})",
        "repeat({TEXT}, {0|1|2})",
        f"regexp_replace({{TEXT}}, {_REGEX}, {{'-'|''}}{{|, 'g'}})",
        "CAST({INTEGER} AS VARCHAR)",
        "CAST({DATE} AS VARCHAR)",
    ],
    Kind.DATE: [
        "({DATE} {+|-} CAST({INTEGER} % 400 AS INTEGER))",
        "CAST({DATE} {+|-} INTERVAL {'1'|'11'} {DAY|MONTH|YEAR} AS DATE)",
        "CAST({TIMESTAMP} AS DATE)",
    ],
    Kind.TIMESTAMP: [
        "({TIMESTAMP} {+|-} INTERVAL {'1'|'25'} {MINUTE|HOUR|DAY|MONTH})",
        "CAST(date_trunc({'year'|'month'|'week'|'day'|'hour'}, {TIMESTAMP}) AS TIMESTAMP)",
        "CAST({DATE} AS TIMESTAMP)",
        "({DATE} + {TIME})",
    ],
    Kind.TIME: [
        "({TIME} {+|-} INTERVAL {'1'|'13'|'90'} {SECOND|MINUTE|HOUR})",
        "CAST({TIMESTAMP} AS TIME)",
    ],
    Kind.INTERVAL: [
        "({INTERVAL} {+|-} {INTERVAL})",
        "({INTERVAL} * {2|-1|0})",
        "({TIMESTAMP} - {TIMESTAMP})",
    ],
    Kind.BOOLEAN: [
        *[f"({{any}} {_COMPARE} {{any}})"] * 12,
        *["({BOOLEAN} AND {BOOLEAN})", "({BOOLEAN} OR {BOOLEAN})"] * 4,
        *["({any} IS {|NOT }NULL)", "(NOT {BOOLEAN})"] * 2,
        f"({{INTEGER}} {_COMPARE} {{DECIMAL}})",
        f"({{INTEGER}} {_COMPARE} {{DOUBLE}})",
        f"({{DATE}} {_COMPARE} {{TIMESTAMP}})",
        f"(({{INTEGER}}, {{any}}) {_COMPARE} ({{INTEGER}}, {{any}}))",
        "({any} IS {|NOT }DISTINCT FROM {any})",
        "({any} {|NOT }BETWEEN {any} AND {any})",
        "({any} {|NOT }IN ({any}, {any}))",
        "({INTEGER} {|NOT }IN (1, 2, {3|7|NULL}, {-1|255|65536}))",
        "({TEXT} {|NOT }IN ('a', '', {'ab'|'é'|NULL}))",
        "({BOOLEAN} IS {|NOT }{TRUE|FALSE})",
        f"({{TEXT}} {{|NOT }}{{LIKE|LIKE|ILIKE}} {_PATTERN})",
        "({TEXT} LIKE {TEXT})",
        "starts_with({TEXT}, {TEXT})",
    ],
    Kind.INEXACT: [
        "({INTEGER} / nullif({INTEGER} * 1.0, 0))",
        "({DECIMAL} / {3|7|1.3})",  # a quotient has 20 whole digits at most
        "(CAST({DOUBLE} AS DOUBLE PRECISION) / 3)",
        "sqrt(abs({INTEGER}))",
        "ln(1 + abs({DECIMAL}))",
        "power({INTEGER} % 10, 2)",
    ],
}

# These also serve as window functions.
_AGGREGATES = {
    Kind.INTEGER: ["count(*)", "count({any})", "sum({INTEGER})", "{min|max}({same})"] * 3
    + ["{bit_and|bit_or|bit_xor}(CAST({INTEGER} % 1000 AS INTEGER))"],
    Kind.DECIMAL: ["{sum|min|max}({same})"],
    Kind.DOUBLE: ["{sum|min|max}({same})"],
    Kind.TEXT: ["{min|max}({same})"],
    Kind.DATE: ["{min|max}({same})"],
    Kind.TIMESTAMP: ["{min|max}({same})"],
    Kind.TIME: ["{min|max}({same})"],
    Kind.INTERVAL: ["{min|max}({same})"],
    Kind.BOOLEAN: ["{bool_and|bool_or}({same})"],
    Kind.INEXACT: [
        "avg({INTEGER} % 100000)",
        "avg({DECIMAL} % 100000)",
        "avg({DOUBLE})",
        "{stddev_samp|stddev_pop|var_samp|var_pop}({INTEGER} % 1000)",
        "{covar_pop|covar_samp}({INTEGER} % 100, {DECIMAL} % 100)",
    ],
}
_GROUP_AGGREGATES = {
    Kind.INTEGER: [
        *["count(DISTINCT {any})", "sum(DISTINCT {INTEGER})"] * 2,
        "percentile_disc({0|0.3|0.5|1}) WITHIN GROUP (ORDER BY {INTEGER})",
    ],
    Kind.INEXACT: ["percentile_cont({0.25|0.5}) WITHIN GROUP (ORDER BY {INTEGER} % 1000)"],
}


class Form(NamedTuple):
    """Each piece is a Kind to fill in, None for the template's one free kind, or texts to pick."""

    pieces: list[Kind | list[str] | None]


def _parse(template: str, result: Kind) -> Form:
    holes = {**Kind.__members__, "same": result, "any": None}
    pieces: list[Kind | list[str] | None] = []
    for index, text in enumerate(re.split(r"[{}]", template)):
        if index % 2:
            pieces.append(holes[text] if text in holes else text.split("|"))
        elif text:
            pieces.append([text])
    return Form(pieces)


def _forms(*tables: dict[Kind, list[str]]) -> dict[Kind, list[Form]]:
    return {
        kind: [_parse(template, kind) for table in tables for template in table.get(kind, [])]
        for kind in Kind
    }


SCALARS = _forms(_SCALARS, dict.fromkeys(SQL_TYPES, _OF_EVERY_KIND))
AGGREGATES = _forms(_AGGREGATES, _GROUP_AGGREGATES)
WINDOW_AGGREGATES = _forms(_AGGREGATES)
