"""What every kind of trial is given."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tests.durability.model import Model
from tests.durability.workload import TABLES, Workload
from tests.harness.launch import Launch
from tests.harness.server import Server


@dataclass(frozen=True)
class Trial:
    launch: Launch  # on a new database
    rounds: int
    seed: int = 1
    tables: Sequence[str] = tuple(TABLES)

    def start_model(self) -> Model:
        """Also makes the tables in pxq."""
        model = Model(Workload(self.seed, self.tables))
        with Server(replace(self.launch, workers=0)) as server:
            model.commit(server.connect(), model.workload.setup())
        return model

    def varied_launch(self, chance: random.Random) -> Launch:
        """The same database with other degrees and extent sizes."""
        settings = {"extent_rows": chance.choice([211, 4096])}
        if degree := chance.choice([0, 1, 3]):
            settings["default_dop"] = degree
        return self.launch.with_settings(**settings)
