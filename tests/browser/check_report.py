"""The HTML report as headless Chromium draws it, offline. Screenshots go to build/screenshots.

The name keeps this file out of a plain run of pytest, since it needs the browser.
"""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.end_to_end.support import series_table
from tests.harness.launch import Launch
from tests.harness.paths import ROOT

_SCREENSHOTS = ROOT / "build" / "screenshots"
_CHROMIUM = [
    "chromium",
    "--headless",
    "--no-sandbox",  # which cannot start as root
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--enable-logging=stderr",
    "--window-size=1280,2000",
]
_ROWS = 200_000


@dataclass
class Element:
    tag: str
    attributes: dict[str, str | None]
    children: list["Element | str"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)

    def descendants(self) -> Iterator["Element"]:
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.descendants()

    def named(self, name: str) -> list["Element"]:
        """Those below it that have this tag, id or class."""
        return [
            element
            for element in self.descendants()
            if name in (element.tag, element.attributes.get("id"))
            or name in (element.attributes.get("class") or "").split()
        ]


class _TreeBuilder(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.path = [Element("document", {})]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = Element(tag, dict(attrs))
        self.path[-1].children.append(element)
        if tag not in ("meta", "img"):
            self.path.append(element)

    def handle_endtag(self, tag: str) -> None:
        assert self.path.pop().tag == tag

    def handle_data(self, data: str) -> None:
        self.path[-1].children.append(data)


def _draw(page: Path) -> Element:
    """A script's error, or a fetch that the page's policy stops, would be on the console."""
    _SCREENSHOTS.mkdir(parents=True, exist_ok=True)
    outputs = ["--dump-dom", f"--screenshot={_SCREENSHOTS / page.stem}.png"]
    command = [*_CHROMIUM, f"--user-data-dir={page.parent / 'profile'}", *outputs, page.as_uri()]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert ":CONSOLE" not in ended.stderr
    builder = _TreeBuilder()
    builder.feed(ended.stdout)
    return builder.path[0]


def _choose_last_statement(page: Path) -> None:
    with page.open("a") as file:
        file.write('<script>document.querySelector("#statements > :last-child").click()</script>')


@pytest.mark.parametrize(("workers", "dop"), [(0, 1), (4, 32)], ids=["2_servers", "64_servers"])
def test_every_server_and_queue_is_drawn(tmp_path: Path, workers: int, dop: int) -> None:
    servers = 2 * dop
    join = "SELECT /*+ FULL(absent) */ sum(a.i * b.i) FROM t a JOIN t b ON a.i = b.i + 1"
    settings = {"default_dop": dop if workers else servers, "extent_rows": 2000}
    launch = Launch(workers, {**settings, "join_distribution": "hash" if workers else "auto"})
    page = tmp_path / f"{servers}_servers.html"
    assert launch.run("--report", page, "-c", series_table("t", _ROWS), "-c", join).returncode == 0
    _choose_last_statement(page)
    document = _draw(page)

    assert [sql.text for sql in document.named("sql")] == [join]
    lanes = document.named("lane")
    assert len(lanes) == servers + 1
    assert all(lane.named("path") for lane in lanes)
    assert len(document.named("node")) == max(workers, 1) + 1
    [plan], [queues] = document.named("plan"), document.named("queues")
    [join_row] = [row for row in plan.named("tr") if "HASH JOIN" in row.text]
    assert join_row.named("td")[3].text == f"{_ROWS - 1:,}"
    queue_count = 3 if workers else 1
    assert len(plan.named("dfo")) == queue_count + 1
    assert [len(end.named("i")) for end in queues.named("columns")] == (
        [dop, 1, dop, dop, dop, dop] if workers else [servers, 1]
    )
    assert document.named("advice")[0].text.startswith("Unused hint: FULL(absent)")
    ids = {f"#{element.attributes.get('id')}" for element in document.descendants()}
    assert {link.attributes["href"] for link in document.named("a")} <= ids
    assert not any(word in document.named("main")[0].text for word in ("undefined", "NaN"))


def test_texts_stay_text(tmp_path: Path) -> None:
    table = "</SCRIPT><IMG SRC=X ONERROR=CONSOLE.LOG(1)>"
    value = '<!--<script>\\"&lt;\u2028{{page.js}}<img src=x>\U0001f600'
    query = (
        f'SELECT /*+ PARALLEL(2) FULL("<img src=x>") */ CAST(v AS INT) FROM "{table}"\n'
        f"WHERE v = '{value}'"
    )
    creation = f"CREATE TABLE \"{table}\" AS SELECT '{value}' AS v UNION ALL SELECT '1'"
    page = tmp_path / "hostile.html"
    assert Launch().run("--report", page, "-c", creation, "-c", query).returncode == 1
    _choose_last_statement(page)
    document = _draw(page)

    assert [sql.text for sql in document.named("sql")] == [query]
    assert table in document.named("plan")[0].text
    assert value in document.named("plan")[0].text
    assert "<img src=x>" in document.named("advice")[0].text
    assert "<!--<script>" in document.named("failure")[-1].text
    assert (len(document.named("img")), len(document.named("script"))) == (0, 3)


def test_a_page_without_statements_says_so(tmp_path: Path) -> None:
    page = tmp_path / "empty.html"
    ended = Launch().run("-c", "SELECT dbms_sql_monitor.report_sql_monitor(type => 'HTML')")
    page.write_text(ended.stdout)
    assert "no monitored statement" in _draw(page).named("main")[0].text
