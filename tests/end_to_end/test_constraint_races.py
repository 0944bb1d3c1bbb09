"""Two transactions that are each sound, and together would break a constraint."""

from collections.abc import Iterator

import psycopg
import pytest

from tests.harness.launch import Launch
from tests.harness.server import Server

_TABLES = """
    DROP TABLE IF EXISTS parent, child, loner, staged;
    CREATE TABLE parent (junk INT, id INT PRIMARY KEY) PARTITION BY RANGE (id)
        (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN (20));
    CREATE TABLE child (id INT REFERENCES parent ON DELETE CASCADE);
    CREATE TABLE loner (id INT); CREATE TABLE staged (junk INT, id INT);
    INSERT INTO parent VALUES (0, 1), (0, 2), (0, 11);
    INSERT INTO child VALUES (11); INSERT INTO loner VALUES (1)
"""
_ADOPT = "INSERT INTO child VALUES (1)"
_DELETE = "DELETE FROM parent WHERE id = 1"


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with Server(Launch().on(tmp_path_factory.mktemp("races") / "database")) as started:
        yield started


def race(server: Server, first: str, second: str) -> str | None:
    """Commits both in that order, and gives the SQLSTATE of the second commit."""
    with server.connect() as winner, server.connect() as loser:
        winner.execute(_TABLES)
        winner.execute(f"BEGIN; {first}")
        loser.execute(f"BEGIN; {second}")
        winner.execute("COMMIT")
        try:
            loser.execute("COMMIT")
        except psycopg.Error as error:
            return error.sqlstate
        return None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (_ADOPT, _DELETE),
        (_ADOPT, "UPDATE parent SET id = 3 WHERE id = 1"),
        (_ADOPT, f"ALTER TABLE parent DROP COLUMN junk; {_DELETE}"),
        (_ADOPT, "TRUNCATE parent CASCADE"),
        (_ADOPT, "DROP TABLE parent CASCADE"),
        (_ADOPT, "ALTER TABLE parent TRUNCATE PARTITION low"),
        (_ADOPT, "ALTER TABLE parent EXCHANGE PARTITION low WITH TABLE staged"),
        (_ADOPT, "ALTER TABLE child ADD CHECK (id > 1)"),
        ("UPDATE child SET id = 1", _DELETE),
        ("ALTER TABLE loner ADD FOREIGN KEY (id) REFERENCES parent", _DELETE),
        (
            "CREATE TABLE late (id INT REFERENCES parent); DROP TABLE late",
            "DROP TABLE parent, child",
        ),
        ("INSERT INTO parent VALUES (1, 5)", "INSERT INTO parent VALUES (2, 5)"),
    ],
)
def test_the_later_commit_fails(server: Server, one: str, other: str) -> None:
    assert race(server, one, other) in {"23503", "23505", "40001"}
    assert race(server, other, one) in {"23503", "23505", "40001"}


@pytest.mark.parametrize(
    "other", ["DELETE FROM parent WHERE id = 2", "UPDATE parent SET junk = 1", _ADOPT]
)
def test_changes_that_agree_both_commit(server: Server, other: str) -> None:
    assert race(server, _ADOPT, other) is None
    assert race(server, other, _ADOPT) is None
