"""A quick slice of the random queries, and proof that a wrong answer would be caught."""

import contextlib
import subprocess
import sys

from tests.fuzz.dice import Dice
from tests.fuzz.engines import DuckDB, Outcome, PostgreSQL, Pxq
from tests.fuzz.judge import Case, Judge, Verdict
from tests.fuzz.marks import Kind, mark, optional, unmarked
from tests.fuzz.schema import Table, make_tables
from tests.fuzz.shrink import shrink
from tests.harness.launch import Launch
from tests.harness.paths import ROOT


class _LosesRows(Pxq):
    """Has a fault: a query with DISTINCT loses a row."""

    def run(self, tables: list[Table], sql: str) -> Outcome:
        rows = super().run(tables, sql)
        return rows[1:] if isinstance(rows, list) and "DISTINCT" in sql else rows


def test_quick_slice() -> None:
    options = ["--queries=600", "--configurations=single,parallel,hash,no_rewrites"]
    ended = subprocess.run(
        [sys.executable, "-m", "tests.fuzz", *options], cwd=ROOT, capture_output=True, text=True
    )
    assert ended.stdout.endswith("600 passed, 0 failed, 0 skipped\n"), ended.stdout + ended.stderr


def test_a_fault_is_found_and_shrunk() -> None:
    column = mark(Kind.INTEGER, f"abs({mark(Kind.INTEGER, 'r.id')})")
    query = f"SELECT {optional('DISTINCT ')}{column} FROM t3 r{optional(' WHERE r.id <> 2')}"
    case = Case(make_tables(Dice("any")), query)
    with contextlib.ExitStack() as resources:
        sound = resources.enter_context(contextlib.closing(Pxq(Launch())))
        faulty = resources.enter_context(contextlib.closing(_LosesRows(Launch())))
        duckdb = resources.enter_context(contextlib.closing(DuckDB()))
        postgresql = resources.enter_context(contextlib.closing(PostgreSQL()))

        def verdict(candidate: Case, **engines: Pxq) -> Verdict:
            return Judge(engines, duckdb, postgresql).examine(candidate).verdict

        assert verdict(case, sound=sound) is Verdict.AGREED
        assert verdict(case, sound=sound, faulty=faulty) is Verdict.INCONSISTENT
        smallest = shrink(case, lambda each: verdict(each, faulty=faulty) is Verdict.WRONG, 60)
    assert unmarked(smallest.query) == "SELECT DISTINCT 1 FROM t3 r"
    assert [len(table.rows) for table in smallest.tables] == [1]
