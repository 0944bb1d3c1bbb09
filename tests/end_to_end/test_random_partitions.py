"""Seeded random changes, partition operations and conditions, beside a plain table in DuckDB."""

import itertools
import os
import random
from dataclasses import dataclass, field

import pytest

from tests.harness.launch import Launch
from tests.harness.reference import connect
from tests.harness.session import Session

_SEEDS = range(int(os.environ.get("PXQ_PARTITION_SEEDS", "1")))
_STEPS = 10
_COLUMNS = "(a INT, b DECIMAL(6, 1), c VARCHAR, n BIGINT)"
_TOTALS = "SELECT count(*), coalesce(sum(t.n), 0)"
_SCHEMES = {
    "range": """RANGE (a) (PARTITION p1 VALUES LESS THAN (0), PARTITION p2 VALUES LESS THAN (20),
        PARTITION p3 VALUES LESS THAN (MAXVALUE))""",
    "pair": """RANGE (c, a) (PARTITION p1 VALUES LESS THAN ('k1', 5),
        PARTITION p2 VALUES LESS THAN ('k1', 30), PARTITION p3 VALUES LESS THAN ('k3', MAXVALUE),
        PARTITION p4 VALUES LESS THAN (MAXVALUE, MAXVALUE))""",
    "interval": "RANGE (b) INTERVAL (2.5) (PARTITION p1 VALUES LESS THAN (-1))",
    "list": """LIST (c) (PARTITION p1 VALUES ('k0', NULL), PARTITION p2 VALUES ('k2', 'k11'),
        PARTITION p3 VALUES (DEFAULT))""",
    "hash": "HASH (a) PARTITIONS 5",
    "hash_pair": "HASH (c, b) PARTITIONS 4",
}


@dataclass
class _Trial:
    session: Session
    scheme: str
    dice: random.Random
    names: "itertools.count[int]" = field(default_factory=lambda: itertools.count(100))

    def __post_init__(self) -> None:
        self.reference = connect()
        for table in "tu":
            self.reference.execute(f"CREATE TABLE {table} {_COLUMNS}")
            self.session.execute(
                f"CREATE OR REPLACE TABLE {table} {_COLUMNS} PARTITION BY {_SCHEMES[self.scheme]}"
            )
            self.insert(table)
        self.session.execute("CREATE INDEX by_a ON t (a) LOCAL; CREATE INDEX by_b ON t (b)")

    def both(self, statement: str) -> None:
        self.reference.execute(statement)
        self.session.execute(statement)

    def value(self, column: str) -> str:
        number = self.dice.randint(-12, 42)
        return {"a": f"{number}", "b": f"{number / 2}", "c": f"'k{number % 13}'"}[column]

    def condition(self, depth: int = 2) -> str:
        if depth > 0 and self.dice.random() < 0.6:
            form = self.dice.choice(["({} AND {})", "({} OR {})", "NOT ({} OR {})"])
            return form.format(self.condition(depth - 1), self.condition(depth - 1))
        column = self.dice.choice("abc")
        forms = ["{} = {}", "{} < {}", "{} >= {}", "{} <= {}", "{} > {}", "{} IN ({}, {})"]
        forms += ["{} IS NULL", "{} IS DISTINCT FROM {}", "coalesce({}, {}) = {}"]
        return self.dice.choice(forms).format(f"t.{column}", self.value(column), self.value(column))

    def insert(self, table: str = "t") -> None:
        first = self.dice.randint(1, 10_000)
        last = first + self.dice.choice([0, 5, 400])
        self.both(
            f"""INSERT INTO {table} SELECT nullif(i % 53, 7) - 10, (i % 47 - 9) * 0.5,
                'k' || nullif(i % 13, 4), i FROM generate_series({first}, {last}) AS g(i)"""
        )

    def update(self) -> None:
        column = self.dice.choice("abc")
        self.both(f"UPDATE t SET {column} = {self.value(column)} WHERE {self.condition(0)}")

    def delete(self) -> None:
        self.both(f"DELETE FROM t WHERE {self.condition(0)} AND n % 3 = 0")

    def partitions(self) -> list[str]:
        query = """SELECT partition_name FROM user_tab_partitions WHERE table_name = 'T'
            ORDER BY partition_position"""
        return [str(name) for (name,) in self.session.rows(query)]

    def reorganize(self) -> None:
        names = self.partitions()
        place = self.dice.randrange(len(names))
        operations = ["MOVE", f"MOVE PARTITION {names[place]}"]
        if self.scheme.startswith("hash"):
            operations.append("ADD PARTITION")
        elif place > 0:
            merged = f"{names[place - 1]}, {names[place]}"
            operations.append(f"MERGE PARTITIONS {merged} INTO PARTITION p{next(self.names)}")
        self.session.execute(f"ALTER TABLE t {self.dice.choice(operations)}")

    def exchange_and_return(self) -> None:
        name = self.dice.choice(self.partitions())
        self.session.execute(
            f"""CREATE OR REPLACE TABLE side {_COLUMNS};
            INSERT INTO side SELECT * FROM t PARTITION ({name}) WHERE n % 2 = 0;
            ALTER TABLE t EXCHANGE PARTITION {name} WITH TABLE side;
            INSERT INTO t SELECT * FROM side WHERE n % 2 = 1"""
        )

    def compare(self, query: str) -> None:
        expected = [tuple(map(str, row)) for row in self.reference.execute(query).fetchall()]
        assert self.session.rows(query) == expected, query

    def step(self) -> None:
        actions = [self.insert, self.update, self.delete, self.reorganize, self.exchange_and_return]
        self.dice.choice(actions)()
        for _ in range(3):
            self.compare(f"{_TOTALS} FROM t WHERE {self.condition()}")
        column = self.dice.choice("ab")
        by_index = _TOTALS.replace("SELECT", f"SELECT /*+ INDEX(t by_{column}) */")
        self.compare(f"{by_index} FROM t WHERE {column} >= {self.value(column)}")
        keys = self.dice.sample("abc", self.dice.randint(1, 3))
        matches = " AND ".join(f"t.{key} = u.{key}" for key in keys)
        join = self.dice.choice(["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"])
        self.compare(f"{_TOTALS} FROM t {join} u ON {matches} AND u.n % 50 = 0")


@pytest.mark.parametrize("seed", _SEEDS)
def test_partitioned_table_matches_a_plain_one(launch: Launch, seed: int) -> None:
    with Session(launch.with_settings(extent_rows=97, batch_rows=61)) as session:
        session.execute("ALTER SESSION FORCE PARALLEL QUERY PARALLEL 3")
        for scheme in _SCHEMES:
            trial = _Trial(session, scheme, random.Random(f"{scheme} {seed}"))
            for _ in range(_STEPS):
                trial.step()
