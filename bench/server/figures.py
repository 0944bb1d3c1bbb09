"""What the parts measure, as a table and as JSON."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from bench.measure import progress
from bench.options import machine, versions
from tests.harness import postgresql
from tests.harness.launch import Launch


@dataclass(frozen=True)
class Figure:
    title: str  # ends with the unit
    pxq: float
    peer: str | None = None
    peer_value: float | None = None
    advantage: float | None = None  # above 1 where pxq is the faster


def duration(title: str, pxq: float, peer: float) -> Figure:
    return Figure(title, pxq, "PostgreSQL", peer, peer / pxq)


def report(launch: Launch, options: Namespace, figures: Sequence[Figure], file_name: str) -> None:
    setup: dict[str, object] = {
        **versions(launch),
        "scale": options.scale,
        "workers": options.workers,
        **launch.settings,
        **machine(),
    }
    if any(figure.peer == "PostgreSQL" for figure in figures):
        setup["postgresql"] = postgresql.version()
    print(_as_table(setup, figures))
    options.folder.mkdir(parents=True, exist_ok=True)
    json_path = options.json or options.folder / file_name
    json_path.write_text(_as_json(setup, figures))
    progress(f"wrote {json_path}")


def _as_json(setup: dict[str, object], figures: Sequence[Figure]) -> str:
    return json.dumps({"setup": setup, "figures": list(map(asdict, figures))}, indent=2) + "\n"


def _as_table(setup: dict[str, object], figures: Sequence[Figure]) -> str:
    lines = [
        ", ".join(f"{name} {value}" for name, value in setup.items()),
        f"\n{'':56}{'pxq':>10}{'peer':>22}{'advantage':>11}",
    ]
    for figure in figures:
        line = f"{figure.title:56}{figure.pxq:10.3f}"
        if figure.peer is not None:
            line += f"{figure.peer:>12}{figure.peer_value:10.3f}"
        if figure.advantage is not None:
            line += f"{figure.advantage:11.2f}"
        lines.append(line)
    return "\n".join(lines)
