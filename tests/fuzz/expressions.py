"""Random expressions of a wanted kind over the columns in scope."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tests.fuzz.dice import Dice
from tests.fuzz.forms import AGGREGATES, SCALARS, Form
from tests.fuzz.marks import SQL_TYPES, Kind, mark, optional
from tests.fuzz.schema import COMMON_VALUES

_DIRECTIONS = ["", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"]


class Column(NamedTuple):
    sql: str
    kind: Kind


@dataclass(frozen=True, slots=True)
class Scope:
    columns: Sequence[Column] = ()
    outer: Sequence[Column] = ()  # of the queries around this one
    grouped: Sequence[Column] = ()  # what aggregates may read; empty where none is allowed
    allows_subqueries: bool = True

    def visible_to_subquery(self) -> list[Column]:
        """PostgreSQL finds a grouping key in a subquery only if the key is a plain column."""
        return [*(column for column in self.columns if "(" not in column.sql), *self.outer]


# Gives an expression of that kind around a subquery, or None if the query is large enough.
SubqueryMaker = Callable[[Kind, Scope], str | None]


class Expressions:
    def __init__(self, dice: Dice, make_subquery: SubqueryMaker) -> None:
        self._dice = dice
        self._make_subquery = make_subquery

    def any_kind(self, scope: Scope) -> Kind:
        """Mostly one that a column has, since expressions of constants test little."""
        columns = scope.grouped or scope.columns
        if columns and self._dice.chance(0.95):
            return self._dice.pick(columns).kind
        return self._dice.pick(list(SQL_TYPES))

    def make(self, kind: Kind, scope: Scope, depth: int) -> str:
        dice = self._dice
        if scope.grouped and dice.chance(0.5) and (depth < 2 or kind is not Kind.BOOLEAN):
            return self.aggregate(kind, scope.grouped)
        if depth <= 0 and kind is not Kind.INEXACT:
            return self.leaf(kind, scope)
        if scope.allows_subqueries and dice.chance(0.3 if kind is Kind.BOOLEAN else 0.12):
            subquery = self._make_subquery(kind, scope)
            if subquery is not None:
                return mark(kind, subquery)
        return mark(kind, self.fill(dice.pick(SCALARS[kind]), scope, depth - 1))

    def condition(self, scope: Scope) -> str:
        """Half of all random conditions pass no row, and an empty result hides faults. So many
        get an alternative that usually passes some."""
        condition = self.make(Kind.BOOLEAN, scope, self._dice.pick([1, 1, 2, 2, 3]))
        if not scope.columns or self._dice.chance(0.55):
            return condition
        alternative = self._comparison(self._dice.pick(scope.columns), ["<>", "<=", ">="])
        return mark(Kind.BOOLEAN, f"({condition} OR {alternative})")

    def _comparison(self, column: Column, operators: list[str]) -> str:
        operator, constant = self._dice.pick(operators), self.constant(column.kind)
        return mark(Kind.BOOLEAN, f"({column.sql} {operator} {constant})")

    def fill(self, form: Form, scope: Scope, depth: int) -> str:
        dice = self._dice
        free_kind = None
        text = ""
        for piece in form.pieces:
            if isinstance(piece, list):
                text += dice.pick(piece)
                continue
            if piece is None:
                piece = free_kind = free_kind or self.any_kind(scope)
            goes_deeper = piece is Kind.BOOLEAN or dice.chance(0.4)
            text += self.make(piece, scope, depth if goes_deeper else 0)
        return text

    def leaf(self, kind: Kind, scope: Scope) -> str:
        dice = self._dice
        columns = scope.outer if scope.outer and dice.chance(0.25) else scope.columns
        fitting = [column.sql for column in columns if column.kind is kind]
        if fitting and dice.chance(0.75):
            return mark(kind, dice.pick(fitting))
        if kind is Kind.BOOLEAN and columns:
            return self._comparison(dice.pick(columns), ["=", "<>", "<", ">="])
        return mark(kind, self.constant(kind))

    def constant(self, kind: Kind) -> str:
        if self._dice.chance(0.04):
            return f"CAST(NULL AS {SQL_TYPES[kind]})"
        return self._dice.pick(COMMON_VALUES[kind])

    def aggregate(self, kind: Kind, columns: Sequence[Column]) -> str:
        """It reads no outer column, which would make it an aggregate of the outer query."""
        dice = self._dice
        scope = Scope(columns, allows_subqueries=False)
        if kind is Kind.TEXT and dice.chance(0.15):
            value = f"CAST({self.leaf(kind, scope)} AS VARCHAR)"
            return mark(kind, f"string_agg({value}, '|' ORDER BY {value})")
        call = self.fill(dice.pick(AGGREGATES[kind]), scope, 1)
        return mark(kind, call + self.filter_clause(scope))

    def filter_clause(self, scope: Scope) -> str:
        if self._dice.chance(0.9):
            return ""
        condition = self.condition(replace(scope, allows_subqueries=False))
        return optional(f" FILTER (WHERE {condition})")

    def sort_keys(self, keys: Sequence[str]) -> str:
        return ", ".join(key + self._dice.pick(_DIRECTIONS) for key in keys)
