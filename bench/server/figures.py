"""What the parts measure, as a table and as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Figure:
    title: str  # ends with the unit
    pxq: float
    peer: str | None = None
    peer_value: float | None = None
    advantage: float | None = None  # above 1 where pxq is the faster


def duration(title: str, pxq: float, postgresql: float) -> Figure:
    return Figure(title, pxq, "PostgreSQL", postgresql, postgresql / pxq)


def as_json(setup: dict[str, object], figures: Sequence[Figure]) -> str:
    return json.dumps({"setup": setup, "figures": list(map(asdict, figures))}, indent=2) + "\n"


def as_table(setup: dict[str, object], figures: Sequence[Figure]) -> str:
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
