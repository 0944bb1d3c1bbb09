"""TPC-H without the help of its generator: rows in random order, and sparse 64-bit keys."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from bench.suites import tpch
from bench.workload import Request, Workload, make_once, read_queries, standard_set
from tests.harness.reference import connect
from tests.harness.sql_text import literal

# Multiplying by an odd number modulo a power of two maps distinct keys to distinct keys.
_SCRAMBLE = "CAST(CAST({0} AS HUGEINT) * 6364136223846793005 % (1::HUGEINT << 63) AS BIGINT) AS {0}"


def prepare(request: Request) -> Workload:
    folder = standard_set(request, "tpch", "schema.sql")
    make_once(request.data_folder, lambda target: _generate(request, target))
    schema = re.sub(r"(KEY\s+)INTEGER", r"\1BIGINT", (folder / "schema.sql").read_text())
    copies = "".join(
        f"COPY {table} FROM {literal(request.data_folder / f'{table}.parquet')};\n"
        for table in tpch.TABLES
    )
    return Workload(schema + copies, read_queries(folder), tpch.NOTE)


def _generate(request: Request, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as temporary:
        plain = tpch.prepare(replace(request, data_folder=Path(temporary) / "plain"))
        with connect(Path(temporary) / "plain.duckdb") as connection:
            connection.execute(plain.load_script)
            for table in tpch.TABLES:
                names = connection.table(table).columns
                keys = [_SCRAMBLE.format(name) for name in names if name.upper().endswith("KEY")]
                connection.execute(
                    f"COPY (SELECT * REPLACE ({', '.join(keys)}) FROM {table} "
                    f"ORDER BY hash(rowid)) TO {literal(target / f'{table}.parquet')}"
                )
