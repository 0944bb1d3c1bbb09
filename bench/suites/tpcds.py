"""Queries of TPC-DS on data from tpcgen-cli."""

import re
import subprocess
import sys
from pathlib import Path

from bench.workload import Request, Workload, make_once, read_queries, standard_set
from tests.harness.sql_text import literal

_NOTE = "This workload is derived from TPC-DS. Its results are not comparable to TPC-DS results."


def prepare(request: Request) -> Workload:
    folder = standard_set(request, "tpcds", "schema.sql")
    make_once(request.data_folder, lambda target: _generate(request.scale, target))
    schema = (folder / "schema.sql").read_text()
    copies = "".join(
        f"COPY {table} FROM {literal(request.data_folder / f'{table}.csv')} "
        "(FORMAT csv, HEADER true);\n"
        for table in re.findall(r"create table (\w+)", schema, re.IGNORECASE)
    )
    return Workload(schema + copies, read_queries(folder), _NOTE)


def _generate(scale: float, folder: Path) -> None:
    generator = Path(sys.executable).with_name("tpcgen-cli")
    options = ["--scale-factor", str(scale), "--output-dir", str(folder), "--quiet"]
    subprocess.run([generator, "tpcds", "csv", *options], check=True)
