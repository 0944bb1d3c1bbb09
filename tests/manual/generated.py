"""The lists of functions, parameters and views, made from what pxq's registries say.

A page's text above _DIVIDER is written by hand. `python3 -m tests.manual` rewrites the rest.
"""

import itertools
from collections.abc import Callable, Iterable

from tests.harness.paths import ROOT
from tests.harness.session import Session

_DIVIDER = "<!-- `python3 -m tests.manual` writes the rest of this page from the registry. -->\n"
_PARAMETER_GROUPS = (
    "Parallel execution",
    "Memory, storage and nodes",
    "Sessions and clients",
    "For tests",
)
_RESOURCE_WORDS = ("cache", "compaction", "cpu_", "directory", "dump", "_limit", "node_")
_SCOPES = {
    ("TRUE", "IMMEDIATE"): "both",
    ("TRUE", "FALSE"): "session",
    ("FALSE", "IMMEDIATE"): "system",
    ("FALSE", "FALSE"): "start",
}
_OWNED_PREFIXES = ("USER_", "ALL_", "DBA_")


def _rows(session: Session, query: str) -> list[list[str]]:
    return [[value or "" for value in row] for row in session.rows(query)]


def _section(title: str, headings: list[str], rows: Iterable[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"

    rule = "|---" * len(headings) + "|\n"
    return f"\n## {title}\n\n{line(headings)}{rule}{''.join(map(line, rows))}"


def _calls(alike: Iterable[list[str]]) -> str:
    calls = []
    last_parameters = None
    for _, _, name, parameters in alike:
        calls.append(f"`{name}`" if parameters == last_parameters else f"`{name}{parameters}`")
        last_parameters = parameters
    return ", ".join(dict.fromkeys(calls))


def _functions(session: Session) -> str:
    """Neighbours with one description share a row."""
    query = "SELECT family, description, name, parameters FROM v$function ORDER BY family, func_id"
    sections = []
    for family, members in itertools.groupby(_rows(session, query), key=lambda row: row[0]):
        groups = itertools.groupby(members, key=lambda row: row[1])
        rows = [[_calls(alike), description] for description, alike in groups]
        sections.append(_section(family, ["Call", "Result"], rows))
    return "".join(sections)


def _parameter_group(name: str, description: str) -> str:
    parallel, resources, sessions, tests = _PARAMETER_GROUPS
    if description.endswith("For tests."):
        return tests
    if "parallel" in name or name.startswith("pq_") or name.endswith("_dop"):
        return parallel
    return resources if any(word in name for word in _RESOURCE_WORDS) else sessions


def _parameters(session: Session) -> str:
    query = """SELECT name, value, isses_modifiable, issys_modifiable, description
        FROM v$parameter ORDER BY name"""
    groups: dict[str, list[list[str]]] = {title: [] for title in _PARAMETER_GROUPS}
    for name, value, in_session, in_system, description in _rows(session, query):
        default, scope = value and f"`{value}`", _SCOPES[in_session, in_system]
        row = [f"`{name}`", default, scope, description.removesuffix(" For tests.")]
        groups[_parameter_group(name, description)].append(row)
    headings = ["Name", "Default", "Scope", "Meaning"]
    return "".join(_section(title, headings, rows) for title, rows in groups.items())


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _views_by_comment(views: dict[str, str]) -> list[list[str]]:
    alike: dict[str, list[str]] = {}
    for name, comment in views.items():
        alike.setdefault(comment, []).append(name.lower())
    return [[_listed(names), comment] for comment, names in alike.items()]


def _views(session: Session) -> str:
    """The forms of a dictionary view share a row, which has the columns of its USER_ form."""
    views = {row[0]: row[1] for row in _rows(session, "FROM dictionary ORDER BY 1")}
    dynamic: list[list[str]] = []
    dictionary: list[list[str]] = []
    postgresql = {}
    for name, comment in views.items():
        if name.startswith(("PG_", "INFORMATION_SCHEMA.")):
            postgresql[name] = comment
            continue
        forms = [prefix + name.partition("_")[2] for prefix in _OWNED_PREFIXES]
        names = [form for form in forms if form in views] if name in forms else [name]
        if name == names[0]:
            columns = _listed(row[0] for row in _rows(session, f"DESCRIBE {name}"))
            section = dynamic if name.startswith("V$") else dictionary
            section.append([_listed(names), comment, columns])
    return (
        _section("Dynamic views", ["View", "Rows", "Columns"], dynamic)
        + _section("Dictionary views", ["View", "Rows", "Columns"], dictionary)
        + _section("PostgreSQL's views", ["View", "Rows"], _views_by_comment(postgresql))
    )


PAGES: dict[str, Callable[[Session], str]] = {
    "docs/reference/functions.md": _functions,
    "docs/reference/parameters.md": _parameters,
    "docs/reference/views.md": _views,
}


def current_text(page: str, session: Session) -> str:
    introduction, _ = (ROOT / page).read_text().split(_DIVIDER)
    return introduction + _DIVIDER + PAGES[page](session)
