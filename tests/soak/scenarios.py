"""What a client does. Each scenario knows its answers, and any may be cut off at any point."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import psycopg

from tests.harness.server import Connection

_FACT_COUNT = 50_000
_KIND_COUNT = 100

SETUP = [
    f"CREATE TABLE facts AS SELECT i AS id, i % {_KIND_COUNT} AS kind, 'fact ' || i AS label "
    f"FROM generate_series(1, {_FACT_COUNT}) AS s(i)",
    "CREATE TABLE kinds AS SELECT i AS kind, 3 * i AS weight "
    f"FROM generate_series(0, {_KIND_COUNT - 1}) AS s(i)",
    "CREATE TABLE ledger (amount BIGINT)",
]


class WrongAnswerError(Exception):
    pass


@dataclass
class Turn:
    connection: Connection
    chance: random.Random
    name: str  # no other client's tables and views start with it

    def run(self, sql: str) -> None:
        self.connection.execute(sql)

    def expect(self, sql: str, rows: Sequence[tuple[object, ...]], *values: object) -> None:
        cursor = self.connection.execute(sql, values or None, binary=self.chance.random() < 0.3)
        _compare(f"{sql} {values}", cursor.fetchall(), rows)

    def expect_error(self, sql: str, sqlstate: str) -> None:
        try:
            self.run(sql)
        except psycopg.Error as error:
            if error.sqlstate != sqlstate:
                raise
        else:
            raise WrongAnswerError(f"{sql} did not fail with {sqlstate}")

    def hint(self) -> str:
        queuing = self.chance.choice(["", "STMT_QUEUING", "STMT_QUEUING", "NO_STMT_QUEUING"])
        return f"/*+ PARALLEL({self.chance.randint(2, 4)}) {queuing} */"

    def some_facts(self, most: int = _FACT_COUNT) -> range:
        """The ids from 1 up to a random one."""
        return range(1, self.chance.randint(1, most) + 1)


def _compare(sql: str, actual: Sequence[object], expected: Sequence[object]) -> None:
    if actual != expected:
        raise WrongAnswerError(
            f"{sql} gave {len(actual)} rows, {actual[:3]}..., "
            f"for {len(expected)} rows, {expected[:3]}..."
        )


def constant(turn: Turn) -> None:
    number = turn.chance.randrange(1_000_000)
    turn.expect(f"SELECT {number} + 1", [(number + 1,)])


def lookup(turn: Turn) -> None:
    key = turn.some_facts()[-1]
    turn.expect(
        "SELECT kind, label FROM facts WHERE id = %s", [(key % _KIND_COUNT, f"fact {key}")], key
    )


def grouping(turn: Turn) -> None:
    ids = turn.some_facts()
    groups = [ids[start::_KIND_COUNT] for start in range(min(_KIND_COUNT, len(ids)))]
    turn.expect(
        f"SELECT {turn.hint()} kind, count(*), sum(id) FROM facts WHERE id <= {ids[-1]} "
        "GROUP BY kind ORDER BY kind",
        sorted((group[0] % _KIND_COUNT, len(group), sum(group)) for group in groups),
    )


def join(turn: Turn) -> None:
    ids = turn.some_facts()
    rounds, rest = divmod(len(ids), _KIND_COUNT)
    weight = 3 * (rounds * sum(range(_KIND_COUNT)) + sum(range(rest + 1)))
    turn.expect(
        f"SELECT {turn.hint()} count(*), sum(weight) FROM facts a "
        "JOIN facts b ON a.label = b.label "
        f"JOIN kinds k ON k.kind = b.kind WHERE a.id <= {ids[-1]}",
        [(len(ids), weight)],
    )


def sorted_rows(turn: Turn) -> None:
    ids = turn.some_facts(5000)
    turn.expect(
        f"SELECT {turn.hint()} id, label FROM facts WHERE id <= {ids[-1]} ORDER BY id DESC",
        [(key, f"fact {key}") for key in reversed(ids)],
    )


def early_stop(turn: Turn) -> None:
    turn.expect(
        f"SELECT {turn.hint()} 1 FROM facts a JOIN facts b USING (kind) LIMIT 3", [(1,)] * 3
    )


def abandoned_cursor(turn: Turn) -> None:
    turn.run("BEGIN")
    turn.run(f"DECLARE pages CURSOR FOR SELECT {turn.hint()} id, label FROM facts ORDER BY id")
    turn.expect("FETCH 2 FROM pages", [(1, "fact 1"), (2, "fact 2")])
    turn.run("COMMIT")


def table_from_query(turn: Turn) -> None:
    ids = turn.some_facts(10_000)
    table = f"{turn.name}_copy"
    turn.run(
        f"CREATE OR REPLACE TABLE {table} AS SELECT {turn.hint()} * FROM facts "
        f"WHERE id <= {ids[-1]}"
    )
    turn.expect(f"SELECT {turn.hint()} count(*), sum(id) FROM {table}", [(len(ids), sum(ids))])
    turn.run(f"DROP TABLE {table}")
    turn.expect_error(f"SELECT * FROM {table}", "42P01")


def copy_in_and_out(turn: Turn) -> None:
    table = f"{turn.name}_load"
    lines = "".join(f"{key},line {key}\n" for key in turn.some_facts(2000)).encode()
    turn.run(f"CREATE OR REPLACE TABLE {table} (id INT, label TEXT)")
    cursor = turn.connection.cursor()
    with cursor.copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
        copy.write(lines)
    with cursor.copy(f"COPY (SELECT * FROM {table} ORDER BY id) TO STDOUT (FORMAT csv)") as copy:
        returned = b"".join(copy)
    _compare(f"COPY {table}", returned.splitlines(), lines.splitlines())
    turn.run(f"DROP TABLE {table}")


def rollback(turn: Turn) -> None:
    table = f"{turn.name}_draft"
    turn.run("BEGIN")
    turn.run(f"CREATE TABLE {table} AS SELECT kind FROM kinds")
    turn.run(f"INSERT INTO {table} VALUES (-1)")
    turn.expect(f"SELECT count(*), min(kind) FROM {table}", [(_KIND_COUNT + 1, -1)])
    turn.run("ROLLBACK")
    turn.expect_error(f"SELECT * FROM {table}", "42P01")


def transfer(turn: Turn) -> None:
    """Every client writes to the ledger, and none may see half of another's transaction."""
    amount = turn.chance.randint(1, 1_000_000)
    turn.run("BEGIN")
    turn.run(f"INSERT INTO ledger VALUES ({amount})")
    turn.expect("SELECT sum(amount) FROM ledger", [(amount,)])
    turn.run(f"INSERT INTO ledger VALUES ({-amount})")
    turn.run(turn.chance.choice(["COMMIT", "ROLLBACK"]))
    turn.expect(f"SELECT {turn.hint()} coalesce(sum(amount), 0) FROM ledger", [(0,)])


def view(turn: Turn) -> None:
    ids = turn.some_facts()
    name = f"{turn.name}_view"
    turn.run(f"CREATE OR REPLACE VIEW {name} AS SELECT id FROM facts WHERE id <= {ids[-1]}")
    turn.expect(f"SELECT {turn.hint()} count(*), max(id) FROM {name}", [(len(ids), ids[-1])])
    turn.run(f"DROP VIEW {name}")


def system_views(turn: Turn) -> None:
    turn.expect(f"SELECT count(*) FROM v$session WHERE program = '{turn.name}'", [(1,)])
    turn.expect("SELECT count(*) FROM pg_class WHERE relname IN ('facts', 'kinds')", [(2,)])
    name = turn.chance.choice(["px_session", "px_process", "sql_monitor", "sql", "session_event"])
    turn.run(f"SELECT * FROM gv${name}")


def failure(turn: Turn) -> None:
    key = turn.some_facts()[-1]
    choices = [
        ("SELECT FROM WHERE", "42601"),
        ("SELECT missing FROM facts", "42703"),
        (f"SELECT {turn.hint()} kind, sum(1 / (id - {key})) FROM facts GROUP BY kind", "22012"),
    ]
    turn.expect_error(*turn.chance.choice(choices))


# How often each is chosen.
WEIGHTS: dict[Callable[[Turn], None], int] = {
    constant: 8,
    lookup: 8,
    grouping: 6,
    join: 4,
    sorted_rows: 2,
    early_stop: 2,
    abandoned_cursor: 1,
    table_from_query: 1,
    copy_in_and_out: 1,
    rollback: 1,
    transfer: 1,
    view: 1,
    system_views: 1,
    failure: 3,
}
