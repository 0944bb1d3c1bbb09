"""Each peer, set up as its makers advise. One is imported only when it is made, in a process of
its own, so that a peer which is missing or crashes costs the run nothing else."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.parquet as pq

from tests.harness.answers import Row
from tests.harness.sql_text import literal

_CORES = len(os.sched_getaffinity(0))
_MEMORY_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
_ARROW_BYTES_PER_PARQUET_BYTE = 4.5


class Peer(Protocol):
    storage: str  # how it holds the tables, for the report

    def run(self, query: str) -> pa.Table | Sequence[Sequence[object]]: ...

    def close(self) -> None: ...


def rows_of(result: pa.Table | Sequence[Sequence[object]]) -> list[Row]:
    if isinstance(result, pa.Table):
        return list(zip(*(column.to_pylist() for column in result.columns), strict=True))
    return [tuple(row) for row in result]


def _fits_memory(files: list[Path]) -> bool:
    """With a third left over for the queries."""
    arrow_bytes = sum(file.stat().st_size for file in files) * _ARROW_BYTES_PER_PARQUET_BYTE
    return arrow_bytes < _MEMORY_BYTES * 2 / 3


class Hyper:
    storage = "its own database"

    def __init__(self, files: list[Path], folder: Path) -> None:
        from tableauhyperapi import Connection, CreateMode, HyperProcess, Telemetry

        self._process = HyperProcess(
            Telemetry.DO_NOT_SEND_USAGE_DATA_TO_TABLEAU,
            parameters={"log_config": "", "default_database_version": "4"},
        )
        self._connection = Connection(
            self._process.endpoint, folder / "tables.hyper", CreateMode.CREATE
        )
        for file in files:
            self._connection.execute_command(
                f"CREATE TABLE {file.stem} AS SELECT * FROM external({literal(file)})"
            )

    def run(self, query: str) -> Sequence[Sequence[object]]:
        rows: list[list[object]] = self._connection.execute_list_query(query)
        return rows

    def close(self) -> None:
        self._connection.close()
        self._process.close()


class ClickHouse:
    storage = "MergeTree tables with no sorting key"
    # The first four give standard SQL's answers.
    _SETTINGS = (
        "join_use_nulls = 1, group_by_use_nulls = 1, aggregate_functions_null_for_empty = 1, "
        f"union_default_mode = 'DISTINCT', max_threads = {_CORES}, max_insert_threads = {_CORES}, "
        "schema_inference_make_columns_nullable = 0"
    )

    def __init__(self, files: list[Path], folder: Path) -> None:
        from chdb import session

        self._session = session.Session(str(folder))
        self._session.query(f"SET {self._SETTINGS}")
        for file in files:
            self._load(file)

    def _load(self, file: Path) -> None:
        """Nullable columns are slower there, so only those with a NULL are declared so."""
        source = f"file({literal(file)}, Parquet)"
        described = self.run(f"DESCRIBE {source}").to_pylist()
        nullable = _columns_with_nulls(file)
        columns = ", ".join(
            f'"{row["name"]}" '
            + (f"Nullable({row['type']})" if row["name"] in nullable else row["type"])
            for row in described
        )
        self._session.query(f"CREATE TABLE {file.stem} ({columns}) ENGINE = MergeTree ORDER BY ()")
        self._session.query(
            f"INSERT INTO {file.stem} SELECT * FROM file({literal(file)}, Parquet, "
            f"{literal(columns)})"
        )
        self._session.query(f"OPTIMIZE TABLE {file.stem} FINAL")

    def run(self, query: str) -> pa.Table:
        result = self._session.query(query, "ArrowStream").bytes()
        return pa.ipc.open_stream(result).read_all() if result else pa.table({})

    def close(self) -> None:
        self._session.close()


def _columns_with_nulls(file: Path) -> set[str]:
    footer = pq.read_metadata(file)
    return {
        chunk.path_in_schema
        for group in map(footer.row_group, range(footer.num_row_groups))
        for chunk in map(group.column, range(group.num_columns))
        if chunk.statistics is None or chunk.statistics.null_count > 0
    }


class Polars:
    def __init__(self, files: list[Path], folder: Path) -> None:
        import polars

        in_memory = _fits_memory(files)
        self.storage = "frames in memory" if in_memory else "Parquet files"
        read: Callable[[Path], Any] = polars.read_parquet if in_memory else polars.scan_parquet
        self._context = polars.SQLContext({file.stem: read(file).lazy() for file in files})

    def run(self, query: str) -> pa.Table:
        return self._context.execute(query).collect(engine="streaming").to_arrow()

    def close(self) -> None:
        """It holds nothing but memory."""


class DataFusion:
    def __init__(self, files: list[Path], folder: Path) -> None:
        from datafusion import SessionConfig, SessionContext

        in_memory = _fits_memory(files)
        self.storage = "tables in memory" if in_memory else "Parquet files"
        self._context = SessionContext(SessionConfig().with_target_partitions(_CORES))
        for file in files:
            if in_memory:
                self._context.register_view(file.stem, self._context.read_parquet(file).cache())
            else:
                self._context.register_parquet(file.stem, file)

    def run(self, query: str) -> pa.Table:
        return self._context.sql(query).to_arrow_table()

    def close(self) -> None:
        """It holds nothing but memory."""


@dataclass(frozen=True)
class PeerKind:
    package: str  # on PyPI
    start: Callable[[list[Path], Path], Peer]  # on a Parquet file per table, and an empty folder


PEERS = {
    "hyper": PeerKind("tableauhyperapi", Hyper),
    "clickhouse": PeerKind("chdb", ClickHouse),
    "polars": PeerKind("polars", Polars),
    "datafusion": PeerKind("datafusion", DataFusion),
}
