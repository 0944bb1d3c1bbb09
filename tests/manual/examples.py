"""Turns a page's examples into one bash script, and runs it. docs/testing.md lists the marks."""

import itertools
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.harness.launch import ALLOW_ROOT, Launch
from tests.harness.paths import PXQ
from tests.harness.processes import kill_session
from tests.manual.pages import Block

SHELL_LANGUAGES = ("sh", "bash")
MARKS = {"skip", "fails", "prompt", "server"}
_DEFAULT_PROMPT = "pxq -d db"
_MARKER = "==== example on line "
_PREAMBLE = """set -euo pipefail
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
await_server() {
    until compgen -G '*/connection.conf' >/dev/null; do kill -0 $!; sleep 0.02; done
}"""


@dataclass(frozen=True)
class Run:
    status: int
    transcript: str  # both streams

    @property
    def outputs(self) -> dict[int, str]:
        """What each example that was reached printed, by the line that it starts on."""
        _, *parts = re.split(rf"{_MARKER}(\d+)\n", self.transcript)
        return dict(zip(map(int, parts[::2]), parts[1::2], strict=True))


def is_run(block: Block) -> bool:
    return block.language in ("sql", *SHELL_LANGUAGES) and "skip" not in block.marks


def script_of(blocks: list[Block]) -> str:
    lines = [_PREAMBLE]
    prompt = _DEFAULT_PROMPT
    examples = filter(is_run, blocks)
    for is_sql, group in itertools.groupby(examples, key=lambda block: block.language == "sql"):
        if is_sql:
            lines += [_typed_at(prompt, session) for session in _sessions(group)]
            continue
        for block in group:
            if "prompt" in block.marks:
                prompt = block.text.strip()
            else:
                lines += [f"echo '{_MARKER}{block.line}'", _commands(block)]
    return "\n".join(lines) + "\n"


def run_script(script: Path, folder: Path) -> Run:
    """The folder is also the home directory, and the pxq under test is first on the path."""
    path = f"{PXQ.parent}:{os.environ['PATH']}"
    environment = {**os.environ, **ALLOW_ROOT, "PATH": path, "HOME": str(folder)}
    transcript = folder / ".transcript"
    with transcript.open("a") as output:
        shell = subprocess.Popen(
            ["bash", script],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        shell.wait(Launch.timeout_seconds)
    except subprocess.TimeoutExpired:
        shell.kill()
    finally:
        kill_session(shell.pid)
    return Run(shell.wait(), transcript.read_text())


def shows(output: str, shown: str) -> bool:
    """Whether the output has the shown lines, in which `...` stands for any text."""
    parts = _trimmed(shown).split("...")
    pattern = ".*?".join(map(re.escape, parts))
    return re.search(f"^{pattern}$", _trimmed(output), re.MULTILINE | re.DOTALL) is not None


def _trimmed(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.splitlines())


def _sessions(blocks: Iterator[Block]) -> Iterator[list[Block]]:
    """Neighbours share a session, which a failure ends."""
    session = []
    for block in blocks:
        session.append(block)
        if "fails" in block.marks:
            yield session
            session = []
    if session:
        yield session


def _typed_at(prompt: str, session: list[Block]) -> str:
    statements = "".join(f"PROMPT {_MARKER}{block.line}\n{block.text}" for block in session)
    command = f"{{ {prompt}\n}} <<'END_OF_SQL'\n{statements}END_OF_SQL\n"
    return _failing(command) if "fails" in session[-1].marks else command


def _commands(block: Block) -> str:
    if "server" in block.marks:
        return f"{{ exec {block.text}}} &\nawait_server"
    return _failing(block.text) if "fails" in block.marks else block.text


def _failing(commands: str) -> str:
    return f"if {commands}then echo 'It did not fail.'; exit 1; fi"
