"""TPC-H queries a second as clients are added, beside DuckDB with as many connections."""

import contextlib
import random
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from psycopg.pq.abc import PGresult

from bench.concurrency import run_concurrently
from bench.engines import Pxq, start_duckdb
from bench.measure import load, progress, reference_answers
from bench.server.figures import Figure
from bench.suites import tpch
from bench.workload import Request
from tests.harness.answers import find_difference
from tests.harness.csv_rows import TextRow
from tests.harness.launch import Launch
from tests.harness.server import Connection, Server

_CLIENT_COUNTS = [1, 4, 32]


def throughput(launch: Launch, options: Namespace) -> Iterator[Figure]:
    folder = (options.folder / f"tpch-{options.scale:g}").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    data = (options.data or folder / "data").resolve()
    workload = tpch.prepare(Request(options.scale, data, options.query_sets))
    load(partial(Pxq, launch), folder / "pxq", workload.load_script, options.reuse)
    load(start_duckdb, folder / "duckdb", workload.load_script, options.reuse)
    answers = reference_answers(folder / "duckdb", workload.queries)
    warm_up = list(workload.queries.values())
    names = list(workload.queries) * options.rounds
    random.Random(0).shuffle(names)
    queries = [workload.queries[name] for name in names]

    rates = {}
    with Server(launch.on(folder / "pxq")) as server:
        clients = [partial(_execute, server.connect()) for _ in range(max(_CLIENT_COUNTS))]
        run_concurrently(clients[:1], warm_up)
        for count in _CLIENT_COUNTS:
            progress(f"running pxq, clients: {count}")
            seconds, results = run_concurrently(clients[:count], queries)
            rates[count] = len(queries) / seconds
            for name, result in zip(names, results, strict=True):
                if problem := find_difference(answers[name], _text_rows(result)):
                    raise SystemExit(f"{name} is wrong with {count} clients: {problem}")
    *fewer, most = _CLIENT_COUNTS
    progress(f"running DuckDB, clients: {most}")
    with contextlib.closing(start_duckdb(folder / "duckdb")) as duckdb:
        duckdb.time_concurrently(warm_up, 1)
        peer_rate = len(queries) / duckdb.time_concurrently(queries, most)

    title = "TPC-H, {} at once, queries/s".format
    yield from (Figure(title(count), rates[count]) for count in fewer)
    yield Figure(title(most), rates[most], "DuckDB", peer_rate, rates[most] / peer_rate)
    yield Figure(f"TPC-H, {most} at once, % of pxq's best", 100 * rates[most] / max(rates.values()))
    progress(workload.note)


def _execute(connection: Connection, query: str) -> PGresult:
    result = connection.execute(query, prepare=False).pgresult
    assert result is not None
    return result


def _text_rows(result: PGresult) -> list[TextRow]:
    def text(row: int, column: int) -> str | None:
        value = result.get_value(row, column)
        return None if value is None else value.decode()

    return [
        tuple(text(row, column) for column in range(result.nfields))
        for row in range(result.ntuples)
    ]
