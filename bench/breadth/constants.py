"""The values of the cases' `$names`. A draw changes which rows a case takes, hardly how many."""

import datetime
import random
from dataclasses import replace
from string import Template

from bench.breadth import data
from bench.breadth.case import Case

Constants = dict[str, object]

_MOST_RETURNED_ROWS = 1_000_000
_MOST_ROWS_IN_QUADRATIC_JOINS = 5_000_000
_MOST_RECURSION_DEPTH = 20_000


def draw(seed: int, rows: int) -> Constants:
    dice = random.Random(seed)
    word, other_word, country = dice.sample(data.WORDS, 3)
    numbers = [name for name in data.WIDE_COLUMNS if not name.startswith("label")]
    return {
        "word": word,
        "other_word": other_word,
        "country": country.upper(),
        "digit": dice.randrange(10),
        "channel": dice.randrange(8),
        "month": dice.randint(1, 12),
        "frame": dice.randint(80, 120),
        "page": dice.randint(4_000, 6_000),
        "amount": dice.randint(18_000, 22_000),
        "day": datetime.date(2022, 1, 1) + datetime.timedelta(dice.randrange(90)),
        "products": ", ".join(map(str, dice.sample(range(10, 1000), 30))),
        "id": dice.randrange(rows),
        "last": rows - 10,
        "visits": rows // data.EVENTS_PER_VISIT,
        "band": data.ACCOUNT_KEY_RANGE // (2 * rows // data.EVENTS_PER_ACCOUNT),
        "bounded": min(rows, _MOST_ROWS_IN_QUADRATIC_JOINS),
        "depth": min(rows, _MOST_RECURSION_DEPTH),
        "returned": min(rows, _MOST_RETURNED_ROWS),
        "wide_sums": ", ".join(f"sum({name})" for name in numbers),
        "wide_columns": ", ".join(data.WIDE_COLUMNS),
    }


def fill(text: str, constants: Constants) -> str:
    return Template(text).substitute(constants)


def fill_case(case: Case, constants: Constants) -> Case:
    return replace(
        case,
        statement=fill(case.statement, constants),
        setup=fill(case.setup, constants),
        check=fill(case.check, constants),
    )
