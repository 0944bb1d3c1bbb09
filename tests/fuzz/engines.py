"""pxq, DuckDB and PostgreSQL behind one interface: load these tables, then run this query."""

import contextlib
import ctypes
import signal
from abc import ABC, abstractmethod
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

import duckdb
import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.rows import TupleRow

from tests.fuzz.marks import for_postgresql
from tests.fuzz.schema import Table
from tests.harness import postgresql
from tests.harness.answers import Row
from tests.harness.launch import Launch, PxqCrashError
from tests.harness.reference import connect
from tests.harness.server import Connection, Server

CRASH = "crash"


class Refusal(NamedTuple):
    code: str  # a SQLSTATE, CRASH, or the class of DuckDB's exception
    message: str


Outcome = list[Row] | Refusal


class Engine(ABC):
    """Tables are loaded only once a query needs them."""

    def __init__(self) -> None:
        self._loaded: list[Table] = []

    def run(self, tables: list[Table], sql: str) -> Outcome:
        if tables is not self._loaded:
            self._loaded = []
            for table in tables:
                self._load(f"DROP TABLE IF EXISTS {table.name}; {self._script(table)}")
            self._loaded = tables
        return self._query(sql)

    @abstractmethod
    def _script(self, table: Table) -> str: ...

    @abstractmethod
    def _load(self, script: str) -> None: ...

    @abstractmethod
    def _query(self, sql: str) -> Outcome: ...

    @abstractmethod
    def close(self) -> None: ...


class Pxq(Engine):
    """A server, which is started again after a crash or a hang."""

    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self.launch = launch
        self._resources = contextlib.ExitStack()
        self._start()

    def _start(self) -> None:
        self._server = self._resources.enter_context(Server(self.launch))
        self._cursor = _open_cursor(self._server.connect(prepare_threshold=None))
        self._loaded = []

    def _script(self, table: Table) -> str:
        return table.script()

    def _load(self, script: str) -> None:
        self._cursor.execute(script.encode())

    def _query(self, sql: str) -> Outcome:
        return self._cursor.execute(sql.encode()).fetchall()

    def run(self, tables: list[Table], sql: str) -> Outcome:
        """A failure to load the tables is the query's too."""
        try:
            with _deadline(self.launch.timeout_seconds):
                return super().run(tables, sql)
        except TimeoutError:
            problem = f"no answer in {self.launch.timeout_seconds} s"
        except psycopg.Error as error:
            if not self._cursor.connection.broken:
                return _refusal(error)
            problem = "the connection was lost"
        self.close()
        refusal = Refusal(CRASH, f"{problem}\n{self._server.output}")
        self._start()
        return refusal

    def shut_down(self) -> None:
        """A sanitizer reports leaks only now."""
        self._cursor.execute("SHUTDOWN")
        if status := self._server.wait():
            raise PxqCrashError(f"pxq ended with status {status}\n{self._server.output}")

    def close(self) -> None:
        self._resources.close()


class DuckDB(Engine):
    def __init__(self) -> None:
        super().__init__()
        self._start()

    def _start(self) -> None:
        self._connection = connect()
        self._connection.execute("SET threads = 1")
        self._loaded = []

    def _script(self, table: Table) -> str:
        return table.reference_script("BIGINT")

    def _load(self, script: str) -> None:
        self._connection.execute(script)

    def _query(self, sql: str) -> Outcome:
        try:
            return self._connection.execute(sql).fetchall()
        except duckdb.Error as error:
            if isinstance(error, duckdb.InternalException | duckdb.FatalException):
                self.close()  # such an error may leave the database unusable
                self._start()
            return Refusal(type(error).__name__, str(error))

    def close(self) -> None:
        self._connection.close()


class PostgreSQL(Engine):
    def __init__(self) -> None:
        super().__init__()
        self._resources = contextlib.ExitStack()
        conninfo = self._resources.enter_context(postgresql.serve())
        with psycopg.connect(conninfo, autocommit=True) as first:
            # Text sorts by its bytes, but letters beyond ASCII have a case.
            first.execute("CREATE DATABASE fuzz TEMPLATE template0 LC_CTYPE 'C.UTF-8'")
        connection = psycopg.connect(
            conninfo, dbname="fuzz", autocommit=True, prepare_threshold=None
        )
        self._cursor = _open_cursor(self._resources.enter_context(connection))
        self._cursor.execute("SET statement_timeout = '20s'")

    def _script(self, table: Table) -> str:
        return table.reference_script("NUMERIC(19)")

    def _load(self, script: str) -> None:
        self._cursor.execute(script.encode())

    def _query(self, sql: str) -> Outcome:
        try:
            return self._cursor.execute(for_postgresql(sql).encode()).fetchall()
        except psycopg.Error as error:
            if self._cursor.connection.broken:
                raise
            return _refusal(error)

    def close(self) -> None:
        self._resources.close()


class _RealLoader(Loader):
    """A REAL's text has just enough digits to tell it from other REALs."""

    def load(self, data: Buffer) -> float:
        return ctypes.c_float(float(bytes(data))).value


def _open_cursor(connection: Connection) -> psycopg.Cursor[TupleRow]:
    connection.adapters.register_loader("float4", _RealLoader)
    return connection.cursor()


def _refusal(error: psycopg.Error) -> Refusal:
    return Refusal(error.sqlstate or "", error.diag.message_primary or str(error))


def _expire(number: int, frame: FrameType | None) -> None:
    raise TimeoutError


@contextlib.contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """By the client's clock, since a server that hangs would not keep its own time limit."""
    signal.signal(signal.SIGALRM, _expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
