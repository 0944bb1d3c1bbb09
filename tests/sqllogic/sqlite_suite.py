"""Runs files of SQLite's sqllogictest corpus. A query under one configuration is one test."""

import argparse
import hashlib
import re
import sys
from decimal import Decimal
from pathlib import Path

from tests.harness.configurations import add_configuration_options, chosen_configurations
from tests.harness.csv_rows import TextRow
from tests.harness.launch import Launch, PxqCrashError
from tests.harness.paths import SHARED
from tests.harness.session import Session
from tests.harness.tally import Tally
from tests.sqllogic.checks import check_record, diff, display
from tests.sqllogic.records import Record, read_records
from tests.sqllogic.runner import describe

_CORPUS = SHARED / "suites" / "sqllogictest"
_HASHED = re.compile(r"\d+ values hashing to [0-9a-f]{32}")
_BOOLEANS = {"true": "1", "false": "0"}


def _render(letter: str, value: str | None) -> str:
    """The corpus prints a value by the column's letter, whatever its type."""
    if value is None or letter == "T":
        return display(value)
    number = Decimal(_BOOLEANS.get(value, value))
    return str(int(number)) if letter == "I" else f"{float(number):.3f}"


def _check_listed_values(record: Record, rows: list[TextRow]) -> str | None:
    """The corpus lists a value per line, or the hash of those lines."""
    assert record.types is not None
    rendered = [list(map(_render, record.types, row)) for row in rows]
    if record.sort == "rowsort":
        rendered.sort()
    values = [value for row in rendered for value in row]
    if record.sort == "valuesort":
        values.sort()
    if record.expected and _HASHED.fullmatch(record.expected[0]):
        digest = hashlib.md5("".join(f"{value}\n" for value in values).encode()).hexdigest()
        values = [f"{len(values)} values hashing to {digest}"]
    return None if values == record.expected else diff(record.expected, values)


def _run_file(path: Path, name: str, launch: Launch, tally: Tally) -> None:
    location = str(path)
    try:
        with Session(launch) as session:
            for record in read_records(path, {"pxq"}):
                location = describe(record, name)
                if record.sql.startswith("CREATE INDEX"):  # an index changes no answer
                    tally.skipped += 1
                elif problem := check_record(session, record, _check_listed_values):
                    print(f"FAILED {location}\n{problem}\n", flush=True)
                    tally.failed += 1
                elif record.types is not None:
                    tally.passed += 1
    except PxqCrashError as error:
        print(f"FAILED {location}\n{error}\nThe rest of the file did not run.\n", flush=True)
        tally.failed += 1


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m tests.sqllogic.sqlite_suite", description=__doc__
    )
    parser.add_argument("files", nargs="*", type=Path, help=f"default: {_CORPUS}/select*")
    add_configuration_options(parser, default=["single"])
    options = parser.parse_args()
    launches = chosen_configurations(options)
    tally = Tally()
    if not options.files and not _CORPUS.is_dir():
        print(f"skipped: {_CORPUS} is absent")
        tally.skipped += 1
    for path in options.files or sorted(_CORPUS.glob("select*")):
        for name, launch in launches.items():
            _run_file(path, name, launch, tally)
    return tally.close()


if __name__ == "__main__":
    sys.exit(main())
