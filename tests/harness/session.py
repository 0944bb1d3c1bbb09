"""A warm connection to pxq: statements go to its standard input one at a time.

mpirun forwards standard output and standard error separately, so their relative order says
nothing. Each statement is therefore followed by a marker query. On standard output the marker's
row ends the statement's rows. On standard error the statement leaves one command tag or one error,
and the marker's own tag comes after it.
"""

import os
import re
import selectors
import time
from dataclasses import dataclass
from functools import cached_property
from types import TracebackType

from tests.harness.csv_rows import TextRow, parse_csv
from tests.harness.launch import Job, Launch, PxqCrashError, decode
from tests.harness.sql_text import split_statements

_MARKER_QUERY = "SELECT /*+ NO_PARALLEL */ 'end-of-rows' AS harness_marker"
_MARKER_OUTPUT = b"harness_marker\nend-of-rows\n"
_REPORT = re.compile(
    rb"^(?:(?P<error>ERROR:  (?P<sqlstate>\w{5}): .*?)|(?P<tag>[A-Z][A-Z ]*(?: \d+)*))\n"
    rb"SELECT 1\n\Z",
    re.MULTILINE | re.DOTALL,
)
_READ_BYTES = 1 << 20


class StatementError(Exception):
    """pxq refused a statement. The text is its whole report."""

    def __init__(self, sqlstate: str, report: str) -> None:
        super().__init__(report)
        self.sqlstate = sqlstate


@dataclass(frozen=True)
class Result:
    output: bytearray
    tag: str
    seconds: float  # from sending the statement to holding all of its output
    notices: tuple[str, ...] = ()

    @cached_property
    def _lines(self) -> list[TextRow]:
        return parse_csv(decode(self.output))

    @property
    def columns(self) -> TextRow:
        return self._lines[0] if self._lines else ()

    @property
    def rows(self) -> list[TextRow]:
        return self._lines[1:]


class Session(Job):
    def __init__(self, launch: Launch, *arguments: str) -> None:
        super().__init__(launch, "--format", "csv", "--keep-going", *arguments)
        self._has_failed_statement = False

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            self.close()
        else:
            self.kill()

    def close(self) -> None:
        """Ends the input. Sanitizers report leaks only now, so the way pxq ends is checked."""
        try:
            ended = self.finish()
        finally:
            self.kill()
        expected_statuses = {0, int(self._has_failed_statement)}
        if ended.returncode not in expected_statuses or "Sanitizer" in ended.stderr:
            raise PxqCrashError(f"pxq ended with status {ended.returncode}\n{ended.stderr}")

    def execute(self, script: str) -> Result:
        """Runs statements until one fails, and returns the result of the last."""
        return [self._execute_statement(statement) for statement in split_statements(script)][-1]

    def rows(self, script: str) -> list[TextRow]:
        return self.execute(script).rows

    def value(self, script: str) -> str | None:
        [(value,)] = self.rows(script)
        return value

    def _execute_statement(self, statement: str) -> Result:
        started = time.perf_counter()
        output, report = self._exchange(f"{statement}\n;\n{_MARKER_QUERY};\n".encode())
        seconds = time.perf_counter() - started
        if report["error"]:
            self._has_failed_statement = True
            raise StatementError(decode(report["sqlstate"]), decode(report["error"]))
        del output[-len(_MARKER_OUTPUT) :]
        notices = re.findall(r"^NOTICE:  (.*)$", decode(report.string), re.MULTILINE)
        return Result(output, decode(report["tag"]), seconds, tuple(notices))

    def _exchange(self, request: bytes) -> tuple[bytearray, re.Match[bytes]]:
        stdin, stdout, stderr = self.process.stdin, self.process.stdout, self.process.stderr
        assert stdin and stdout and stderr
        deadline = time.monotonic() + self.launch.timeout_seconds
        output, messages = bytearray(), bytearray()
        os.set_blocking(stdin.fileno(), False)
        with selectors.PollSelector() as selector:
            selector.register(stdin, selectors.EVENT_WRITE)
            selector.register(stdout, selectors.EVENT_READ, output)
            selector.register(stderr, selectors.EVENT_READ, messages)
            while not (output.endswith(_MARKER_OUTPUT) and (report := _REPORT.search(messages))):
                remaining_seconds = deadline - time.monotonic()
                if remaining_seconds <= 0:
                    raise PxqCrashError(
                        f"no answer in {self.launch.timeout_seconds} s\n{decode(messages)}"
                    )
                for key, _ in selector.select(remaining_seconds):
                    if key.fileobj is stdin:
                        request = _write_some(key.fd, request)
                        if not request:
                            selector.unregister(stdin)
                    elif received := os.read(key.fd, _READ_BYTES):
                        key.data.extend(received)
                    else:
                        raise self._died(messages)
        return output, report

    def _died(self, messages: bytearray) -> PxqCrashError:
        ended = self.finish()
        return PxqCrashError(
            f"pxq died with status {ended.returncode}\n{decode(messages)}{ended.stderr}"
        )


def _write_some(descriptor: int, data: bytes) -> bytes:
    """Returns what is left to write. A closed pipe takes it all: the reader reports the death."""
    try:
        return data[os.write(descriptor, data) :]
    except BrokenPipeError:
        return b""
