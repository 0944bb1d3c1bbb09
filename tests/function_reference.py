"""Writes docs/reference/functions.md from V$FUNCTION."""

import itertools
from pathlib import Path

from tests.harness.launch import Launch
from tests.harness.session import Session

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "functions.md"
_INTRODUCTION = """# Functions

`python3 -m tests.function_reference` writes this page from `V$FUNCTION`. Arguments in brackets are
optional, and `DECIMAL` stands for any exact number. [Types and functions](types.md) has the
general rules, and the functions that give rows."""
_QUERY = "SELECT family, description, name, parameters FROM v$function ORDER BY family, func_id"


def _cell(text: str) -> str:
    return text.replace("|", "\\|")


def render(session: Session) -> str:
    """Neighbours with one description share a row."""
    lines = [_INTRODUCTION]
    entries = [[value or "" for value in row] for row in session.rows(_QUERY)]
    for family, members in itertools.groupby(entries, key=lambda entry: entry[0]):
        lines += ["", f"## {family}", "", "| Call | Result |", "|---|---|"]
        for description, alike in itertools.groupby(members, key=lambda entry: entry[1]):
            calls = []
            last_parameters = None
            for _, _, name, parameters in alike:
                is_repeat = parameters == last_parameters
                calls.append(f"`{name}`" if is_repeat else f"`{name}{parameters}`")
                last_parameters = parameters
            lines.append(f"| {_cell(', '.join(dict.fromkeys(calls)))} | {_cell(description)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    with Session(Launch()) as opened:
        PAGE.write_text(render(opened))
