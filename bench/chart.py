"""Draws reports as one SVG chart: how many times as long as pxq each peer takes."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

_WIDTH, _LABEL_WIDTH, _BAR_WIDTH, _ROW_HEIGHT = 760, 110, 440, 20
_OWN_COLOUR, _PEER_COLOUR = "#1f6fd0", "#98a2ad"


class Bar(NamedTuple):
    engine: str
    ratio: float
    remark: str = ""


def _read(path: Path) -> tuple[str, list[Bar]]:
    report = json.loads(path.read_text())
    setup, total = report["setup"], len(report["queries"])
    title = f"{setup['suite']}, scale {setup['scale']:g}"
    if setup["workers"]:
        title += f", pxq as {setup['workers']} workers"
    bars = [
        Bar(name, ratio, "" if count == total else f" ({count} of {total} queries)")
        for name, (ratio, count) in report["peer_ratios"].items()
    ]
    return title, sorted([Bar("pxq", 1), *bars], key=lambda bar: bar.ratio)


def _text(x: float, row: int, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{(row + 1) * _ROW_HEIGHT}" {attributes}>{escape(text)}</text>'


def _elements(groups: list[tuple[str, list[Bar]]]) -> Iterator[str]:
    longest = max(bar.ratio for _, bars in groups for bar in bars)
    yield _text(10, 0, "Time as a multiple of pxq's, in the geometric mean. Shorter is faster.")
    row = 2
    for title, bars in groups:
        yield _text(10, row, title, 'font-weight="bold"')
        for bar in bars:
            row += 1
            length = _BAR_WIDTH * bar.ratio / longest
            colour = _OWN_COLOUR if bar.engine == "pxq" else _PEER_COLOUR
            yield _text(_LABEL_WIDTH - 8, row, bar.engine, 'text-anchor="end"')
            yield (
                f'<rect x="{_LABEL_WIDTH}" y="{row * _ROW_HEIGHT + 8}" width="{length:.0f}" '
                f'height="15" fill="{colour}"/>'
            )
            yield _text(_LABEL_WIDTH + length + 6, row, f"{bar.ratio:.1f}{bar.remark}")
        row += 2


def draw(reports: list[Path]) -> str:
    groups = [_read(path) for path in reports]
    height = _ROW_HEIGHT * (2 + sum(len(bars) + 2 for _, bars in groups))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
            'font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="white"/>',
            *_elements(groups),
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.chart", description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, help="as bench/run.sh writes them")
    print(draw(parser.parse_args().reports), end="")


if __name__ == "__main__":
    main()
