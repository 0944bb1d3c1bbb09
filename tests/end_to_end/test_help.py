"""--help names every option, and the man page and the shells' completion follow it."""

import os
import re
import string
import subprocess
from functools import partial
from pathlib import Path

import pytest

from tests.harness.launch import Launch
from tests.harness.paths import PXQ, ROOT

_COMPLETION = ROOT / "deploy" / "completion"
_BASH = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_pxq "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}" """
# Only a terminal completes, so one zsh types at another, which inserts every match into its line.
_ZSH = """zmodload zsh/zpty; zpty inner zsh -fi
zpty -w inner "fpath=(${(q)0} \\$fpath); autoload compinit; compinit -uD"
zpty -w inner 'all() { compstate[insert]=all }; comppostfuncs=(all)'
zpty -w inner 'show() { print -r -- $BUFFER >.line; print DO"NE" }; zle -N show; bindkey "%" show'
zpty -wn inner "$*"$'\\t%'; zpty -r inner output '*DONE*'; zpty -d inner
line=(${=$(<.line)}); print -l -- ${${line[$#,-1]%/}:#$@[-1]}"""


def _help() -> str:
    return Launch().run("--help").stdout


def _options() -> set[str]:
    names = re.findall(r"^  (-[^ ,]+)(?:, (-\S+))?", _help(), re.MULTILINE)
    return {name for pair in names for name in pair if name}


def _offered(shell: str, folder: Path, *words: str) -> set[str]:
    """What the shell offers for the last of pxq's arguments."""
    start = {"bash": (_BASH, _COMPLETION / "pxq"), "zsh": (_ZSH, _COMPLETION)}[shell]
    output = subprocess.check_output(
        [shell, "-c", *start, "pxq", *words],
        cwd=folder,
        env={**os.environ, "PATH": f"{PXQ.parent}:{os.environ['PATH']}"},
        text=True,
        timeout=Launch.timeout_seconds,
    )
    return {word.removesuffix("=") for word in output.split()}


def test_version() -> None:
    newest = re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[0]
    ended = Launch().run("--version")
    assert (ended.returncode, ended.stdout) == (0, f"pxq {newest}\n")


def test_help_has_exactly_the_options() -> None:
    source = (ROOT / "coordinator" / "shell" / "options.c").read_text()
    long = {f"--{name}" for name in re.findall(r'\{"([a-z-]+)", \w+_argument', source)}
    letters = [f"-{letter}" for letter in string.ascii_letters]
    short = {name for name in letters if "no option" not in Launch().run(name, "?", "?").stderr}
    assert _options() == long | short


def test_man_page_has_all_of_the_help() -> None:
    _, *lines = _help().replace("Usage:", "").replace("Parameters:", "").splitlines()
    page = (PXQ.parent / "pxq.1").read_text()
    text = re.sub(r"^\..*|\\f[BR]|\\&", "", page, flags=re.MULTILINE)
    assert " ".join(" ".join(lines).split()) in " ".join(
        text.replace("\\-", "-").replace("\\e", "\\").split()
    )
    items = re.findall(r"^\.TP\n\\fB\\&(.*)", page, re.MULTILINE)
    assert set(re.findall(r"-[\w-]+", " ".join(items).replace("\\-", "-"))) == _options()


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_completion(shell: str, tmp_path: Path) -> None:
    offered = partial(_offered, shell, tmp_path)
    (tmp_path / "sales").mkdir()
    (tmp_path / "sales.sql").touch()
    assert offered("-") == _options()
    assert offered("serve", "--so") == {"--socket-dir"}
    assert offered("") == {"serve", "check", "launch"}
    assert offered("launch", "s") == {"srun"}
    assert offered("-d", "sa") == {"sales"}
    assert offered("-f", "sa") == {"sales", "sales.sql"}
    assert offered("-c", "sa") == set()
    assert offered("--set", "memory_l") == {"memory_limit"}
    formats = re.findall(r"takes (.*), not", Launch().run("--format", "?").stderr)[0]
    assert offered("--format", "") == set(re.split(", | or ", formats))
