"""A suite is a module with a function that makes its data and returns its workload."""

from collections.abc import Callable

from bench.suites import operators, tpch
from bench.workload import Request, Workload

SUITES: dict[str, Callable[[Request], Workload]] = {
    "tpch": tpch.prepare,
    "operators": operators.prepare,
}
