"""A suite is a module with a function that makes its data and returns its workload."""

from collections.abc import Callable

from bench.suites import clickbench, operators, tpcds, tpch, tpch_shuffled
from bench.workload import Request, Workload

SUITES: dict[str, Callable[[Request], Workload]] = {
    "tpch": tpch.prepare,
    "tpch-shuffled": tpch_shuffled.prepare,
    "tpcds": tpcds.prepare,
    "clickbench": clickbench.prepare,
    "operators": operators.prepare,
}
