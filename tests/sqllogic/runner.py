"""Runs test files one after another under one configuration."""

import re
import tempfile
import textwrap
from dataclasses import replace
from pathlib import Path

from tests.harness.launch import Launch, PxqCrashError
from tests.harness.session import Session, StatementError
from tests.harness.sql_text import split_statements
from tests.sqllogic.checks import check_record
from tests.sqllogic.records import FormatError, Record, read_records

_CREATE_TABLE = re.compile(
    r'CREATE\s+TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?(?:public\.)?("[^"]+"|[\w$#]+)', re.I
)
_LEAVES_NO_TRACE = re.compile(r"\(|(SELECT|WITH|VALUES|INSERT|COPY|EXPLAIN|DROP\s+TABLE)\b", re.I)


class FileRunner:
    """Starting an MPI job costs more than most files, so one job serves as many as it soundly can.
    A file that fails, or may leave more behind than its tables, is the last that its job runs."""

    def __init__(self, name: str, launch: Launch) -> None:
        self._name = name
        self._launch = launch
        self._session: Session | None = None

    def run(self, path: Path) -> list[str]:
        """Returns a report for each record that failed."""
        failures: list[str] = []
        location = str(path)
        try:
            records = list(read_records(path, {"pxq", self._name}))
            tables = _tables_to_drop(records)
            if tables is None:
                self.close()
            session = self._session = self._session or Session(self._launch)
            with tempfile.TemporaryDirectory(prefix="pxq-test-") as directory:
                for record in records:
                    location = describe(record, self._name)
                    located = replace(record, sql=record.sql.replace("__TEST_DIR__", directory))
                    if problem := check_record(session, located):
                        failures.append(f"{location}\n{problem}")
                        if record.types is None and record.sqlstate is None:
                            break  # later records depend on this statement
            location = f"{path} [{self._name}] after the last record"
            if failures or tables is None:
                self.close()
            else:
                for table in tables:
                    session.execute(f"DROP TABLE IF EXISTS {table}")
        except (PxqCrashError, StatementError, FormatError, ValueError) as error:
            failures.append(f"{location}\n{error}")
            self.kill()
        return failures

    def close(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            session.close()

    def kill(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            session.kill()


def describe(record: Record, configuration: str) -> str:
    return f"{record.location} [{configuration}]\n{textwrap.indent(record.sql, '    ')}"


def _tables_to_drop(records: list[Record]) -> set[str] | None:
    """None if the file needs a job of its own: it changes or inspects the session."""
    tables = set()
    for record in records:
        if "v$" in record.sql.lower():
            return None
        for statement in split_statements(record.sql):
            if created := _CREATE_TABLE.match(statement):
                if record.sqlstate is None:
                    tables.add(created[1])
                elif statement != record.sql:
                    return None
            elif not _LEAVES_NO_TRACE.match(statement):
                return None
    return tables
