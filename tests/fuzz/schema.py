"""Tables whose values meet often, and include NULLs, empties, extremes and skew."""

import itertools
from dataclasses import dataclass

from tests.fuzz.dice import Dice
from tests.fuzz.marks import Kind
from tests.harness.sql_text import literal

_TEXTS = [
    *["", "a", "b", "ab", "A", "abc", "ba", " a ", "é", "a%", "_b", "10", "it's", "a,b", "日本"],
    *["a shared prefix, then one", "a shared prefix, then two", "aaaaaaaa", "aaaaaaaab", "Éb"],
]
_DAYS = ["2020-02-29", "2020-03-01", "2019-12-31", "2020-01-31", "2021-01-03", "1970-01-01"]
_FAR_DAYS = ["1969-12-31", "1900-02-28", "0100-01-01", "9900-12-31"]
_TIMES = ["00:00:00", "12:30:00", "23:59:59.999999"]
_SPANS = ["1 day", "24 hours", "0 seconds", "90 minutes", "-2 days", "3 days 4 hours", "1 second"]


def _edges(*bit_counts: int) -> list[str]:
    """Values either side of where a stored width ends."""
    return [str(edge) for bits in bit_counts for edge in (2**bits - 1, -(2**bits), 2 ** (bits - 1))]


def _doubles(*values: object) -> list[str]:
    return [f"CAST('{value}' AS DOUBLE PRECISION)" for value in values]


def _timestamps(days: list[str]) -> list[str]:
    return [f"TIMESTAMP '{day} {time}'" for day, time in itertools.product(days, _TIMES)]


COMMON_VALUES = {
    Kind.INTEGER: ["1", "0", "2", "3", "4", "5", "7", "-1", "-3", "10", "12"],
    Kind.DECIMAL: ["1.00", "0.00", "0.50", "2.00", "2.25", "-1.50", "3.00", "10.10", "-0.05"],
    Kind.DOUBLE: _doubles(1, 0, 0.5, 2, -1.5, 3, 2.25, 100),
    Kind.TEXT: [literal(text) for text in _TEXTS],
    Kind.DATE: [f"DATE '{day}'" for day in _DAYS],
    Kind.TIMESTAMP: _timestamps(_DAYS),
    Kind.TIME: [f"TIME '{time}'" for time in [*_TIMES, "01:02:03.5", "12:29:59"]],
    Kind.INTERVAL: [f"INTERVAL '{span}'" for span in _SPANS],
    Kind.BOOLEAN: ["TRUE", "FALSE"],
}


@dataclass(frozen=True)
class ColumnType:
    kind: Kind
    declaration: str
    extremes: list[str]


_INTEGER_TYPES = [
    ColumnType(Kind.INTEGER, "SMALLINT", _edges(7, 8, 15)),
    ColumnType(Kind.INTEGER, "INTEGER", _edges(8, 15, 16, 31)),
    ColumnType(Kind.INTEGER, "BIGINT", _edges(16, 31, 32, 53)),
    ColumnType(Kind.INTEGER, "BIGINT", _edges(63)),
]
_TEXT_TYPE = ColumnType(Kind.TEXT, "VARCHAR", [literal("ab" * 150), literal("z\U0001f600")])
_OTHER_TYPES = [
    ColumnType(Kind.DECIMAL, "DECIMAL(8,2)", ["999999.99", "-999999.99", "2.55", "655.36"]),
    ColumnType(Kind.DECIMAL, "DECIMAL(24,4)", ["9" * 20 + ".9999", "-" + "9" * 19, "0.0001"]),
    ColumnType(Kind.DOUBLE, "DOUBLE PRECISION", _doubles("NaN", "Infinity", "-0.0", 2**24)),
    ColumnType(Kind.DATE, "DATE", [f"DATE '{day}'" for day in _FAR_DAYS]),
    ColumnType(Kind.TIMESTAMP, "TIMESTAMP", _timestamps(_FAR_DAYS)),
    ColumnType(Kind.DOUBLE, "REAL", _doubles("NaN", "-Infinity", "-0.0")),
    ColumnType(Kind.TIME, "TIME", ["TIME '00:00:00.000001'"]),
    ColumnType(Kind.INTERVAL, "INTERVAL", ["INTERVAL '100000 days'", "INTERVAL '-1 microsecond'"]),
    ColumnType(Kind.BOOLEAN, "BOOLEAN", ["TRUE"]),
]
_ID_TYPE = _INTEGER_TYPES[1]
# A few schemas have a table that is large enough for the rewrites that must pay their way.
LARGE_TABLE_ROWS = 3000
_LARGE_TABLE_SHARE = 0.04
_NULL_SHARES = [0, 0.1, 0.2] * 5 + [0.5] * 4 + [1]
_ROW_COUNTS = [[0, 1, 2, 3, 3], [4, 6, 8], [5, 9, 12], [10, 14, 20], [15, 30, 30, 120, 300]]


@dataclass(frozen=True)
class TableColumn:
    name: str
    type: ColumnType
    is_nullable: bool


@dataclass(frozen=True)
class Table:
    """Its first column, `id`, is unique."""

    name: str
    columns: list[TableColumn]
    rows: list[str]
    changes: list[str]  # statements that follow the load
    # These are for pxq alone.
    partitioning: str
    indexes: list[str]

    def script(self) -> str:
        return self._load_script(None, self.partitioning, self.indexes)

    def reference_script(self, integer_type: str) -> str:
        """pxq's integer arithmetic widens as needed. Other engines get a wide type instead."""
        return self._load_script(integer_type, "", [])

    def _load_script(self, integer_type: str | None, partitioning: str, indexes: list[str]) -> str:
        definitions = ", ".join(_definition(column, integer_type) for column in self.columns)
        statements = [f"CREATE TABLE {self.name} ({definitions}){partitioning};"]
        if self.rows:
            statements.append(f"INSERT INTO {self.name} VALUES {', '.join(self.rows)};")
        return "\n".join([*statements, *indexes, *self.changes])


def _definition(column: TableColumn, integer_type: str | None) -> str:
    widened = integer_type if column.type.kind is Kind.INTEGER else None
    constraint = "" if column.is_nullable else " NOT NULL"
    return f"{column.name} {widened or column.type.declaration}{constraint}"


def make_tables(dice: Dice) -> list[Table]:
    """From the smallest to the largest, roughly."""
    counts = [dice.pick(choices) for choices in _ROW_COUNTS]
    if dice.chance(_LARGE_TABLE_SHARE):
        counts.append(LARGE_TABLE_ROWS)
    return [_make_table(dice, f"t{number}", count) for number, count in enumerate(counts)]


def _make_table(dice: Dice, name: str, row_count: int) -> Table:
    types = [dice.pick(_INTEGER_TYPES), dice.pick(_INTEGER_TYPES[:2]), _TEXT_TYPE]
    types += [dice.pick([*_OTHER_TYPES, _TEXT_TYPE]) for _ in range(dice.between(1, 4))]
    columns = [TableColumn("id", _ID_TYPE, is_nullable=dice.chance(0.5))]
    columns += [
        TableColumn(name, column_type, dice.chance(0.8))
        for name, column_type in zip("abcdefg", types, strict=False)
    ]
    values = [_make_ids(dice, row_count)]
    values += [_make_values(dice, column, row_count) for column in columns[1:]]
    rows = [f"({', '.join(row)})" for row in zip(*values, strict=True)]
    changes = [_make_change(dice, name, columns) for _ in range(dice.pick([0, 0, 0, 1, 3]))]
    partitioning = _make_partitioning(dice, columns) if dice.chance(0.3) else ""
    indexes = [_make_index(dice, name, columns) for _ in range(dice.pick([0, 0, 1, 3]))]
    return Table(name, columns, rows, changes, partitioning, list(dict.fromkeys(indexes)))


def _make_partitioning(dice: Dice, columns: list[TableColumn]) -> str:
    """There are few choices, so that tables are often divided alike."""
    integer, integer_or_text = dice.pick(columns[:3]).name, dice.pick(columns[:4]).name
    ranges = ", ".join(
        f"PARTITION p{number} VALUES LESS THAN ({bound})"
        for number, bound in enumerate([1, 4, 10, "MAXVALUE"])
    )
    lists = (
        "PARTITION p0 VALUES (0, 3), PARTITION p1 VALUES (1, NULL), PARTITION p2 VALUES (DEFAULT)"
    )
    methods = [
        f"HASH ({integer_or_text}) PARTITIONS 5",
        f"HASH ({integer_or_text}) PARTITIONS 5",
        f"RANGE ({integer}) ({ranges})",
        f"LIST ({integer}) ({lists})",
    ]
    return f" PARTITION BY {dice.pick(methods)}"


def _make_index(dice: Dice, table: str, columns: list[TableColumn]) -> str:
    names = dict.fromkeys(dice.pick(columns).name for _ in range(dice.pick([1, 1, 2])))
    return f"CREATE INDEX ON {table} ({', '.join(names)});"


def _make_change(dice: Dice, table: str, columns: list[TableColumn]) -> str:
    """Leaves deleted or patched rows, which a scan and the table's bounds must allow for."""
    divisor = dice.pick([3, 4, 7])
    where = f"WHERE id % {divisor} = {dice.between(0, divisor - 1)}"
    if dice.chance(0.3):
        return f"DELETE FROM {table} {where};"
    column = dice.pick(columns[1:])
    choices = [*COMMON_VALUES[column.type.kind], *column.type.extremes]
    value = "NULL" if column.is_nullable and dice.chance(0.3) else dice.pick(choices)
    return f"UPDATE {table} SET {column.name} = {value} {where};"


def _make_ids(dice: Dice, row_count: int) -> list[str]:
    """Dense or sparse, and sorted or not: joins and aggregates choose their methods by these."""
    first, step = dice.pick([0, 1, 1, -3]), dice.pick([1] * 6 + [2, 1000, 500009])
    ids = [str(first + step * row) for row in range(row_count)]
    return ids if dice.chance(0.6) else sorted(ids, key=lambda _: dice.fraction())


def _make_values(dice: Dice, column: TableColumn, row_count: int) -> list[str]:
    common = COMMON_VALUES[column.type.kind]
    pool = [dice.pick(common) for _ in range(dice.pick([1, 3, 8, 8, 20, 20, 20]))]
    if dice.chance(0.25):
        pool += [dice.pick(column.type.extremes) for _ in range(1 + len(pool) // 4)]
    if column.type.kind is Kind.INTEGER and row_count > 100 and dice.chance(0.5):
        pool += [str(value) for value in range(row_count // 4)]
    skew = dice.pick([1, 1, 3])
    null_share = dice.pick(_NULL_SHARES) if column.is_nullable else 0
    values = [
        "NULL" if dice.chance(null_share) else pool[int(dice.fraction() ** skew * len(pool))]
        for _ in range(row_count)
    ]
    return sorted(values) if dice.chance(0.2) else values
