"""The breadth suite's queries with a fixed seed, which is how the peers can run them."""

from bench.breadth import constants, data, function_queries, operator_queries
from bench.workload import Request, Workload

_ROWS_PER_SCALE = 10_000_000
_SEED = 1


def prepare(request: Request) -> Workload:
    rows = max(round(request.scale * _ROWS_PER_SCALE), data.LEAST_ROWS)
    script = data.prepare(request.data_folder / "parquet", rows, _SEED)
    values = constants.draw(_SEED, rows)
    queries = operator_queries.QUERIES | function_queries.QUERIES
    return Workload(script, {name: constants.fill(text, values) for name, text in queries.items()})
