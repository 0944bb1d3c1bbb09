"""Runs the SQL and shell examples of every page, each page in a folder of its own."""

import itertools
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.harness.paths import ROOT
from tests.manual.examples import MARKS, SHELL_LANGUAGES, is_run, run_script, script_of, shows
from tests.manual.pages import MANUAL, blocks, name_of

_SAMPLES = Path(__file__).with_name("samples.sh")
_SOURCE_PATH = re.compile(r"(?<![\w/.-])(?:bench|deploy|tests)/[\w./-]+")
_ADVICE = f"Give it what it needs in {name_of(_SAMPLES)}, or mark it as docs/testing.md says."


@pytest.fixture(scope="module")
def samples(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("samples")
    run = run_script(_SAMPLES, folder)
    assert run.status == 0, run.transcript
    return folder


def _problems(page: Path, folder: Path) -> list[str]:
    script = folder / ".examples.sh"
    script.write_text(script_of(blocks(page)))
    run = run_script(script, folder)
    outputs = run.outputs
    if run.status != 0:
        line = max(outputs, default=0)
        return [f"{page}:{line} failed. {_ADVICE}\n{outputs.get(line, run.transcript)}"]
    unreached = [
        f"{page}:{block.line} was not reached:\n{run.transcript}"
        for block in filter(is_run, blocks(page))
        if block.line not in outputs and "prompt" not in block.marks
    ]
    return unreached or [
        f"{page}:{shown.line} shows other output than this:\n{outputs[example.line]}"
        for example, shown in itertools.pairwise(blocks(page))
        if shown.language == "output" and not shows(outputs[example.line], shown.text)
    ]


@pytest.mark.parametrize(
    "page", [page for page in MANUAL if any(map(is_run, blocks(page)))], ids=name_of
)
def test_examples_run_and_print_what_is_shown(page: Path, samples: Path, tmp_path: Path) -> None:
    folder = shutil.copytree(samples, tmp_path / "home")
    if problems := _problems(page, folder):
        pytest.fail("\n".join(problems), pytrace=False)
    shutil.rmtree(folder)


def test_every_block_says_what_it_is() -> None:
    for page in MANUAL:
        for block in blocks(page):
            place = f"{page}:{block.line}"
            assert block.language, f"{place} needs a language, such as text"
            assert set(block.marks) <= MARKS, f"{place} has an unknown mark"
            assert block.marks.get("skip") != "", f"{place} must say why it is skipped"


def test_skipped_commands_parse_and_name_real_files() -> None:
    for page in MANUAL:
        for block in blocks(page):
            if block.language in SHELL_LANGUAGES and not is_run(block):
                place = f"{page}:{block.line}"
                parsed = subprocess.run(["bash", "-n"], input=block.text, text=True)
                assert parsed.returncode == 0, place
                for path in _SOURCE_PATH.findall(block.text):
                    assert (ROOT / path).exists(), place


@pytest.mark.parametrize(
    ("source", "is_sound"),
    [
        ("```sql\nSELECT 6 * 7 AS n;\n```\n```output\n...42\n```", True),
        ("```sql\nSELECT 6 * 7 AS n;\n```\n```output\n...43\n```", False),
        ("```sql\nSELECT nothing;\n```", False),
        ("```sql fails\nSELECT 1;\n```", False),
        ("```sql\nSELECT nothing;\n```\n```sql fails\nSELECT nothing;\n```", False),
        ("```sh\nfalse | cat\ntrue\n```", False),
    ],
)
def test_a_wrong_example_is_noticed(source: str, is_sound: bool, tmp_path: Path) -> None:
    page = tmp_path / "page.md"
    page.write_text(source + "\n")
    assert (_problems(page, tmp_path) == []) == is_sound
