"""Keeps in DuckDB what pxq has acknowledged, and compares the two."""

import contextlib
import subprocess
from collections.abc import Iterator
from dataclasses import replace

from tests.durability.workload import Transaction, Workload
from tests.harness.launch import Launch
from tests.harness.reference import connect
from tests.harness.server import Connection

# A changed, lost or repeated row changes it, as does a value that goes to another row.
_DIGEST = (
    "count(*), count(v), count(s), sum(id), sum(k * (id % 97 + 1)), sum(v * (id % 89 + 1)), "
    "sum(length(s) * (id % 83 + 1)), count(DISTINCT s), min(s), max(s)"
)


def run_transaction(connection: Connection, transaction: Transaction) -> list[int]:
    """Gives each statement's row count. A lone statement commits by itself."""
    with connection.transaction() if len(transaction) > 1 else contextlib.nullcontext():
        return [connection.execute(statement.pxq).rowcount for statement in transaction]


def describe(transaction: Transaction) -> str:
    return ";\n".join(statement.pxq[:600] for statement in transaction)


def check_files(launch: Launch) -> None:
    checked: subprocess.CompletedProcess[str] = replace(launch, workers=0, subcommand="check").run()
    assert checked.returncode == 0, checked.stdout + checked.stderr


class Model:
    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self._duckdb = connect()
        self._duckdb.execute("SET threads = 1")

    def commit(self, connection: Connection, transaction: Transaction) -> None:
        """In pxq, and then here unless that fails."""
        try:
            counts = run_transaction(connection, transaction)
        except Exception as error:
            error.add_note(describe(transaction))
            raise
        expected_counts = self._apply(transaction)
        for statement, count, expected in zip(transaction, counts, expected_counts, strict=True):
            assert not statement.counts_rows or [(count,)] == expected, (
                f"{count} rows and not {expected} by {statement.pxq} in\n{describe(transaction)}"
            )

    def verify(self, connection: Connection, after: Transaction) -> None:
        difference = self._find_difference(connection)
        assert difference is None, f"{difference}\nafter\n{describe(after)}"

    def settle(self, connection: Connection, in_doubt: Transaction) -> bool:
        """For a transaction whose outcome nobody was told: all of it must be there, or none."""
        is_there = self._find_difference(connection) is not None
        if is_there:
            self._apply(in_doubt)
            self.verify(connection, in_doubt)
        return is_there

    def _apply(self, transaction: Transaction) -> list[object]:
        return [
            statement.duckdb and self._duckdb.execute(statement.duckdb).fetchall()
            for statement in transaction
        ]

    def _queries(self) -> Iterator[str]:
        for table in self.workload.tables:
            yield f"SELECT /*+ FULL({table}) */ {_DIGEST} FROM {table}"
            for key in ("k", "id"):
                yield f"SELECT /*+ INDEX({table}) */ count(*), sum(id) FROM {table} WHERE {key} > 0"
            yield f"SELECT {_DIGEST} FROM {table} WHERE {self.workload.condition()}"

    def _find_difference(self, connection: Connection) -> str | None:
        for query in self._queries():
            found = connection.execute(query).fetchall()
            expected = self._duckdb.execute(query).fetchall()
            if found != expected:
                return f"{query}\ngave {found}\nnot  {expected}"
        return None
