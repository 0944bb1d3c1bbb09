"""Seeded random transactions, in pxq's words and DuckDB's.

Each leaves the schema as it found it, so any of them can follow any other, committed or not.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

COLUMNS = "id BIGINT NOT NULL, k INT NOT NULL, v DECIMAL(14,2), s VARCHAR(40)"
KEY_LIMIT = 1000  # k is below it
_PARTITION_KEYS = 250
_LOG_PADDING_BYTES = 3 << 20  # more than it takes to make the log start anew

TABLES = {
    "plain": [f"CREATE TABLE plain ({COLUMNS})"],
    "indexed": [
        f"CREATE TABLE indexed ({COLUMNS}, PRIMARY KEY (id), CHECK (k >= 0))",
        "CREATE INDEX indexed_k ON indexed (k, s)",
    ],
    "ranged": [
        f"CREATE TABLE ranged ({COLUMNS}) PARTITION BY RANGE (k) ("
        + ", ".join(
            f"PARTITION p{number} VALUES LESS THAN ({(number + 1) * _PARTITION_KEYS})"
            for number in range(KEY_LIMIT // _PARTITION_KEYS)
        )
        + ")",
        "CREATE INDEX ranged_k ON ranged (k) LOCAL",
        "CREATE UNIQUE INDEX ranged_id ON ranged (id)",
    ],
    "hashed": [
        f"CREATE TABLE hashed ({COLUMNS}) PARTITION BY HASH (k) PARTITIONS 5",
        "CREATE INDEX hashed_k ON hashed (k)",
    ],
    "stepped": [
        f"CREATE TABLE stepped ({COLUMNS}) PARTITION BY RANGE (k) INTERVAL (70) "
        "(PARTITION p0 VALUES LESS THAN (70))"
    ],
}


@dataclass(frozen=True)
class Statement:
    pxq: str
    duckdb: str | None  # None if it changes no rows

    @property
    def counts_rows(self) -> bool:
        return self.pxq == self.duckdb and self.pxq.startswith(("INSERT", "UPDATE", "DELETE"))


Transaction = list[Statement]


def _both(*texts: str) -> Transaction:
    return [Statement(text, text) for text in texts]


def _pxq_only(*texts: str) -> Transaction:
    return [Statement(text, None) for text in texts]


class Workload:
    def __init__(self, seed: int, tables: Sequence[str]) -> None:
        self.random = random.Random(seed)
        self.tables = list(tables)
        self._next_id = 1
        self._row_changes: dict[str, Callable[[str], Transaction]] = {
            "values": self._values,
            "load": self._load,
            "update": self._update,
            "update key": self._update_key,
            "delete": self._delete,
            "merge": self._merge,
        }
        self.kinds: dict[str, Callable[[], Transaction]] = {
            "several": self._several,
            "truncate": self._truncate,
            "columns": self._columns,
            "checkpoint": self._checkpoint,
            "vacuum": self._vacuum,
        }
        if "plain" in tables:
            self.kinds["replace"] = self._replace
        if "indexed" in tables:
            self.kinds["index"] = self._index
        if "ranged" in tables:
            self.kinds |= {"split": self._split, "partition": self._partition}
        self.kinds |= {name: self._on_any_table(make) for name, make in self._row_changes.items()}

    def setup(self) -> Transaction:
        statements = []
        for table in self.tables:
            create, *indexes = TABLES[table]
            statements += [Statement(create, f"CREATE TABLE {table} ({COLUMNS})")]
            statements += _both(f"INSERT INTO {table} {self._new_rows(2000)}") + _pxq_only(*indexes)
        return statements

    def next(self) -> Transaction:
        is_common = self.random.random() < 0.6
        kinds = [*self._row_changes, "several"] if is_common else list(self.kinds)
        return self.kinds[self.random.choice(kinds)]()

    def condition(self) -> str:
        """It picks from one row to most rows, by an index, a partition or neither."""
        key = self.random.randrange(KEY_LIMIT)
        first_id = self.random.randrange(self._next_id)
        modulus = self.random.choice([2, 3, 10, 101])
        return self.random.choice(
            [
                f"k = {key}",
                f"k BETWEEN {key} AND {key + self.random.choice([3, 40, 400])}",
                f"id = {first_id}",
                f"id BETWEEN {first_id} AND {first_id + self.random.choice([20, 3000])}",
                f"id % {modulus} = {key % modulus}",
                f"k < {key} AND (s IS NULL OR s LIKE '%{key % 10}')",
                f"k IN (SELECT k FROM {self._table()} WHERE id % 211 = {key % 211})",
            ]
        )

    def _table(self) -> str:
        return self.random.choice(self.tables)

    def _on_any_table(self, make: Callable[[str], Transaction]) -> Callable[[], Transaction]:
        return lambda: make(self._table())

    def _take_ids(self, count: int) -> range:
        self._next_id += count
        return range(self._next_id - count, self._next_id)

    def _new_rows(self, count: int) -> str:
        ids = self._take_ids(count)
        step = self.random.choice([1, 7, 389])
        return (
            f"SELECT i AS id, CAST(i * {step} % {KEY_LIMIT} AS INT) AS k, "
            "CASE WHEN i % 11 <> 0 THEN i % 5000 * 0.25 END AS v, "
            f"CASE WHEN i % 13 <> 0 THEN 's' || i % {self.random.choice([9, 100000])} END AS s "
            f"FROM generate_series({ids[0]}, {ids[-1]}) AS g(i)"
        )

    def _values(self, table: str) -> Transaction:
        rows = [
            f"({row_id}, {self.random.randrange(KEY_LIMIT)}, {row_id % 900}.75, 'row {row_id}')"
            for row_id in self._take_ids(self.random.choice([1, 1, 4, 60]))
        ]
        return _both(f"INSERT INTO {table} VALUES {', '.join(rows)}")

    def _load(self, table: str) -> Transaction:
        count = self.random.choice([5, 300, 3000, 20000])
        return _both(f"INSERT INTO {table} {self._new_rows(count)}")

    def _update(self, table: str) -> Transaction:
        change = self.random.choice(
            ["v = v + 1.5", "v = NULL", "v = k, s = 'u' || id % 50", "s = substr(s, 1, 8) || 'x'"]
        )
        where = self.random.choice(["", *[f" WHERE {self.condition()}"] * 4])
        return _both(f"UPDATE {table} SET {change}{where}")

    def _update_key(self, table: str) -> Transaction:
        step = self.random.randrange(1, KEY_LIMIT)
        return _both(f"UPDATE {table} SET k = (k + {step}) % {KEY_LIMIT} WHERE {self.condition()}")

    def _delete(self, table: str) -> Transaction:
        return _both(f"DELETE FROM {table} WHERE {self.condition()}")

    def _merge(self, table: str) -> Transaction:
        source = (
            f"SELECT id, k, v, s FROM {self._table()} WHERE {self.condition()} "
            f"UNION ALL {self._new_rows(self.random.choice([2, 1500]))}"
        )
        return _both(
            f"MERGE INTO {table} AS t USING ({source}) AS n ON (t.id = n.id) "
            "WHEN MATCHED AND n.id % 5 = 0 THEN DELETE "
            f"WHEN MATCHED THEN UPDATE SET v = n.k{self.random.choice(['', ', k = n.id % 997'])} "
            "WHEN NOT MATCHED THEN INSERT (id, k, v, s) VALUES (n.id, n.k, n.v, n.s)"
        )

    def _change(self, table: str) -> Transaction:
        return self.random.choice(list(self._row_changes.values()))(table)

    def _several(self) -> Transaction:
        table = self._table()
        undone = [statement.pxq for _ in range(2) for statement in self._change(table)]
        return [
            *self._change(table),
            *_pxq_only("SAVEPOINT here", *undone, "ROLLBACK TO SAVEPOINT here"),
            *self._change(self._table()),
            *self._change(table),
        ]

    def _truncate(self) -> Transaction:
        table = self._table()
        return _both(f"TRUNCATE TABLE {table}") + self._load(table)

    def _columns(self) -> Transaction:
        table = self._table()
        return [
            *_pxq_only(f"ALTER TABLE {table} ADD COLUMN extra INT DEFAULT 3"),
            Statement(
                f"UPDATE {table} SET v = v + extra, extra = 4 WHERE id % 2 = 0",
                f"UPDATE {table} SET v = v + 3 WHERE id % 2 = 0",
            ),
            *_pxq_only(f"ALTER TABLE {table} DROP COLUMN extra"),
        ]

    def _checkpoint(self) -> Transaction:
        view = f"CREATE VIEW padding AS SELECT '{'x' * _LOG_PADDING_BYTES}' AS x"
        return _pxq_only(view, "DROP VIEW padding") + self._values(self._table())

    def _vacuum(self) -> Transaction:
        return _pxq_only(f"VACUUM {self.random.choice(['', 'FULL '])}{self._table()}")

    def _replace(self) -> Transaction:
        return _both(
            f"CREATE TABLE fresh AS SELECT * FROM {self._table()} WHERE id % 3 <> 0",
            "DROP TABLE plain",
            "ALTER TABLE fresh RENAME TO plain",
        )

    def _index(self) -> Transaction:
        rebuild = _pxq_only("ALTER INDEX indexed_k REBUILD")
        recreate = _pxq_only("DROP INDEX indexed_k", TABLES["indexed"][1])
        return self._change("indexed") + self.random.choice([rebuild, recreate])

    def _any_partition(self) -> tuple[str, int]:
        number = self.random.randrange(KEY_LIMIT // _PARTITION_KEYS)
        return f"p{number}", number * _PARTITION_KEYS

    def _split(self) -> Transaction:
        name, least = self._any_partition()
        at = least + self.random.randrange(1, _PARTITION_KEYS)
        halves = "(PARTITION lower_half, PARTITION upper_half)"
        return [
            *_pxq_only(f"ALTER TABLE ranged SPLIT PARTITION {name} AT ({at}) INTO {halves}"),
            *self._change("ranged"),
            *_pxq_only(
                f"ALTER TABLE ranged MERGE PARTITIONS lower_half, upper_half INTO PARTITION {name}"
            ),
        ]

    def _partition(self) -> Transaction:
        name, least = self._any_partition()
        if self.random.random() < 0.5:
            return _pxq_only(f"ALTER TABLE ranged MOVE PARTITION {name}")
        delete = f"DELETE FROM ranged WHERE k >= {least} AND k < {least + _PARTITION_KEYS}"
        return [Statement(f"ALTER TABLE ranged TRUNCATE PARTITION {name}", delete)]
