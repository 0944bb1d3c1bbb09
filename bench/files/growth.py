"""Whether the memory of a load or an export grows with the file. The rows are generated, so that no
table is cached on the way."""

import contextlib
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench.engines import Engine, Pxq, start_duckdb
from bench.files.bench import Bench, megabytes, require_right
from bench.files.writing import check_file, contents_of
from bench.server.figures import Figure
from tests.harness.sql_text import literal

_ROWS_PER_SCALE = 6_000_000
_COLUMNS = "id BIGINT, amount DECIMAL(15, 2), day DATE, note VARCHAR"
_ROWS = """(SELECT CAST(i AS BIGINT) AS id,
    CAST(i * 7919 % 1000003 * 0.01 AS DECIMAL(15, 2)) AS amount,
    DATE '2020-01-01' + CAST(i % 2000 AS INTEGER) AS day, 'note number ' || i * 104729 AS note
    FROM generate_series(1, {count}) AS g(i))"""


def peak_memory(bench: Bench) -> Iterator[Figure]:
    most_rows = int(_ROWS_PER_SCALE * bench.options.scale)
    for extension, options in [("csv", "(HEADER true)"), ("parquet", "(FORMAT parquet)")]:
        for count in (most_rows // 4, most_rows):
            with bench.scratch() as folder:
                yield from _export_and_load(bench, folder / f"rows.{extension}", options, count)


def _export_and_load(bench: Bench, path: Path, options: str, count: int) -> Iterator[Figure]:
    start_pxq = partial(Pxq, bench.launch)
    database = path.with_name("database")
    rows = _ROWS.format(count=count)
    title = f"{count} rows of {path.suffix[1:]}, peak memory"

    export = f"COPY {rows} TO {literal(path)} {options}"
    duckdb_bytes = _peak_bytes(start_duckdb, database, export)
    path.unlink()
    yield megabytes(f"export {title}", _peak_bytes(start_pxq, database, export), duckdb_bytes)
    check_file(path, contents_of(rows))

    load = f"CREATE TABLE t ({_COLUMNS}); COPY t FROM {literal(path)} {options};"
    duckdb_bytes = _peak_bytes(start_duckdb, database, load)
    yield megabytes(f"load {title}", _peak_bytes(start_pxq, database, load), duckdb_bytes)
    with contextlib.closing(start_pxq(database)) as pxq:
        found = pxq.rows("SELECT count(*), sum(id) FROM t")
    is_right = [list(row) for row in found] == [[str(count), str(count * (count + 1) // 2)]]
    require_right(None if is_right else str(found), f"the load of {path.name}")


def _peak_bytes(start: Callable[[Path], Engine], database: Path, script: str) -> int:
    """Of new processes, on a new database."""
    shutil.rmtree(database, ignore_errors=True)
    with contextlib.closing(start(database)) as engine:
        engine.load(script)
        return engine.peak_memory_bytes()
