"""Writing TPC-H's tables as files."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.changes.contest import medians, timed
from bench.engines import Engine, Pxq, start_duckdb
from bench.files.bench import Bench, beside_duckdb, megabytes, require_right
from bench.server.figures import Figure
from bench.suites.tpch import TABLES
from tests.harness.reference import connect
from tests.harness.sql_text import literal


@dataclass(frozen=True)
class Output:
    title: str
    extension: str
    options: str


OUTPUTS = {
    "parquet": Output("Parquet, snappy", "parquet", "COMPRESSION snappy"),
    "zstd": Output("Parquet, zstd", "parquet", "COMPRESSION zstd"),
    "csv": Output("CSV", "csv", "HEADER true"),
}


@dataclass(frozen=True)
class Contents:
    """Of a table, as DuckDB has it."""

    types: dict[str, str]
    checksum: list[tuple[object, ...]]


class Writer:
    """Has one engine write the tables, and deletes each file before the next."""

    def __init__(
        self, engine: Engine, output: Output, folder: Path, unchecked: dict[str, Contents]
    ) -> None:
        self._engine = engine
        self._output = output
        self._path = folder / f"table.{output.extension}"
        self._unchecked = unchecked
        self.written_bytes = 0

    def time(self) -> float:
        self.written_bytes = 0
        return sum(map(self._time_table, TABLES))

    def _time_table(self, table: str) -> float:
        statement = f"COPY {table} TO {literal(self._path)} ({self._output.options})"
        seconds = timed(lambda: self._engine.commit(statement))
        self.written_bytes += self._path.stat().st_size
        if expected := self._unchecked.pop(table, None):
            check_file(self._path, expected)
        self._path.unlink()
        return seconds


def contents_of(source: str, database: Path | None = None) -> Contents:
    with connect(database) as connection:
        rows = connection.sql(f"SELECT * FROM {source}")
        types = dict(zip(map(str.lower, rows.columns), map(str, rows.types), strict=True))
        checksum = f"SELECT count(*), sum(hash({', '.join(types)})) FROM {source}"
        return Contents(types, connection.execute(checksum).fetchall())


def check_file(path: Path, expected: Contents) -> None:
    source = literal(path)
    if path.suffix == ".csv":
        source = (
            f"read_csv({source}, header = true, auto_detect = false, columns = {expected.types})"
        )
    found = contents_of(source)
    require_right(None if found == expected else f"{found} is not {expected}", path.name)


def export(output: Output, bench: Bench) -> Iterator[Figure]:
    bench.load()
    database = bench.folder / "duckdb"
    contents = {table: contents_of(table, database / "tables.duckdb") for table in TABLES}
    with (
        bench.scratch() as folder,
        contextlib.closing(Pxq(bench.launch, bench.folder / "pxq")) as pxq,
        contextlib.closing(start_duckdb(database)) as duckdb,
    ):
        ours, theirs = Writer(pxq, output, folder, contents), Writer(duckdb, output, folder, {})
        title = f"write {output.title}"
        yield beside_duckdb(f"{title}, s", *medians(bench.options.repeats, ours.time, theirs.time))
        yield megabytes(f"{title}, size", ours.written_bytes, theirs.written_bytes)
        yield megabytes(
            f"{title}, peak memory", pxq.peak_memory_bytes(), duckdb.peak_memory_bytes()
        )
