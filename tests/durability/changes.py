"""Random DML and DDL give the rows that DuckDB has. A round is one transaction."""

from tests.durability.model import Model, check_files
from tests.durability.trial import Trial
from tests.harness.server import Connection, Server

_ROUNDS_PER_JOB = 25


def run(trial: Trial) -> str:
    model = trial.start_model()
    for first in range(0, trial.rounds, _ROUNDS_PER_JOB):
        with Server(trial.varied_launch(model.workload.random)) as server:
            writer, reader = server.connect(), server.connect()
            model.verify(reader, [])
            for _ in range(min(_ROUNDS_PER_JOB, trial.rounds - first)):
                _run_round(model, writer, reader)
    check_files(trial.launch)
    return f"{trial.rounds} transactions matched"


def _run_round(model: Model, writer: Connection, reader: Connection) -> None:
    transaction = model.workload.next()
    if model.workload.random.random() < 0.1:
        with writer.transaction(force_rollback=True):
            for statement in transaction:
                writer.execute(statement.pxq)
            model.verify(reader, transaction)
    else:
        model.commit(writer, transaction)
    model.verify(reader, transaction)
