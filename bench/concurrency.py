"""Shares a list of queries among clients, in the same way for every engine."""

import queue
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


def run_concurrently(
    clients: Sequence[Callable[[str], Result]], queries: Sequence[str]
) -> tuple[float, list[Result]]:
    """A client takes the next query as soon as it is free. Returns the seconds and the results."""
    free = queue.SimpleQueue[Callable[[str], Result]]()
    for client in clients:
        free.put(client)

    def run(query: str) -> Result:
        client = free.get()
        try:
            return client(query)
        finally:
            free.put(client)

    with ThreadPoolExecutor(len(clients)) as threads:
        started = time.perf_counter()
        results = list(threads.map(run, queries))
        return time.perf_counter() - started, results
