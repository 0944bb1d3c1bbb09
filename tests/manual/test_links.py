"""Every link leads somewhere, every page is led to, and code names only pages that exist."""

import re
from pathlib import Path

from tests.harness.paths import ROOT
from tests.manual.pages import MANUAL, anchors, local_links, name_of

_FOLDERS = "bench common coordinator deploy partitioning proto storage tests worker"
_SUFFIXES = {".c", ".h", ".md", ".proto", ".py", ".sbatch", ".sh", ".sql"}
_SOURCES = [
    path
    for folder in _FOLDERS.split()
    for path in sorted((ROOT / folder).rglob("*"))
    if path.suffix in _SUFFIXES
]
_PAGES = sorted({*MANUAL, *ROOT.glob("*.md"), *(path for path in _SOURCES if path.suffix == ".md")})
_NAMED_PAGE = re.compile(r"\bdocs/[\w/-]+\.md")
_NAMED_SOURCE = re.compile(rf"`((?:{_FOLDERS.replace(' ', '|')})/[a-z0-9_./-]*)`")


def _target(page: Path, link: str) -> Path:
    path = link.partition("#")[0]
    return (page.parent / path).resolve() if path else page


def _leads_somewhere(page: Path, link: str) -> bool:
    target, anchor = _target(page, link), link.partition("#")[2]
    return target.exists() and (not anchor or anchor in anchors(target))


def test_links_lead_to_files_and_headings() -> None:
    broken = [
        f"{name_of(page)}: {link}"
        for page in _PAGES
        for link in local_links(page)
        if not _leads_somewhere(page, link)
    ]
    assert broken == []


def test_the_readme_lists_every_page() -> None:
    readme, *pages = MANUAL
    listed = {_target(readme, link) for link in local_links(readme)}
    assert [name_of(page) for page in pages if page not in listed] == []


def test_named_files_exist() -> None:
    named = [(path, _NAMED_PAGE) for path in _SOURCES] + [(page, _NAMED_SOURCE) for page in MANUAL]
    missing = [
        f"{name_of(path)}: {name}"
        for path, pattern in named
        for name in pattern.findall(path.read_text())
        if not (ROOT / name).exists()
    ]
    assert missing == []
