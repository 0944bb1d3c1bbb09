"""Tables wide enough that their columns are found by index, and their loose rows by marks."""

from tests.harness.session import Session

_WIDTH = 300


def _each(template: str, order: int = 1) -> str:
    return ", ".join(template.format(number) for number in range(_WIDTH)[::order])


def _expected(factor: int, offset: int) -> list[str]:
    return [str(factor * number + offset) for number in range(_WIDTH)]


def test_every_column_keeps_its_own_values(session: Session) -> None:
    def only_row(query: str) -> list[str | None]:
        (row,) = session.rows(query)
        return list(row)

    session.execute(f"CREATE TABLE wide ({_each('c{0} INT')})")
    backwards = _each("{0}", -1)
    session.execute(f"INSERT INTO wide ({_each('c{0}', -1)}) VALUES ({backwards}), ({backwards})")
    session.execute(f"UPDATE wide SET {_each('c{0} = c{0} * 3 + 1', -1)}")
    assert only_row("SELECT * FROM wide UNION SELECT * FROM wide") == _expected(3, 1)
    grouped = f"SELECT {_each('c{0}')} FROM wide GROUP BY {_each('c{0}', -1)}, {_each('c{0}')}"
    assert only_row(grouped) == _expected(3, 1)
    summed = f"SELECT {_each('sum(c{0}) + max(c{0}) + sum(c{0})')} FROM wide"
    assert only_row(summed) == _expected(15, 5)
    session.execute("DROP TABLE wide")
