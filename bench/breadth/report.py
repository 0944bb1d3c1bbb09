"""The outcome of a run, as tables and as JSON."""

import json
import statistics
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from bench.breadth.case import Case
from bench.breadth.trial import Timing

PEER = "duckdb"
_NOTABLE_MS = 10


@dataclass
class Outcome:
    """Of one size."""

    data_seed: int | None
    cases: dict[str, Case]
    timings: dict[str, dict[str, Timing]]  # by interface or PEER, and then by case

    def interfaces(self) -> list[str]:
        return [name for name in self.timings if name != PEER]

    def milliseconds(self, engine: str, name: str) -> float | None:
        seconds = self.timings[engine].get(name, Timing()).seconds
        return 1000 * statistics.median(seconds) if seconds else None

    def ratios(self, interface: str) -> dict[str, float]:
        return {
            name: theirs / ours
            for name in self.cases
            if (ours := self.milliseconds(interface, name))
            and (theirs := self.milliseconds(PEER, name))
        }

    def problems(self, engine: str) -> dict[str, str]:
        return {name: each.problem for name, each in self.timings[engine].items() if each.problem}

    def geometric_mean(self, interface: str) -> float | None:
        """There is none unless every answer was right."""
        ratios = self.ratios(interface).values()
        is_right = not self.problems(interface)
        return statistics.geometric_mean(ratios) if ratios and is_right else None

    def losses(self, interface: str) -> dict[str, float]:
        return {
            name: ratio
            for name, ratio in sorted(self.ratios(interface).items(), key=lambda pair: pair[1])
            if ratio < 1 and self._is_notable(interface, name)
        }

    def _is_notable(self, interface: str, name: str) -> bool:
        is_long = (self.milliseconds(interface, name) or 0) > _NOTABLE_MS
        return is_long or self.cases[name].is_about_start()


@dataclass
class Report:
    setup: dict[str, object]
    versions: dict[str, str]
    sizes: dict[str, Outcome]

    def is_right(self) -> bool:
        return not any(
            outcome.problems(interface)
            for outcome in self.sizes.values()
            for interface in outcome.interfaces()
        )

    def as_json(self) -> str:
        sizes = {size: _as_data(outcome) for size, outcome in self.sizes.items()}
        content = {"setup": self.setup, "versions": self.versions, "sizes": sizes}
        return json.dumps(content, indent=2) + "\n"

    def as_table(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        for facts in (self.versions, self.setup):
            yield ", ".join(f"{name} {value}" for name, value in facts.items())
        for size, outcome in self.sizes.items():
            yield from _case_lines(size, outcome)
        yield "\nDuckDB's time over pxq's, in the geometric mean, and the cases that pxq loses:"
        for size, outcome in self.sizes.items():
            yield from _summary_lines(size, outcome)


def _as_data(outcome: Outcome) -> dict[str, object]:
    interfaces = outcome.interfaces()
    return {
        "data_seed": outcome.data_seed,
        "geometric_mean_ratio": {each: outcome.geometric_mean(each) for each in interfaces},
        "losses": {each: outcome.losses(each) for each in interfaces},
        "statements": {name: case.statement for name, case in outcome.cases.items()},
        "timings": {
            engine: {name: asdict(timing) for name, timing in timings.items()}
            for engine, timings in outcome.timings.items()
        },
    }


def _cell(value: float | None) -> str:
    return f"{'-':>11}" if value is None else f"{value:11.2f}"


def _case_lines(size: str, outcome: Outcome) -> Iterator[str]:
    ratios = {interface: outcome.ratios(interface) for interface in outcome.interfaces()}
    title = size if outcome.data_seed is None else f"{size}, data seed {outcome.data_seed}"
    headings = "".join(f"{interface + ', ms':>11}{'ratio':>11}" for interface in ratios)
    yield f"\n{title:32}{'DuckDB, ms':>11}{headings}"
    for name in outcome.cases:
        yield f"{name:32}{_cell(outcome.milliseconds(PEER, name))}" + "".join(
            _cell(outcome.milliseconds(interface, name)) + _cell(of_cases.get(name))
            for interface, of_cases in ratios.items()
        )


def _summary_lines(size: str, outcome: Outcome) -> Iterator[str]:
    for interface in outcome.interfaces():
        mean, count = outcome.geometric_mean(interface), len(outcome.ratios(interface))
        yield f"{size:10}{interface:6}{_cell(mean)} over {count} cases"
        for name, ratio in outcome.losses(interface).items():
            yield f"    {name}: {ratio:.2f}, at {outcome.milliseconds(interface, name):.1f} ms"
        for name, problem in outcome.problems(interface).items():
            yield f"    {name} FAILED: {problem}"
    for name, problem in outcome.problems(PEER).items():
        yield f"{size}: {name} is left out, since DuckDB fails: {problem.splitlines()[0]}"
