from collections.abc import Iterator
from pathlib import Path

import pytest
import sqlalchemy
from psycopg.conninfo import conninfo_to_dict

from tests.harness.launch import Launch
from tests.harness.server import Server

SCHEMA = """
CREATE TABLE sales (
    id INTEGER NOT NULL, item VARCHAR(10), price DECIMAL(12, 2), sold DATE, weight DOUBLE PRECISION
);
INSERT INTO sales VALUES
    (1, 'tea', 2.50, DATE '2024-02-29', 0.25),
    (2, 'café', -10000.05, DATE '1999-12-31', 1.5),
    (3, NULL, NULL, NULL, NULL);
CREATE TABLE numbers AS SELECT i FROM generate_series(1, 10000) AS g(i);
CREATE VIEW cheap AS SELECT id, item FROM sales WHERE price < 3
"""


@pytest.fixture
def server(launch: Launch, tmp_path: Path) -> Iterator[Server]:
    """A server with the schema above, that also listens on the loopback address."""
    with Server(launch.on(tmp_path / "database"), tcp=True) as started:
        with started.connect() as connection:
            connection.execute(SCHEMA)
        yield started


@pytest.fixture
def engine(server: Server) -> Iterator[sqlalchemy.Engine]:
    arguments = conninfo_to_dict(server.conninfo)
    created = sqlalchemy.create_engine("postgresql+psycopg://", connect_args=arguments)
    yield created
    created.dispose()
