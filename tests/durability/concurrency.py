"""Concurrent writers: transfers keep their total, writers of different rows never conflict, and of
two that change one row the second always fails. A round is one transaction of each client."""

import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from psycopg.errors import SerializationFailure

from tests.durability.model import check_files
from tests.durability.trial import Trial
from tests.durability.workload import KEY_LIMIT, TABLES
from tests.harness.server import Connection, Server

_CLIENT_COUNT = 4
_ROW_COUNT = 6000
_BALANCE = 1000
_BUSY_ROWS = 12


def run(trial: Trial) -> str:
    conflicts = 0
    for table in trial.tables:
        with Server(trial.launch.with_settings(extent_rows=512)) as server:
            clients = [server.connect() for _ in range(_CLIENT_COUNT)]
            race = _Race(trial, table, clients)
            conflicts += race.transfer()
            race.write_apart()
            race.lose_updates()
    check_files(trial.launch)
    return f"totals were kept; {conflicts} transfers met a conflict"


class _Race:
    def __init__(self, trial: Trial, table: str, clients: list[Connection]) -> None:
        self._trial, self._table, self._clients = trial, table, clients
        for statement in TABLES[table]:
            clients[0].execute(statement)
        clients[0].execute(
            f"INSERT INTO {table} SELECT i, i % {KEY_LIMIT}, {_BALANCE}, 's' "
            f"FROM generate_series(0, {_ROW_COUNT - 1}) AS g(i)"
        )

    def transfer(self) -> int:
        """Gives the number of conflicts."""

        def attempt(_: int, client: Connection, chance: random.Random) -> int:
            source, target = chance.sample(range(_BUSY_ROWS), 2)
            # One row each, or enough to patch whole extents.
            key = chance.choice(["id", "id", f"id % {_BUSY_ROWS}"])
            try:
                with client.transaction():
                    client.execute(f"UPDATE {self._table} SET v = v - 7 WHERE {key} = {source}")
                    client.execute(f"UPDATE {self._table} SET v = v + 7 WHERE {key} = {target}")
            except SerializationFailure:
                return 1
            assert self._totals(client) == (_ROW_COUNT, _ROW_COUNT * _BALANCE)
            return 0

        conflicts = self._in_parallel(attempt)
        assert conflicts < self._trial.rounds * _CLIENT_COUNT
        return conflicts

    def write_apart(self) -> None:
        def attempt(number: int, client: Connection, chance: random.Random) -> int:
            row = chance.randrange(_ROW_COUNT // _CLIENT_COUNT) * _CLIENT_COUNT + number
            own = chance.choice([f"id = {row}", f"id % {_CLIENT_COUNT} = {number}"])
            move = chance.choice(["", f", k = (k + 300) % {KEY_LIMIT}"])
            return client.execute(f"UPDATE {self._table} SET v = v + 1{move} WHERE {own}").rowcount

        count, before = self._totals(self._clients[0])
        added = self._in_parallel(attempt)
        assert self._totals(self._clients[0]) == (count, before + added)

    def lose_updates(self) -> None:
        chance = random.Random(self._trial.seed)
        first, second = self._clients[:2]
        for row in range(self._trial.rounds):
            count, before = self._totals(first)
            update = f"UPDATE {self._table} SET v = v + 1"
            updates = [f"{update} WHERE id = {row}", f"{update} WHERE id % 2 = {row % 2}", update]
            try:
                with second.transaction():
                    self._totals(second)
                    added = first.execute(chance.choice(updates)).rowcount
                    delete = f"DELETE FROM {self._table} WHERE id = {row}"
                    second.execute(chance.choice([*updates, delete]))
            except SerializationFailure:
                assert self._totals(second) == (count, before + added)
            else:
                raise AssertionError(f"an update of row {row} of {self._table} was lost")

    def _totals(self, client: Connection) -> tuple[int, int]:
        [(count, total)] = client.execute(f"SELECT count(*), sum(v) FROM {self._table}")
        return count, total

    def _in_parallel(self, attempt: Callable[[int, Connection, random.Random], int]) -> int:
        """Adds up what the attempts give."""

        def work(number: int) -> int:
            chance = random.Random(self._trial.seed * _CLIENT_COUNT + number)
            client = self._clients[number]
            return sum(attempt(number, client, chance) for _ in range(self._trial.rounds))

        with ThreadPoolExecutor(_CLIENT_COUNT) as pool:
            return sum(pool.map(work, range(_CLIENT_COUNT)))
