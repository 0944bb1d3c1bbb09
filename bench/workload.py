"""What a suite gives the benchmark, and what suites share."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Request:
    scale: float
    data_folder: Path  # the suite makes it unless it exists
    query_sets: Path  # holds a folder for each standard query set


@dataclass(frozen=True)
class Workload:
    """Both engines get the same text."""

    load_script: str
    queries: dict[str, str]
    note: str = ""


def make_once(folder: Path, fill: Callable[[Path], None]) -> None:
    """The folder appears only when it is whole, so an interrupted run leaves no partial data."""
    if folder.exists():
        return
    partial = folder.with_name(f"{folder.name}.partial")
    if partial.exists():
        shutil.rmtree(partial)
    partial.mkdir(parents=True)
    fill(partial)
    partial.rename(folder)


def standard_set(request: Request, name: str, schema_file: str) -> Path:
    """The folder of a query set that is kept outside this repository."""
    folder = request.query_sets / name
    if not (folder / schema_file).is_file():
        raise SystemExit(
            f"{folder} has no {schema_file}. Their licence keeps the queries out of this "
            "repository: docs/benchmarks.md says where to get them, and --query-sets names their "
            "folder."
        )
    return folder


def read_queries(folder: Path) -> dict[str, str]:
    return {path.stem: path.read_text() for path in sorted(folder.glob("q*.sql"))}
