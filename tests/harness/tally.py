"""The closing line of every test runner, which tests/run.sh adds up."""

from dataclasses import dataclass


@dataclass
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped"

    def close(self) -> int:
        """Prints the line and returns the exit status. Running nothing is a failure."""
        print(self)
        return int(self.failed > 0 or self.passed + self.skipped == 0)
