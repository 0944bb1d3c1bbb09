"""The outcome of a run, as a table and as JSON."""

import json
import statistics
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from bench.measure import Load, QueryResult
from bench.peers.trial import PeerResult

_MEGABYTE = 1e6


@dataclass
class Report:
    setup: dict[str, object]
    versions: dict[str, str]
    loads: dict[str, Load]
    queries: dict[str, QueryResult]
    peers: dict[str, PeerResult]
    query_peak_memory_bytes: dict[str, int]
    note: str

    def problems(self) -> dict[str, str]:
        return {name: query.problem for name, query in self.queries.items() if query.problem}

    def geometric_mean_ratio(self) -> float | None:
        """There is none unless every query was right and was timed."""
        if not all(query.pxq_seconds for query in self.queries.values()):
            return None
        return statistics.geometric_mean(query.ratio() for query in self.queries.values())

    def peer_ratios(self) -> dict[str, tuple[float, int]]:
        """Each engine's geometric mean over pxq's, and the count of its right answers, which are
        the queries that it is taken over."""
        if self.geometric_mean_ratio() is None:
            return {}
        times = {"duckdb": {name: query.duckdb_seconds for name, query in self.queries.items()}}
        times |= {name: peer.seconds for name, peer in self.peers.items() if peer.seconds}
        return {
            engine: (
                statistics.geometric_mean(
                    statistics.median(own) / statistics.median(self.queries[name].pxq_seconds)
                    for name, own in seconds.items()
                ),
                len(seconds),
            )
            for engine, seconds in times.items()
        }

    def as_json(self) -> str:
        content = {
            **asdict(self),
            "geometric_mean_ratio": self.geometric_mean_ratio(),
            "peer_ratios": self.peer_ratios(),
        }
        return json.dumps(content, indent=2) + "\n"

    def as_table(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        for facts in (self.versions, self.setup):
            yield ", ".join(f"{name} {value}" for name, value in facts.items())
        yield f"\n{'':32}{'pxq':>10}{'DuckDB':>10}{'DuckDB/pxq':>12}" + "".join(
            f"{name:>12}" for name in self.peers
        )
        yield from self._query_lines()
        yield ""
        yield from self._resource_lines()
        yield ""
        yield from self._peer_lines()
        for name, problem in self.problems().items():
            yield f"{name}: {problem}"
        right_count = len(self.queries) - len(self.problems())
        yield f"{right_count} of {len(self.queries)} answers match DuckDB's."
        if self.note:
            yield self.note

    def _query_lines(self) -> Iterator[str]:
        pxq_times, duckdb_times = [], []
        for name, query in self.queries.items():
            if query.pxq_seconds:
                pxq_times.append(statistics.median(query.pxq_seconds) * 1000)
                duckdb_times.append(statistics.median(query.duckdb_seconds) * 1000)
                yield _line(f"{name}, ms", pxq_times[-1], duckdb_times[-1]) + self._peer_cells(name)
            else:
                yield f"{name:32}{'FAILED' if query.problem else 'right':>10}"
        if self.geometric_mean_ratio() is not None:
            yield _line("total, ms", sum(pxq_times), sum(duckdb_times))
            means = map(statistics.geometric_mean, (pxq_times, duckdb_times))
            yield _line("geometric mean, ms", *means)

    def _peer_cells(self, query: str) -> str:
        times = [peer.seconds.get(query) for peer in self.peers.values()]
        return "".join(
            f"{statistics.median(own) * 1000:12.1f}" if own else f"{'-':>12}" for own in times
        )

    def _peer_lines(self) -> Iterator[str]:
        ratios = self.peer_ratios()
        for name, peer in self.peers.items():
            if name in ratios:
                ratio, count = ratios[name]
                yield (
                    f"{name} {peer.version}, on {peer.storage}, takes {ratio:.2f} times pxq's time "
                    f"over the {count} queries that it answers rightly."
                )
            if peer.problem:
                yield f"{name} did not finish: {peer.problem}"
            for query, reason in peer.failures.items():
                yield f"  {name}, {query}: {reason}"

    def _resource_lines(self) -> Iterator[str]:
        loads = self.loads["pxq"], self.loads["duckdb"]
        peaks = self.query_peak_memory_bytes["pxq"], self.query_peak_memory_bytes["duckdb"]
        yield _line("load, s", *(load.seconds for load in loads))
        yield _line("stored, MB", *(load.stored_bytes / _MEGABYTE for load in loads))
        yield _line(
            "peak memory in load, MB", *(load.peak_memory_bytes / _MEGABYTE for load in loads)
        )
        if any(query.pxq_seconds for query in self.queries.values()):
            yield _line("peak memory in queries, MB", *(peak / _MEGABYTE for peak in peaks))
        for engine, load in self.loads.items():
            if load.is_reused:
                yield f"The load figures of {engine} are from an earlier run."


def _line(title: str, pxq: float, duckdb: float) -> str:
    return f"{title:32}{pxq:10.1f}{duckdb:10.1f}{duckdb / pxq:12.2f}"
