"""Reads pxq's CSV output. The csv module cannot tell NULL (nothing) from empty text ("")."""

import re

TextRow = tuple[str | None, ...]

_FIELD = re.compile(r'(?:"((?:[^"]|"")*+)"|([^,"\n]*+))([,\n])')


def parse_csv(text: str) -> list[TextRow]:
    rows: list[TextRow] = []
    fields: list[str | None] = []
    position = 0
    while position < len(text):
        match = _FIELD.match(text, position)
        if match is None:
            raise ValueError(f"malformed CSV at {text[position : position + 80]!r}")
        quoted, bare, separator = match.groups()
        fields.append((bare or None) if quoted is None else quoted.replace('""', '"'))
        if separator == "\n":
            rows.append(tuple(fields))
            fields = []
        position = match.end()
    return rows
