"""Loading CSV, and querying files where they lie."""

import contextlib
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet

from bench.engines import Pxq, start_duckdb
from bench.files.bench import Bench, beside_duckdb, megabytes, require_right
from bench.measure import QueryResult, Race, progress, reference_answers, warm_page_cache
from bench.server.figures import Figure
from bench.suites.tpch import TABLES
from tests.harness.answers import find_difference
from tests.harness.reference import connect
from tests.harness.sql_text import literal

_SMALL_FILE_ROWS = 1000
_FILES_PER_FOLDER = 100


def load_csv(bench: Bench) -> Iterator[Figure]:
    queries = bench.workload.queries
    warm_page_cache(bench.data)
    pxq, duckdb = bench.load(is_timed=True)
    answers = reference_answers(bench.folder / "duckdb", queries)
    with contextlib.closing(Pxq(bench.launch, bench.folder / "pxq")) as loaded:
        for name, query in queries.items():
            require_right(find_difference(answers[name], loaded.rows(query)), name)
    yield beside_duckdb("load CSV, s", pxq.seconds, duckdb.seconds)
    yield megabytes("load CSV, peak memory", pxq.peak_memory_bytes, duckdb.peak_memory_bytes)


def query_parquet(bench: Bench) -> Iterator[Figure]:
    bench.load()
    with bench.scratch() as folder:
        progress("having DuckDB write the Parquet files")
        views = ""
        with contextlib.closing(start_duckdb(bench.folder / "duckdb")) as duckdb:
            for table in TABLES:
                path = literal(folder / f"{table}.parquet")
                duckdb.commit(f"COPY {table} TO {path}")
                views += f"CREATE VIEW {table} AS SELECT * FROM read_parquet({path});\n"
        queries = bench.workload.queries
        _make_views(bench, folder, views)
        for cache in ("off", "on"):
            results, memory = _race(bench, folder, queries, cache)
            title = f"Parquet, cache {cache}"
            times = {name: _medians(result) for name, result in results.items()}
            if cache == "off":
                for name, pair in times.items():
                    yield beside_duckdb(f"{title}, {name}, ms", *pair)
            by_engine = list(zip(*times.values(), strict=True))
            yield beside_duckdb(f"{title}, total, ms", *map(sum, by_engine))
            means = map(statistics.geometric_mean, by_engine)
            yield beside_duckdb(f"{title}, geometric mean, ms", *means)
            yield megabytes(f"{title}, peak memory", memory["pxq"], memory["duckdb"])


def query_small_files(bench: Bench) -> Iterator[Figure]:
    count = bench.options.files
    with bench.scratch() as folder:
        progress(f"writing {count} files of each format")
        _write_small_files(folder / "runs", count)
        for extension in ("parquet", "csv"):
            query = (
                "SELECT kind, count(*), sum(amount), max(day) "
                f"FROM {literal(folder / 'runs' / '*' / f'*.{extension}')} "
                "WHERE id % 3 > 0 GROUP BY kind ORDER BY kind"
            )
            results, memory = _race(bench, folder, {extension: query}, "off")
            title = f"{count} {extension} files, cache off"
            yield beside_duckdb(f"{title}, ms", *_medians(results[extension]))
            yield megabytes(f"{title}, peak memory", memory["pxq"], memory["duckdb"])


def _make_views(bench: Bench, folder: Path, script: str) -> None:
    with contextlib.closing(Pxq(bench.launch, folder / "pxq")) as pxq:
        pxq.load(script)
    with contextlib.closing(start_duckdb(folder / "duckdb")) as duckdb:
        duckdb.load(script)


def _race(
    bench: Bench, folder: Path, queries: dict[str, str], cache: str
) -> tuple[dict[str, QueryResult], dict[str, int]]:
    """In new processes, on the folder's databases. DuckDB always has its caches."""
    answers = reference_answers(folder / "duckdb", queries)
    start_pxq = partial(Pxq, bench.launch.with_settings(file_cache=cache), folder / "pxq")
    duckdb = start_duckdb(folder / "duckdb")
    duckdb.commit("SET parquet_metadata_cache = true")
    results = {}
    with contextlib.closing(Race(start_pxq, duckdb, bench.options.repeats)) as race:
        for name, query in queries.items():
            results[name] = race.run(query, answers[name])
            require_right(results[name].problem, name)
        return results, race.peak_memory_bytes()


def _medians(result: QueryResult) -> tuple[float, float]:
    """In milliseconds."""
    return (
        statistics.median(result.pxq_seconds) * 1000,
        statistics.median(result.duckdb_seconds) * 1000,
    )


def _write_small_files(folder: Path, count: int) -> None:
    rows = connect().sql(
        "SELECT i AS id, 'kind ' || hash(i) % 12 AS kind, CAST(hash(i, 1) % 100000 AS BIGINT) "
        "AS amount, DATE '2024-01-01' + CAST(hash(i, 2) % 365 AS INTEGER) AS day, "
        f"'note ' || hash(i, 3) AS note FROM range({count * _SMALL_FILE_ROWS}) AS r(i)"
    )
    table = rows.to_arrow_table()
    for number in range(count):
        run = folder / str(number // _FILES_PER_FOLDER)
        run.mkdir(parents=True, exist_ok=True)
        part = table.slice(number * _SMALL_FILE_ROWS, _SMALL_FILE_ROWS)
        pyarrow.parquet.write_table(part, run / f"{number}.parquet")
        pyarrow.csv.write_csv(part, run / f"{number}.csv")
