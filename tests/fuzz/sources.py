"""Random FROM clauses: tables, WITH queries, VALUES, series, derived tables and their joins."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tests.fuzz.dice import Dice
from tests.fuzz.expressions import Column, Expressions, Scope
from tests.fuzz.marks import Kind, mark, optional, postgresql_only
from tests.fuzz.schema import LARGE_TABLE_ROWS, Table

_MOST_ROW_PAIRS = 2500  # keeps a join cheap even if every pair matches
_JOINS = ["JOIN"] * 4 + ["LEFT JOIN"] * 3 + ["RIGHT JOIN", "FULL JOIN", "CROSS JOIN"]
_HINTS = ["USE_MERGE({})", "USE_NL({})", "LEADING({})", "PX_JOIN_FILTER({})", "ORDERED"]
_HINTS += ["INDEX({})", "INDEX({})", "INDEX_FFS({})"]
_KEY_COMPARISONS = ["="] * 12 + ["IS NOT DISTINCT FROM", "<", "<=", ">", "<>"]


class Query(NamedTuple):
    """Its columns are named c0, c1 and so on."""

    sql: str
    kinds: Sequence[Kind]
    most_rows: int


class Source(NamedTuple):
    sql: str
    columns: Sequence[Column]
    most_rows: int
    unique_key: Sequence[str] = ()  # empty if none is known


# Gives a query that may read those outer columns, or None if the statement is large enough.
DerivedMaker = Callable[[Sequence[Column]], Query | None]


class Sources:
    def __init__(
        self, dice: Dice, tables: list[Table], expressions: Expressions, derive: DerivedMaker
    ) -> None:
        self._dice = dice
        self._tables = tables
        self._expressions = expressions
        self._derive = derive
        self._has_large_table = len(tables[-1].rows) == LARGE_TABLE_ROWS
        self._aliases = (f"r{number}" for number in itertools.count())
        self.named_queries: list[Query] = []  # of WITH; the text of each is its name

    def make(self, outer: Sequence[Column], join_count: int) -> Source:
        most_pairs = _MOST_ROW_PAIRS
        if self._has_large_table and not outer and self._dice.chance(0.5):
            self._has_large_table = False  # a statement reads it once
            source, most_pairs = self._table(self._tables[-1]), 20 * LARGE_TABLE_ROWS
        else:
            source = self._single(outer, most_pairs // (1 + 30 * join_count))
        while join_count > 0 and source.most_rows * 3 <= most_pairs:
            join_count -= 1
            is_bushy = join_count > 0 and source.most_rows <= 10 and self._dice.chance(0.4)
            join_count -= is_bushy
            source = self._join(source, outer, most_pairs, is_bushy)
        return source

    def hint(self, source: Source) -> str:
        """Asks for a plan that small tables would not get. The other engines see a comment."""
        if self._dice.chance(0.65):
            return ""
        alias = self._dice.pick(source.columns).sql.partition(".")[0]
        return optional(f"/*+ {self._dice.pick(_HINTS).format(alias)} */ ")

    def link(self, left: Sequence[Column], right: Sequence[Column]) -> str:
        """A comparison of a column from each side, if they have a kind in common."""
        dice = self._dice
        for _ in range(3):
            one = dice.pick(left)
            if others := [column.sql for column in right if column.kind is one.kind]:
                shift = optional(" + 1") if one.kind is Kind.INTEGER and dice.chance(0.1) else ""
                comparison = dice.pick(_KEY_COMPARISONS)
                return mark(Kind.BOOLEAN, f"({one.sql} {comparison} {dice.pick(others)}{shift})")
        return "TRUE"

    def _join(
        self, left: Source, outer: Sequence[Column], most_pairs: int, is_bushy: bool
    ) -> Source:
        dice = self._dice
        join = dice.pick(_JOINS)
        room = most_pairs // max(left.most_rows, 1)
        may_be_lateral = join not in ("RIGHT JOIN", "FULL JOIN") and dice.chance(0.12)
        if may_be_lateral and (query := self._derive([*left.columns, *outer])):
            right = self._aliased(query._replace(sql=f"LATERAL ({query.sql})"))
        elif is_bushy:
            right = self._join(self._single(outer, 20), outer, room, is_bushy=False)
            right = right._replace(sql=f"({right.sql})")
        else:
            right = self._single(outer, room)
        columns = [*left.columns, *right.columns]
        condition = "" if join == "CROSS JOIN" else self._on(join, left, right, outer)
        is_keyed = left.unique_key and right.unique_key
        return Source(
            left.sql + optional(f" {join} {right.sql}{condition}"),
            columns,
            max(left.most_rows, 1) * max(right.most_rows, 1),
            [*left.unique_key, *right.unique_key] if is_keyed else (),
        )

    def _on(self, join: str, left: Source, right: Source, outer: Sequence[Column]) -> str:
        dice = self._dice
        condition = self.link(left.columns, right.columns)
        if dice.chance(0.25):
            connective = dice.pick(["AND", "AND", "AND", "OR"])
            condition += optional(f" {connective} {self.link(left.columns, right.columns)}")
        if dice.chance(0.3):
            columns = dice.pick([left.columns, right.columns, [*left.columns, *right.columns]])
            scope = Scope(columns, outer, allows_subqueries=join != "FULL JOIN")
            condition += optional(f" AND {self._expressions.condition(scope)}")
        if join != "FULL JOIN":
            return f" ON {condition}"
        # PostgreSQL runs a full join only on an equality, so it gets one that always holds.
        sides = [f"num_nulls({side.columns[0].sql}) * 0" for side in (left, right)]
        return f" ON ({condition}){postgresql_only(' AND ' + ' = '.join(sides))}"

    def _single(self, outer: Sequence[Column], room: int) -> Source:
        dice = self._dice
        if self.named_queries and dice.chance(0.6):
            return self._aliased(dice.pick(self.named_queries))
        if dice.chance(0.25) and (query := self._derive(outer)):
            return self._aliased(query._replace(sql=f"({query.sql})"))
        if dice.chance(0.05):
            return self._aliased(self._generated(), renames=True)
        fitting = [table for table in self._tables if len(table.rows) <= room]
        return self._table(dice.pick(fitting + fitting[1:] * 2 or self._tables[:1]))

    def _table(self, table: Table) -> Source:
        alias = next(self._aliases)
        columns = [Column(f"{alias}.{column.name}", column.type.kind) for column in table.columns]
        return Source(f"{table.name} {alias}", columns, len(table.rows), [columns[0].sql])

    def _generated(self) -> Query:
        dice = self._dice
        row_count = dice.between(1, 4)
        if dice.chance(0.3):
            return Query(f"generate_series(0, {row_count - 1})", [Kind.INTEGER], row_count)
        kinds = [Kind.INTEGER, self._expressions.any_kind(Scope())]
        rows = [f"({', '.join(map(self._expressions.constant, kinds))})" for _ in range(row_count)]
        return Query(f"(VALUES {', '.join(rows)})", kinds, row_count)

    def _aliased(self, query: Query, renames: bool = False) -> Source:
        alias = next(self._aliases)
        names = [f"c{index}" for index in range(len(query.kinds))]
        columns = [
            Column(f"{alias}.{name}", kind) for name, kind in zip(names, query.kinds, strict=True)
        ]
        renaming = f"({', '.join(names)})" if renames else ""
        return Source(f"{query.sql} {alias}{renaming}", columns, query.most_rows)
