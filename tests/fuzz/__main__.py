"""Compares pxq's answers to random queries with DuckDB's, and across configurations."""

import argparse
import contextlib
import itertools
import re
import sys
from collections import Counter
from collections.abc import Iterator

from tests.fuzz.dice import Dice
from tests.fuzz.engines import DuckDB, Outcome, PostgreSQL, Pxq, Refusal
from tests.fuzz.judge import Case, Finding, Judge, Verdict
from tests.fuzz.marks import unmarked
from tests.fuzz.queries import make_query
from tests.fuzz.schema import make_tables
from tests.fuzz.shrink import shrink
from tests.harness.configurations import (
    CONFIGURATIONS,
    add_configuration_options,
    chosen_configurations,
)
from tests.harness.launch import Launch
from tests.harness.tally import Tally

_QUERIES_PER_SCHEMA = 200
_QUERIES_PER_PROGRESS_LINE = 10_000
_SHRINK_SECONDS = 20
_SHOWN_ROWS = 12
# The tables are small, so they span workers and batches only if these are smaller still.
_TINIER = {"extent_rows": 7, "batch_rows": 5}


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.fuzz", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1, help="fixes every table and query (default: 1)")
    add("--queries", type=int, default=10_000, help="how many to run (default: %(default)s)")
    add("--first", type=int, default=0, help="the number of the first query (default: 0)")
    add("--reports", type=int, default=10, help="failures to shrink and show (default: 10)")
    add_configuration_options(parser, default=list(CONFIGURATIONS))
    return parser.parse_args()


def _cases(seed: int, first: int) -> Iterator[tuple[int, Case]]:
    """A case depends on nothing but the seed and its number."""
    for schema in itertools.count(first // _QUERIES_PER_SCHEMA):
        tables = make_tables(Dice(f"{seed} schema {schema}"))
        start = schema * _QUERIES_PER_SCHEMA
        for number in range(max(start, first), start + _QUERIES_PER_SCHEMA):
            yield number, Case(tables, make_query(Dice(f"{seed} query {number}"), tables))


def _for_small_tables(launch: Launch) -> Launch:
    return launch.with_settings(**_TINIER) if "extent_rows" in launch.settings else launch


def _make_judges(engines: dict[str, Pxq], resources: contextlib.ExitStack) -> list[Judge]:
    """Each pairs the first configuration with another."""
    duckdb = resources.enter_context(contextlib.closing(DuckDB()))
    postgresql = resources.enter_context(contextlib.closing(PostgreSQL()))
    first, *others = engines
    return [
        Judge({name: engines[name] for name in (first, other)}, duckdb, postgresql)
        for other in others or [first]
    ]


def _describe(outcome: Outcome) -> str:
    if isinstance(outcome, Refusal):
        return f"{outcome.code}: {outcome.message}"
    rows = "; ".join(", ".join(map(str, row)) for row in outcome[:_SHOWN_ROWS])
    return f"{len(outcome)} rows: {rows}"


def _report(judge: Judge, case: Case, finding: Finding) -> None:
    def fails(candidate: Case) -> bool:
        return judge.examine(candidate).symptom == finding.symptom

    smallest = shrink(case, fails, _SHRINK_SECONDS)
    again = judge.examine(smallest)
    if again.symptom == finding.symptom:
        case, finding = smallest, again
    for table in case.tables:
        print(table.script())
    print(f"{unmarked(case.query)};")
    for name, outcome in finding.outcomes.items():
        print(f"-- {name}: {_describe(outcome)}")
    print(flush=True)


def _run(options: argparse.Namespace, judges: list[Judge]) -> Counter[Verdict]:
    verdicts: Counter[Verdict] = Counter()
    reported: set[object] = set()
    for number, case in itertools.islice(_cases(options.seed, options.first), options.queries):
        judge = judges[number // _QUERIES_PER_SCHEMA % len(judges)]
        finding = judge.examine(case)
        verdicts[finding.verdict] += 1
        if finding.verdict.is_failure:
            replay = f"--seed {options.seed} --first {number} --queries 1"
            print(f"FAILED {replay} -c {','.join(judge.configurations)}: {finding.verdict.value}")
            # An error that recurs is shown once.
            identity = re.sub(r"\d+", "", finding.refusal.message) if finding.refusal else number
            if identity not in reported and len(reported) < options.reports:
                reported.add(identity)
                _report(judge, case, finding)
        if verdicts.total() % _QUERIES_PER_PROGRESS_LINE == 0:
            print(f"{verdicts.total()} queries: {_tally(verdicts)}", file=sys.stderr, flush=True)
    return verdicts


def _tally(verdicts: Counter[Verdict]) -> Tally:
    failed = sum(count for verdict, count in verdicts.items() if verdict.is_failure)
    skipped = verdicts[Verdict.UNCHECKED]
    return Tally(verdicts.total() - failed - skipped, failed, skipped)


def main() -> int:
    options = _parse_options()
    with contextlib.ExitStack() as resources:
        engines = {
            name: resources.enter_context(contextlib.closing(Pxq(_for_small_tables(launch))))
            for name, launch in chosen_configurations(options).items()
        }
        verdicts = _run(options, _make_judges(engines, resources))
        print(f"{verdicts.total()} queries from seed {options.seed}, of which pxq")
        for verdict in Verdict:
            print(f"{verdicts[verdict]:9} {verdict.value}")
        for engine in engines.values():
            engine.shut_down()
    return _tally(verdicts).close()


if __name__ == "__main__":
    sys.exit(main())
