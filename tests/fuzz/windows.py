"""Random calls of window functions whose values do not depend on how ties are broken."""

from collections.abc import Sequence

from tests.fuzz.dice import Dice
from tests.fuzz.expressions import Expressions, Scope
from tests.fuzz.forms import WINDOW_AGGREGATES
from tests.fuzz.marks import Kind, mark, optional

_STARTS = ["UNBOUNDED PRECEDING", "3 PRECEDING", "1 PRECEDING", "CURRENT ROW", "1 FOLLOWING"]
_ENDS = ["2 PRECEDING", "0 PRECEDING", "CURRENT ROW", "2 FOLLOWING", "UNBOUNDED FOLLOWING"]
_FIRST_VALID_END = {"CURRENT ROW": 2, "1 FOLLOWING": 3}
_EXCLUSIONS = ["CURRENT ROW", "GROUP", "TIES"]
_RANKS = {
    Kind.INTEGER: ["rank()", "dense_rank()"],
    Kind.INEXACT: ["percent_rank()", "cume_dist()"],
}


class Windows:
    def __init__(self, dice: Dice, expressions: Expressions) -> None:
        self._dice = dice
        self._expressions = expressions

    def call(self, kind: Kind, scope: Scope, unique_key: Sequence[str]) -> str:
        """The unique key tells the input's rows apart. It is empty if none is known."""
        dice = self._dice
        if unique_key and kind is not Kind.INEXACT and dice.chance(0.45):
            function, frame = self._positional(kind, scope)
            order = self._order([*self._keys(scope, 0, 1), *unique_key]) + frame
        elif kind in _RANKS and dice.chance(0.3):
            function = dice.pick(_RANKS[kind])
            order = self._order(self._keys(scope, 1, 2))
        else:
            function = self._aggregate(kind, scope)
            order = self._order_with_peers(scope)
        keys = self._keys(scope, 0, 2)
        partition = optional(f"PARTITION BY {', '.join(keys)}") if keys else ""
        return mark(kind, f"{function} OVER ({partition}{order})")

    def _positional(self, kind: Kind, scope: Scope) -> tuple[str, str]:
        """A function that counts rows, and its frame."""
        dice = self._dice
        if kind is Kind.INTEGER and dice.chance(0.35):
            return dice.pick(["row_number()", "row_number()", "ntile(3)", "ntile(40)"]), ""
        if dice.chance(0.4):
            return self._aggregate(kind, scope), self._frame("ROWS")
        value = self._expressions.make(kind, scope, dice.between(0, 1))
        if kind is Kind.TEXT:
            value = f"CAST({value} AS VARCHAR)"  # PostgreSQL gives a bare constant no type
        if dice.chance(0.5):
            rest = dice.pick(["", ", 2", ", 0", ", -1", f", 1, {value}"])
            return f"{dice.pick(['lag', 'lead'])}({value}{rest})", ""
        template = dice.pick(["first_value({})", "last_value({})", "nth_value({}, 2)"])
        return template.format(value), self._frame("ROWS")

    def _aggregate(self, kind: Kind, scope: Scope) -> str:
        call = self._expressions.fill(self._dice.pick(WINDOW_AGGREGATES[kind]), scope, 1)
        columns = [column for column in scope.columns if not column.sql.startswith("GROUPING")]
        return call + self._expressions.filter_clause(Scope(columns))

    def _order_with_peers(self, scope: Scope) -> str:
        dice = self._dice
        numbers = [key.sql for key in scope.columns if key.kind in (Kind.INTEGER, Kind.DECIMAL)]
        if numbers and dice.chance(0.25):
            return self._order([dice.pick(numbers)]) + self._frame("RANGE")
        order = self._order(self._keys(scope, 0, 2))
        return order + self._frame("GROUPS") if order and dice.chance(0.3) else order

    def _keys(self, scope: Scope, least: int, most: int) -> list[str]:
        count = self._dice.between(least, most) if scope.columns else 0
        return [self._dice.pick(scope.columns).sql for _ in range(count)]

    def _order(self, keys: Sequence[str]) -> str:
        return f" ORDER BY {self._expressions.sort_keys(keys)}" if keys else ""

    def _frame(self, unit: str) -> str:
        dice = self._dice
        start = dice.pick(_STARTS)
        end = dice.pick(_ENDS[_FIRST_VALID_END.get(start, 0) :])
        exclusion = optional(f" EXCLUDE {dice.pick(_EXCLUSIONS)}") if dice.chance(0.15) else ""
        return optional(f" {unit} BETWEEN {start} AND {end}{exclusion}")
