"""Reads Markdown pages: their fenced blocks, headings and links."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from tests.harness.paths import ROOT

MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_FENCED = re.compile(r"^ *```(?P<info>[^\n]*)\n(?P<text>.*?)^ *```$", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
_CODE_SPAN = re.compile(r"`[^`]*`")
_LINK = re.compile(r"\]\(([^)\s]+)\)")


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    marks: dict[str, str]  # the words after the language, each `name` or `name="value"`
    text: str


def name_of(page: Path) -> str:
    return str(page.relative_to(ROOT))


def blocks(page: Path) -> list[Block]:
    source = page.read_text()
    found = []
    for fenced in _FENCED.finditer(source):
        language, *words = shlex.split(fenced["info"]) or [""]
        marks = {name: value for name, _, value in (word.partition("=") for word in words)}
        line = source.count("\n", 0, fenced.start()) + 1
        found.append(Block(line, language, marks, fenced["text"]))
    return found


def anchors(page: Path) -> set[str]:
    """The names that GitHub gives the headings."""
    headings = _HEADING.findall(_prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def local_links(page: Path) -> list[str]:
    links = _LINK.findall(_CODE_SPAN.sub("", _prose(page)))
    return [link for link in links if "://" not in link]


def _prose(page: Path) -> str:
    return _FENCED.sub("", page.read_text())
