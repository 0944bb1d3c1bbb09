"""Each write, sync and change of a name fails in turn: once, for good, as on a full disk, or by
killing its rank. A round is one sweep, over one kind of transaction, fault and call."""

import contextlib
import itertools
import random

import psycopg

from tests.durability.injector import Call, Fault, Injector
from tests.durability.model import check_files
from tests.durability.trial import Trial
from tests.durability.workload import Transaction
from tests.harness.server import Server

_FAULTS = [Fault.ONCE, Fault.LASTING, Fault.FULL, Fault.KILL]
_MISSES_TO_END = 3  # transactions of one kind differ in their number of calls
_REFUSAL = "an earlier write"
_SQLSTATES = {Fault.ONCE: "58030", Fault.LASTING: "58030", Fault.FULL: "53100"}


def run(trial: Trial) -> str:
    with contextlib.closing(_Sweeper(trial)) as sweeper:
        sweeps = list(itertools.product(sweeper.model.workload.kinds, _FAULTS, Call))
        random.Random(trial.seed).shuffle(sweeps)
        chosen = sweeps[: trial.rounds]
        count = sum(sweeper.sweep(*sweep) for sweep in chosen)
    assert count > 0, "no fault was injected"
    check_files(trial.launch)
    return f"{count} faults in {len(chosen)} of the {len(sweeps)} sweeps"


class _Sweeper:
    def __init__(self, trial: Trial) -> None:
        self.model = trial.start_model()
        self._trial = trial
        self._injector = Injector(trial.launch)
        self._job = contextlib.ExitStack()
        self._restart()

    def close(self) -> None:
        self._job.close()

    def sweep(self, kind: str, fault: Fault, call: Call) -> int:
        """Gives the number of faults that struck."""
        target, misses = 1, 0
        while misses < _MISSES_TO_END:
            transaction = self.model.workload.kinds[kind]()
            try:
                has_struck = self._inject(transaction, fault, call, target)
            except Exception as failure:
                failure.add_note(f"{fault.name} at {call.name} {target} of {kind}")
                raise
            target, misses = (target + 1, 0) if has_struck else (target, misses + 1)
        self._restart()
        self.model.verify(self._connection, transaction)
        return target - 1

    def _inject(self, transaction: Transaction, fault: Fault, call: Call, target: int) -> bool:
        """False if the transaction made too few calls."""
        self._injector.arm(fault, call, target)
        error = self._attempt(transaction)
        self._injector.change(Fault.NONE)
        has_struck = self._injector.count >= target
        assert has_struck or error is None, error
        self._judge(transaction, error, fault if has_struck else Fault.NONE)
        return has_struck

    def _restart(self) -> None:
        self._job.close()
        launch = self._trial.varied_launch(self.model.workload.random)
        self._connection = self._job.enter_context(Server(self._injector.into(launch))).connect()

    def _attempt(self, transaction: Transaction) -> psycopg.Error | None:
        try:
            self.model.commit(self._connection, transaction)
        except psycopg.Error as error:
            return error
        return None

    def _judge(self, transaction: Transaction, error: psycopg.Error | None, fault: Fault) -> None:
        if fault != Fault.KILL:
            # A compaction in the background may have met the fault first.
            assert error is None or error.sqlstate == _SQLSTATES[fault] or _REFUSAL in str(error)
            self.model.verify(self._connection, transaction)
            if self._takes_commits():
                return
        self._restart()
        is_in_doubt = error is not None and (
            fault == Fault.KILL or "whether the change was made" in str(error)
        )
        if is_in_doubt:
            self.model.settle(self._connection, transaction)
        else:
            self.model.verify(self._connection, transaction)

    def _takes_commits(self) -> bool:
        """A job that cannot tell what its log holds must refuse to add to it."""
        error = self._attempt(self.model.workload.kinds["values"]())
        assert error is None or _REFUSAL in str(error), error
        return error is None
