"""Grouping beside DuckDB, on enough rows to fill partitions and for texts to share hash tags."""

import pytest

from tests.harness.answers import Answer, find_difference
from tests.harness.launch import Launch
from tests.harness.reference import connect, reference_answer
from tests.harness.session import Session

_TABLE = """
CREATE TABLE t AS
SELECT i, i * 7919 % 400009 * 1000003 AS k,
       CASE WHEN i % 11 > 0 THEN 'text ' || i * 7919 % 400009 WHEN i % 2 = 0 THEN '' END AS varied,
       CASE WHEN i % 5 > 0 THEN 'c' || i * 31 % 907 END AS coded,
       CASE WHEN i % 3 = 0 THEN 9223372036854775807 - i ELSE -9223372036854775807 + i END AS huge,
       CASE WHEN i % 10 = 0 THEN i % 2001 - 1000 END AS sparse
FROM generate_series(1, 600000) AS g(i)
"""

# Each gives a text, a count and a sum for every group.
_GROUPINGS = [
    "SELECT varied, count(*), sum(huge) FROM t GROUP BY 1",
    "SELECT max(varied), count(*), sum(sparse) FROM t GROUP BY k",
    "SELECT coded, count(*), sum(i) FROM t GROUP BY upper(varied), coded, i % 2",
]


def _digest(grouping: str) -> str:
    return (
        "SELECT n, count(*), count(label), min(label), max(label), sum(length(label) * total),"
        f" count(total), sum(total) FROM ({grouping}) AS g(label, n, total) GROUP BY n"
    )


@pytest.fixture(scope="module")
def answers() -> dict[str, Answer]:
    with connect() as connection:
        connection.execute(_TABLE)
        return {query: reference_answer(connection, query) for query in map(_digest, _GROUPINGS)}


@pytest.mark.parametrize("work_area", ["AUTO", "8MB"])
def test_groups_match(launch: Launch, work_area: str, answers: dict[str, Answer]) -> None:
    # A lone server gets enough rows for its partitions to seal their buffers.
    with Session(launch.with_settings(cpu_count=1, work_area_limit=work_area)) as session:
        session.execute(_TABLE)
        for query, answer in answers.items():
            assert find_difference(answer, session.rows(query)) is None, query
