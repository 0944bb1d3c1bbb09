"""Runs test files one after another under one configuration."""

import contextlib
import re
import tempfile
import textwrap
from dataclasses import replace
from pathlib import Path

from tests.harness.launch import Launch, PxqCrashError
from tests.harness.session import Session, StatementError
from tests.harness.sql_text import identifier, split_statements
from tests.sqllogic.checks import check_record
from tests.sqllogic.records import FormatError, Record, read_records

# The statements whose effects _clean_up undoes.
_UNDOABLE = re.compile(
    r"""\(
      | (SELECT|WITH|VALUES|EXPLAIN|SHOW|DESC|DESCRIBE|INSERT|UPDATE|DELETE|MERGE|COPY|TRUNCATE)\b
      | (VACUUM|ANALYZE|BEGIN|COMMIT|END|ROLLBACK|SAVEPOINT|RELEASE|RESET|DROP)\b
      | (CREATE(\s+OR\s+REPLACE|\s+UNIQUE)?|ALTER)\s+(TABLE|VIEW|INDEX)\b
      | (ALTER\s+SESSION\s+)?SET\s+(?!AUTOCOMMIT)(\w+\s*(=|TO\b)|TIME\s+ZONE\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_RELATIONS = (
    "SELECT table_type, table_schema, table_name FROM information_schema.tables "
    "WHERE table_schema NOT IN ('pg_catalog', 'information_schema')"
)


class FileRunner:
    """Starting an MPI job costs more than most files, so one job serves as many as it soundly can.
    A file that reads a V$ view is the first that its job runs. One that fails, or leaves more
    behind than tables, views and settings, is the last."""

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
            if any("v$" in record.sql.lower() for record in records):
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
            if failures or not all(map(_is_undoable, records)):
                self.close()
            else:
                _clean_up(session)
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


def _is_undoable(record: Record) -> bool:
    return all(_UNDOABLE.match(statement) for statement in split_statements(record.sql))


def _clean_up(session: Session) -> None:
    with contextlib.suppress(StatementError):  # after a write outside any transaction
        session.execute("ROLLBACK")
    for kind, schema, name in session.rows(f"RESET ALL; {_RELATIONS}"):
        relation = f"{identifier(schema)}.{identifier(name)}"
        session.execute(
            f"DROP {'VIEW' if kind == 'VIEW' else 'TABLE'} IF EXISTS {relation} CASCADE"
        )
