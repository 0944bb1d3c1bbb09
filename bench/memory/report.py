"""The outcomes under a memory limit, as a table."""

import statistics
from collections.abc import Iterator

from bench.memory.trial import Limits, Outcome

MEBIBYTE = 1 << 20


def table_lines(parts: dict[str, dict[str, Outcome]], limits: Limits) -> Iterator[str]:
    yield (
        f"{'':12}{'pxq, ms':>10}{'DuckDB, ms':>15}{'DuckDB/pxq':>12}"
        f"{'pxq, MB':>10}{'% of limit':>12}{'DuckDB, MB':>12}"
    )
    for part, outcomes in parts.items():
        for name, outcome in outcomes.items():
            yield (
                f"{name:12}{_times(outcome):37}{outcome.resident_bytes / MEBIBYTE:10.0f}"
                f"{100 * outcome.resident_bytes / limits.worker_bytes:12.0f}"
                f"{outcome.duckdb_resident_bytes / MEBIBYTE:12.0f}"
            )
        if len(outcomes) > 1:
            yield from _summary(part, list(outcomes.values()), limits)
    for outcomes in parts.values():
        yield from (f"{name}: {each.problem}" for name, each in outcomes.items() if each.problem)


def _times(outcome: Outcome) -> str:
    if not outcome.pxq_seconds:
        return f"{'FAILED' if outcome.problem else 'right':>10}"
    own = f"{statistics.median(outcome.pxq_seconds) * 1000:10.1f}"
    if (ratio := outcome.ratio()) is None:
        return f"{own}{'out of memory':>15}"
    return f"{own}{statistics.median(outcome.duckdb_seconds) * 1000:15.1f}{ratio:12.2f}"


def _summary(part: str, outcomes: list[Outcome], limits: Limits) -> Iterator[str]:
    right_count = sum(outcome.problem is None for outcome in outcomes)
    peak = max(outcome.resident_bytes for outcome in outcomes)
    yield (
        f"{part}: {right_count} of {len(outcomes)} answers match DuckDB's, "
        f"and the peak is {100 * peak / limits.worker_bytes:.0f}% of the limit."
    )
    ratios = [ratio for outcome in outcomes if (ratio := outcome.ratio()) is not None]
    if ratios and right_count == len(outcomes):
        yield (
            f"{part}: the geometric mean of DuckDB/pxq is {statistics.geometric_mean(ratios):.2f}, "
            f"over the {len(ratios)} queries that DuckDB finished."
        )
