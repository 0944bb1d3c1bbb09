"""What is timed, and how its outcome is checked."""

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    QUERY = auto()  # gives few rows
    RESULT = auto()  # gives many rows, which its first column tells apart
    CHANGE = auto()  # `check` queries the table that it changed
    EXPORT = auto()  # DuckDB runs `check` on the file that it wrote
    PLANNING = auto()  # an EXPLAIN, whose text is not compared
    FIRST_QUERY = auto()  # a query that is the first of a new process
    START = auto()  # the same, timed from the start of the process


@dataclass(frozen=True)
class Case:
    statement: str
    kind: Kind = Kind.QUERY
    setup: str = ""  # runs before each run, and is not timed
    check: str = ""

    def is_about_start(self) -> bool:
        """These have a target of their own: no slower than DuckDB, however short."""
        return self.kind in (Kind.PLANNING, Kind.FIRST_QUERY, Kind.START)
