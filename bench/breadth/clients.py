"""The three ways to run a statement: in DuckDB, through pxq's shell and through its server."""

import contextlib
import io
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import psycopg
import pyarrow
import pyarrow.csv

from tests.harness.answers import Row
from tests.harness.csv_rows import TextRow
from tests.harness.launch import Launch
from tests.harness.reference import connect
from tests.harness.server import Server
from tests.harness.session import Result, Session
from tests.harness.sql_text import split_statements

_BOOLEAN_TYPE = 16
_BOOLEANS = {"t": "true", "f": "false"}


class Client(Protocol):
    """Starts its engine when it is made, and holds the result of its last statement."""

    def prepare(self, script: str) -> None:
        """Leaves none of the script's work for a later statement."""

    def time(self, statement: str, is_large: bool = False) -> float:
        """Seconds from sending the statement to holding its whole result."""

    def close(self) -> None: ...


class PxqClient(Client, Protocol):
    def rows(self) -> list[TextRow]: ...

    def table(self, schema: pyarrow.Schema) -> pyarrow.Table: ...


@dataclass(frozen=True)
class Fetched:
    """A small result has rows, and a large one a table."""

    columns: list[str]
    rows: Sequence[Row] = ()
    table: pyarrow.Table | None = None


class DuckDBClient:
    def __init__(self, database: Path) -> None:
        self._connection = connect(database / "tables.duckdb")
        self._connection.execute(f"SET threads = {len(os.sched_getaffinity(0))}")
        self._connection.execute("SET enable_progress_bar = false")
        self.fetched = Fetched([])

    def prepare(self, script: str) -> None:
        self._connection.execute(f"{script}; CHECKPOINT")

    def time(self, statement: str, is_large: bool = False) -> float:
        """Tuples are its cheapest way to hand over few rows, and Arrow many."""
        self.fetched = Fetched([])  # frees the last result before the clock starts
        started = time.perf_counter()
        if is_large:
            table = self._connection.sql(statement).to_arrow_table()
            seconds = time.perf_counter() - started
            self.fetched = Fetched(table.column_names, table=table)
        else:
            rows = self._connection.execute(statement).fetchall()
            seconds = time.perf_counter() - started
            self.fetched = Fetched([column[0] for column in self._connection.description], rows)
        return seconds

    def close(self) -> None:
        self._connection.close()


class ShellClient:
    def __init__(self, launch: Launch) -> None:
        self._session = Session(launch)
        self._result = Result(bytearray(), "", 0)

    def prepare(self, script: str) -> None:
        self._session.execute(script)

    def time(self, statement: str, is_large: bool = False) -> float:
        self._result = self._session.execute(statement)
        return self._result.seconds

    def rows(self) -> list[TextRow]:
        return self._result.rows

    def table(self, schema: pyarrow.Schema) -> pyarrow.Table:
        options = pyarrow.csv.ConvertOptions(
            column_types=schema, null_values=[""], strings_can_be_null=True
        )
        return pyarrow.csv.read_csv(io.BytesIO(self._result.output), convert_options=options)

    def close(self) -> None:
        self._session.kill()


class WireClient:
    def __init__(self, launch: Launch) -> None:
        with contextlib.ExitStack() as resources:
            server = resources.enter_context(Server(launch))
            # Each run is parsed and planned, as in the other clients.
            self._connection = server.connect(prepare_threshold=None)
            self._resources = resources.pop_all()
        self._cursor = self._connection.cursor()

    def prepare(self, script: str) -> None:
        for statement in split_statements(script):
            self._connection.execute(statement)

    def time(self, statement: str, is_large: bool = False) -> float:
        self._cursor = self._connection.cursor()  # frees the last result before the clock starts
        started = time.perf_counter()
        self._cursor.execute(statement)
        return time.perf_counter() - started

    def rows(self) -> list[TextRow]:
        columns = []
        for index, column in enumerate(self._cursor.description or []):
            texts = [None if value is None else value.decode() for value in self._values(index)]
            if column.type_code == _BOOLEAN_TYPE:
                texts = [text and _BOOLEANS[text] for text in texts]
            columns.append(texts)
        return list(zip(*columns, strict=True))

    def table(self, schema: pyarrow.Schema) -> pyarrow.Table:
        texts = [pyarrow.array(self._values(index), "string") for index in range(len(schema))]
        return pyarrow.table(texts, schema.names).cast(schema)

    def close(self) -> None:
        self._resources.close()

    def _values(self, column: int) -> list[bytes | None]:
        result: psycopg.pq.abc.PGresult | None = self._cursor.pgresult
        assert result is not None
        return [result.get_value(row, column) for row in range(result.ntuples)]


INTERFACES: dict[str, Callable[[Launch], PxqClient]] = {"shell": ShellClient, "wire": WireClient}
