"""Random queries. Each has exactly one right result, up to the order of its rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tests.fuzz.dice import Dice
from tests.fuzz.expressions import Column, Expressions, Scope
from tests.fuzz.marks import ORDERED, Kind, mark, optional
from tests.fuzz.schema import Table
from tests.fuzz.sources import Query, Source, Sources
from tests.fuzz.windows import Windows

_MOST_RESULT_ROWS = 400
# Joins, subqueries and set operations in a statement. The references' time grows with it.
_SIZES = [0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6]
_SET_OPERATORS = ["UNION ALL"] * 3 + ["UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"]
_QUANTIFIED = ["IN"] * 4 + ["NOT IN"] * 3 + ["= ANY", "< ANY", "<> ANY", ">= ALL", "= ALL", "< ALL"]
_KEY_EXPRESSIONS = {Kind.INTEGER: "({} % 3)", Kind.TEXT: "left({}, 1)", Kind.DECIMAL: "floor({})"}


class _Grouping(NamedTuple):
    clauses: str
    scope: Scope
    unique_key: Sequence[str]


def make_query(dice: Dice, tables: list[Table]) -> str:
    """The text has marks."""
    return _Statement(dice, tables).make()


class _Statement:
    def __init__(self, dice: Dice, tables: list[Table]) -> None:
        self._dice = dice
        self._parts_left = dice.pick(_SIZES)
        self._expressions = Expressions(dice, self._subquery)
        self._windows = Windows(dice, self._expressions)
        self._sources = Sources(dice, tables, self._expressions, self._derived)

    def make(self) -> str:
        with_clause = self._with_clause()
        query = self._compound((), None, is_outermost=True)
        sql = query.sql
        if Kind.INEXACT not in query.kinds:
            if query.most_rows > _MOST_RESULT_ROWS or self._dice.chance(0.12):
                sql += optional(f"{self._order(query)}{self._limit(100)} {ORDERED}")
            elif self._dice.chance(0.12):
                sql += optional(f"{self._order(query)} {ORDERED}")
        return mark(Kind.QUERY, with_clause + sql)

    def _may_grow(self, probability: float = 1) -> bool:
        if self._parts_left <= 0 or not self._dice.chance(probability):
            return False
        self._parts_left -= 1
        return True

    def _with_clause(self) -> str:
        definitions: list[str] = []
        while self._may_grow(0.12):
            name = f"w{len(definitions)}"
            query = self._recursive(name) if self._dice.chance(0.15) else self._nested((), None)
            definitions.append(f"{name} AS ({query.sql})")
            self._sources.named_queries.append(query._replace(sql=name))
        clause = ", ".join(definitions)
        recursion = "RECURSIVE " if "previous." in clause else ""
        return optional(f"WITH {recursion}{clause} ") if definitions else ""

    def _recursive(self, name: str) -> Query:
        """Its first column counts the steps, so it ends."""
        dice, expressions = self._dice, self._expressions
        first, joined = self._sources.make((), 0), self._sources.make((), 0)
        previous = [Column("previous.c0", Kind.INTEGER), Column("previous.c1", Kind.INTEGER)]
        scope, step = Scope(first.columns), Scope(previous, allows_subqueries=False)
        step_from = f"{name} previous"
        if first.most_rows * joined.most_rows**2 <= 2000:
            step = replace(step, columns=[*previous, *joined.columns])
            step_from += f" JOIN {joined.sql} ON {self._sources.link(previous, joined.columns)}"
        sql = (
            f"SELECT 0 AS c0, CAST({expressions.leaf(Kind.INTEGER, scope)} % 10 AS INTEGER) AS c1 "
            f"FROM {first.sql} {dice.pick(['UNION', 'UNION ALL'])} SELECT previous.c0 + 1, "
            f"CAST({expressions.make(Kind.INTEGER, step, 1)} % 10 AS INTEGER) "
            f"FROM {step_from} WHERE previous.c0 < 2"
        )
        return Query(sql, [Kind.INTEGER, Kind.INTEGER], first.most_rows * 10)

    def _derived(self, outer: Sequence[Column]) -> Query | None:
        return self._nested(outer, None) if self._may_grow() else None

    def _subquery(self, kind: Kind, scope: Scope) -> str | None:
        if kind is Kind.INEXACT or not self._may_grow():
            return None
        dice, expressions = self._dice, self._expressions
        outer = scope.visible_to_subquery() if dice.chance(0.75) else []
        if kind is not Kind.BOOLEAN or dice.chance(0.05):
            return f"({self._scalar(kind, outer)})"
        if dice.chance(0.35):
            return f"({dice.pick(['', 'NOT '])}EXISTS ({self._nested(outer, None).sql}))"
        kinds = [expressions.any_kind(scope) for _ in range(1 + dice.chance(0.1))]
        operands = ", ".join(expressions.make(each, scope, dice.chance(0.2)) for each in kinds)
        if len(kinds) > 1:
            return (
                f"(({operands}) {dice.pick(['IN', 'NOT IN'])} ({self._nested(outer, kinds).sql}))"
            )
        if dice.chance(0.3):
            return f"({operands} {dice.pick(['=', '<', '>='])} ({self._scalar(kinds[0], outer)}))"
        return f"({operands} {dice.pick(_QUANTIFIED)} ({self._nested(outer, kinds).sql}))"

    def _scalar(self, kind: Kind, outer: Sequence[Column]) -> str:
        """A query of at most one row."""
        if self._dice.chance(0.25):
            query = self._compound(outer, [kind])
            return f"{query.sql}{self._order(query)} LIMIT 1"
        source = self._from_where(outer)
        scope = Scope((), outer, source.columns)
        value = self._expressions.aggregate(kind, source.columns)
        if self._dice.chance(0.2):
            value = f"coalesce({value}, {self._expressions.make(kind, scope, 1)})"
        return f"SELECT {value} FROM {source.sql}{self._having(scope)}"

    def _nested(self, outer: Sequence[Column], kinds: Sequence[Kind] | None) -> Query:
        query = self._compound(outer, kinds)
        if len(query.kinds) > 1 and self._dice.chance(0.04):
            order = self._expressions.sort_keys([f"c{index}" for index in range(len(query.kinds))])
            sql = f"SELECT DISTINCT ON (c0) * FROM ({query.sql}) every_row ORDER BY {order}"
            return query._replace(sql=mark(Kind.QUERY, sql))
        if query.most_rows > _MOST_RESULT_ROWS or self._dice.chance(0.1):
            sql = query.sql + optional(self._order(query) + self._limit(20))
            query = Query(sql, query.kinds, min(query.most_rows, 20))
        return query._replace(sql=mark(Kind.QUERY, query.sql))

    def _order(self, query: Query) -> str:
        """By every column, so that rows that tie are equal."""
        positions = [str(index + 1) for index in range(len(query.kinds))]
        positions.sort(key=lambda _: self._dice.fraction())
        return f" ORDER BY {self._expressions.sort_keys(positions)}"

    def _limit(self, most: int) -> str:
        offset = optional(f" OFFSET {self._dice.between(1, 4)}") if self._dice.chance(0.3) else ""
        return f" LIMIT {self._dice.pick([0] + [1, 2, 3, 5, 8, most, most] * 3)}{offset}"

    def _compound(
        self, outer: Sequence[Column], kinds: Sequence[Kind] | None, is_outermost: bool = False
    ) -> Query:
        operators = []
        while self._may_grow(0.1):
            operators.append(self._dice.pick(_SET_OPERATORS))
        query = self._select(outer, kinds, may_be_inexact=is_outermost and not operators)
        for operator in operators:
            other = self._select(outer, query.kinds, may_be_inexact=False)
            sql = query.sql + optional(f" {operator} {mark(Kind.QUERY, other.sql)}")
            query = Query(sql, query.kinds, query.most_rows + other.most_rows)
        return query

    def _from_where(self, outer: Sequence[Column]) -> Source:
        join_count = 0
        while self._may_grow(0.35):
            join_count += 1
        source = self._sources.make(outer, join_count)
        conditions = []
        if outer and self._dice.chance(0.75):
            conditions.append(self._sources.link(source.columns, outer))
        if self._dice.chance(0.25 if conditions else 0.4):
            conditions.append(self._expressions.condition(Scope(source.columns, outer)))
        where = optional(f" WHERE {' AND '.join(conditions)}") if conditions else ""
        return source._replace(sql=source.sql + where)

    def _select(
        self, outer: Sequence[Column], kinds: Sequence[Kind] | None, may_be_inexact: bool
    ) -> Query:
        dice = self._dice
        source = self._from_where(outer)
        grouping = _Grouping("", Scope(source.columns, outer), source.unique_key)
        if dice.chance(0.6 if source.most_rows > _MOST_RESULT_ROWS else 0.3):
            grouping = self._grouping(source, outer)
        if kinds is None:
            kinds = [self._expressions.any_kind(grouping.scope) for _ in range(dice.between(1, 4))]
            if may_be_inexact and source.most_rows <= _MOST_RESULT_ROWS and dice.chance(0.15):
                kinds.append(Kind.INEXACT)
        window_share = 0.6 if dice.chance(0.15) else 0
        items = ", ".join(
            f"{self._item(kind, grouping, dice.chance(window_share))} AS c{index}"
            for index, kind in enumerate(kinds)
        )
        distinct = optional("DISTINCT ") if Kind.INEXACT not in kinds and dice.chance(0.1) else ""
        hint = self._sources.hint(source)
        sql = f"SELECT {hint}{distinct}{items} FROM {source.sql}{grouping.clauses}"
        return Query(sql, kinds, source.most_rows)

    def _item(self, kind: Kind, grouping: _Grouping, is_window: bool) -> str:
        if is_window:
            scope = replace(grouping.scope, allows_subqueries=False)
            return self._windows.call(kind, scope, grouping.unique_key)
        return self._expressions.make(kind, grouping.scope, self._dice.pick([0, 0, 0, 1, 1, 2]))

    def _grouping(self, source: Source, outer: Sequence[Column]) -> _Grouping:
        dice = self._dice
        picked = [dice.pick(source.columns) for _ in range(dice.pick([0, 1, 1, 1, 2, 2, 3]))]
        keys = [self._grouping_key(column) for column in dict.fromkeys(picked)]
        names = [key.sql for key in keys]
        clause, unique_key = ", ".join(names) or "()", names
        if keys and dice.chance(0.2):
            clause, unique_key = self._grouping_sets(names), []
            keys.append(Column(f"GROUPING({', '.join(names[-2:])})", Kind.INTEGER))
        scope = Scope(keys, outer, source.columns)
        return _Grouping(f" GROUP BY {clause}{self._having(scope)}", scope, unique_key)

    def _grouping_key(self, column: Column) -> Column:
        if column.kind in _KEY_EXPRESSIONS and self._dice.chance(0.15):
            return column._replace(sql=_KEY_EXPRESSIONS[column.kind].format(column.sql))
        return column

    def _grouping_sets(self, names: list[str]) -> str:
        dice = self._dice
        if dice.chance(0.6):
            plain_count = dice.between(0, len(names) - 1)
            varying = f"{dice.pick(['ROLLUP', 'CUBE'])} ({', '.join(names[plain_count:])})"
            return ", ".join([*names[:plain_count], varying])
        subsets = [[name for name in names if dice.chance(0.5)] for _ in range(dice.between(1, 2))]
        sets = ", ".join(f"({', '.join(subset)})" for subset in [*subsets, names])
        return f"GROUPING SETS ({sets})"

    def _having(self, scope: Scope) -> str:
        if self._dice.chance(0.85):
            return ""
        return optional(f" HAVING {self._expressions.condition(scope)}")
