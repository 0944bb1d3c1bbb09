"""Runs files of SQLite's sqllogictest corpus beside DuckDB.

Some records assume SQLite's own ways, such as that 7/2 is 3. So a record that pxq misses is a
failure only if DuckDB meets it, or if pxq's rows are not DuckDB's either.
"""

import argparse
import hashlib
import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum
from pathlib import Path

import duckdb

from tests.harness.answers import Row
from tests.harness.configurations import add_configuration_options, chosen_configurations
from tests.harness.launch import Launch, PxqCrashError
from tests.harness.paths import SHARED
from tests.harness.reference import connect
from tests.harness.session import Session, StatementError
from tests.harness.tally import Tally
from tests.sqllogic.checks import diff, display
from tests.sqllogic.records import Record, read_records
from tests.sqllogic.runner import describe

_CORPUS = SHARED / "suites" / "sqllogictest"
_HASHED = re.compile(r"\d+ values hashing to [0-9a-f]{32}")
_NUMBER = re.compile(r"-?[\d.]+(?:e[-+]?\d+)?")
_DIVISION_BY_ZERO = "22012"  # an error in pxq, by design, but not in SQLite or DuckDB
_BOOLEANS = {"true": "1", "false": "0"}

Values = list[str] | Exception


class _Verdict(Enum):
    PASSED = "passed"
    BOTH_REFUSE = "refused, and missed by DuckDB"
    BOTH_DIFFER = "answered as by DuckDB"
    DIVIDES_BY_ZERO = "refused for dividing by zero"
    FAILED = "failed"


def _render(letter: str, value: object) -> str:
    """The corpus prints a value by the column's letter, whatever its type."""
    if value is None or letter == "T":
        return display(None if value is None else str(value))
    text = str(value).lower()
    text = _BOOLEANS.get(text, text)
    text = text if _NUMBER.fullmatch(text) else "0"  # as SQLite reads other text
    if letter == "R":
        return f"{float(text):.3f}"
    # A fraction is truncated as the double that SQLite would hold.
    return str(int(text if text.lstrip("-").isdigit() else float(text)))


def _listed_values(record: Record, run: Callable[[str], Sequence[Row]]) -> Values:
    """The corpus lists a value per line, or the hash of those lines."""
    try:
        rows = run(record.sql)
    except (StatementError, duckdb.Error) as error:
        return error
    if record.types is None:
        return []
    rendered = [list(map(_render, record.types, row)) for row in rows]
    if record.sort == "rowsort":
        rendered.sort()
    values = [value for row in rendered for value in row]
    if record.sort == "valuesort":
        values.sort()
    if record.expected and _HASHED.fullmatch(record.expected[0]):
        digest = hashlib.md5("".join(f"{value}\n" for value in values).encode()).hexdigest()
        return [f"{len(values)} values hashing to {digest}"]
    return values


def _judge(record: Record, actual: Values, peer: Values) -> _Verdict:
    if actual == record.expected:
        return _Verdict.PASSED
    if isinstance(actual, Exception) and peer != record.expected:
        return _Verdict.BOTH_REFUSE
    if isinstance(actual, StatementError) and actual.sqlstate == _DIVISION_BY_ZERO:
        return _Verdict.DIVIDES_BY_ZERO
    return _Verdict.BOTH_DIFFER if actual == peer else _Verdict.FAILED


def _run_file(path: Path, name: str, launch: Launch) -> Counter[_Verdict]:
    verdicts: Counter[_Verdict] = Counter()
    peer_passes = 0
    location = str(path)
    try:
        with Session(launch) as session, connect() as connection:
            connection.execute("SET threads = 1")
            for record in read_records(path, {"pxq"}):
                location = describe(record, name)
                actual = _listed_values(record, session.rows)
                peer = _listed_values(record, lambda sql: connection.execute(sql).fetchall())
                peer_passes += peer == record.expected
                verdict = _judge(record, actual, peer)
                verdicts[verdict] += 1
                if verdict is _Verdict.FAILED:
                    problem = diff(record.expected, actual) if isinstance(actual, list) else actual
                    print(f"FAILED {location}\n{problem}\n", flush=True)
    except PxqCrashError as error:
        print(f"FAILED {location}\n{error}\nThe rest of the file did not run.\n", flush=True)
        verdicts[_Verdict.FAILED] += 1
    counts = "; ".join(f"{verdicts[verdict]} {verdict.value}" for verdict in _Verdict)
    print(f"{path} [{name}]: {counts}. DuckDB passed {peer_passes}.", flush=True)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python3 -m tests.sqllogic.sqlite_suite", description=__doc__
    )
    parser.add_argument("files", nargs="*", type=Path, help=f"default: all in {_CORPUS}")
    add_configuration_options(parser, default=["single"])
    options = parser.parse_args()
    launches = chosen_configurations(options)
    if not options.files and not _CORPUS.is_dir():
        print(f"skipped: {_CORPUS} is absent")
        return Tally(skipped=1).close()
    verdicts: Counter[_Verdict] = Counter()
    for path in options.files or sorted(_CORPUS.rglob("*.test*")):
        for name, launch in launches.items():
            verdicts += _run_file(path, name, launch)
    passed, failed = verdicts[_Verdict.PASSED], verdicts[_Verdict.FAILED]
    return Tally(passed, failed, skipped=verdicts.total() - passed - failed).close()


if __name__ == "__main__":
    sys.exit(main())
