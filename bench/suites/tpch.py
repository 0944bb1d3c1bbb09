"""The 22 TPC-H queries on data from tpchgen-cli."""

import subprocess
import sys
from pathlib import Path

from bench.workload import Request, Workload, make_once, read_queries, standard_set
from tests.harness.sql_text import literal

TABLES = ["region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem"]
NOTE = "This workload is derived from TPC-H. Its results are not comparable to TPC-H results."


def prepare(request: Request) -> Workload:
    folder = standard_set(request, "tpch", "schema.sql")
    make_once(request.data_folder, lambda target: _generate(request.scale, target))
    copies = "".join(
        f"COPY {table} FROM {literal(request.data_folder / f'{table}.tbl')} "
        "(FORMAT csv, DELIMITER '|', HEADER false);\n"
        for table in TABLES
    )
    return Workload((folder / "schema.sql").read_text() + copies, read_queries(folder), NOTE)


def _generate(scale: float, folder: Path) -> None:
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run(
        [generator, "--scale-factor", str(scale), "--output-dir", folder, "--quiet"], check=True
    )
