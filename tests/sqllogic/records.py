"""Parses a test file into records. docs/testing.md describes the format."""

import gzip
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_HEADER = re.compile(
    r"statement ok"
    r"|statement error (?P<sqlstate>[0-9A-Z]{5})"
    r"|query (?P<types>[ITRB]+)(?: (?P<sort>nosort|rowsort|valuesort)(?: \S+)?)?"
)


class FormatError(Exception):
    """The test file itself is wrong."""


@dataclass(frozen=True)
class Record:
    location: str
    sql: str
    sqlstate: str | None  # of the error that must occur
    types: str | None  # a letter per column; None unless the record is a query
    sort: str
    expected: list[str]  # the lines after "----"


def read_records(path: Path, labels: set[str]) -> Iterator[Record]:
    """Yields the records whose onlyif and skipif lines admit an engine with these labels."""
    for line_number, lines in _paragraphs(path):
        is_admitted = True
        while lines and lines[0].startswith(("#", "onlyif ", "skipif ", "hash-threshold ")):
            keyword, *arguments = lines.pop(0).split()
            line_number += 1
            if keyword in ("onlyif", "skipif"):
                is_admitted &= (arguments[0] in labels) == (keyword == "onlyif")
        if lines and is_admitted:
            if lines == ["halt"]:
                return
            yield _parse_record(f"{path}:{line_number}", lines)


def _paragraphs(path: Path) -> Iterator[tuple[int, list[str]]]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    numbered = enumerate(re.split(r"\r?\n", content.decode()), start=1)
    for has_text, group in itertools.groupby(numbered, key=lambda entry: bool(entry[1])):
        if has_text:
            numbers, lines = zip(*group, strict=True)
            yield numbers[0], list(lines)


def _parse_record(location: str, lines: list[str]) -> Record:
    header = _HEADER.fullmatch(lines[0].rstrip())
    if header is None:
        raise FormatError(f"{location}: not the start of a record: {lines[0]}")
    divider = lines.index("----") if "----" in lines else len(lines)
    if divider == 1:
        raise FormatError(f"{location}: the record has no SQL")
    expected = lines[divider + 1 :]
    if expected and not header["sqlstate"] and not header["types"]:
        raise FormatError(f"{location}: a statement that succeeds has no expected output")
    sql = "\n".join(lines[1:divider])
    sort = header["sort"] or "nosort"
    return Record(location, sql, header["sqlstate"], header["types"], sort, expected)
