"""One connection, which runs scenarios until it is told to stop, and disturbs some of them."""

import contextlib
import os
import random
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator

import psycopg
from psycopg.pq import TransactionStatus

from tests.harness.server import Connection
from tests.soak.scenarios import WEIGHTS, Turn

_DISTURBED_SHARE = 0.1  # for cancels, and again for drops
_POLL_SECONDS = 0.05


class Client(threading.Thread):
    def __init__(self, name: str, conninfo: str, seed: int, stop: threading.Event) -> None:
        super().__init__(name=name, daemon=True)
        self.outcomes = Counter[str]()
        self.problem: str | None = None
        self.activity = "connecting"
        self.activity_started = time.monotonic()
        self._conninfo = conninfo
        self._chance = random.Random(f"{seed} {name}")
        self._should_stop = stop
        self._last_seconds: dict[Callable[[Turn], None], float] = {}

    def run(self) -> None:
        try:
            while not self._should_stop.is_set():
                with contextlib.closing(self._connect()) as connection:
                    while not self._should_stop.is_set() and self._take_turn(connection):
                        pass
        except Exception as error:
            self.problem = f"{self.name}, in {self.activity}: {error!r}"
            self._should_stop.set()

    def _begin(self, activity: str) -> None:
        self.activity = activity
        self.activity_started = time.monotonic()

    def _connect(self) -> Connection:
        """Waits for the server to end a dropped session, which may be using this one's tables."""
        self._begin("connecting")
        connection = psycopg.connect(self._conninfo, autocommit=True, application_name=self.name)
        self._begin("waiting for its dropped session to end")
        count = "SELECT count(*) FROM v$session WHERE program = %s"
        while connection.execute(count, [self.name]).fetchone() != (1,):
            time.sleep(_POLL_SECONDS)
        return connection

    def _take_turn(self, connection: Connection) -> bool:
        """False if the connection has been dropped."""
        (scenario,) = self._chance.choices(list(WEIGHTS), list(WEIGHTS.values()))
        # A generator of its own, so that being cut off does not change the later turns.
        turn = Turn(connection, random.Random(self._chance.random()), self.name)
        delay = self._chance.random() * self._last_seconds.get(scenario, _POLL_SECONDS)
        fate = self._chance.random()
        self._begin(scenario.__name__)
        if fate < _DISTURBED_SHARE:
            self._run_and_drop(scenario, turn, delay)
            return False
        if fate < 2 * _DISTURBED_SHARE:
            self._run_and_cancel(scenario, turn, delay)
        else:
            scenario(turn)
            self._last_seconds[scenario] = time.monotonic() - self.activity_started
            self.outcomes["right"] += 1
        return True

    def _run_and_cancel(self, scenario: Callable[[Turn], None], turn: Turn, delay: float) -> None:
        try:
            with _after(delay, turn.connection.cancel_safe):
                scenario(turn)
            self.outcomes["right"] += 1
        except psycopg.errors.QueryCanceled:
            self.outcomes["cancelled"] += 1
            if turn.connection.info.transaction_status != TransactionStatus.IDLE:
                turn.run("ROLLBACK")

    def _run_and_drop(self, scenario: Callable[[Turn], None], turn: Turn, delay: float) -> None:
        with socket.socket(fileno=os.dup(turn.connection.fileno())) as line:
            try:
                with _after(delay, lambda: line.shutdown(socket.SHUT_RDWR)):
                    scenario(turn)
                self.outcomes["right"] += 1
            except psycopg.Error as error:
                if error.sqlstate is not None:  # from the server, so not the drop's doing
                    raise
                self.outcomes["dropped"] += 1


@contextlib.contextmanager
def _after(delay: float, action: Callable[[], None]) -> Iterator[None]:
    """The action comes during the block, or is over by its end, or never comes."""
    timer = threading.Timer(delay, action)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
