from pathlib import Path

from tests.harness.launch import Launch
from tests.harness.session import Session


def test_a_function_outlives_its_job(tmp_path: Path) -> None:
    database = str(tmp_path / "db")
    with Session(Launch(), "-d", database) as session:
        session.execute("CREATE MACRO next_to(n) AS n + 1")
    with Session(Launch(), "-d", database) as session:
        assert session.value("SELECT next_to(41)") == "42"
        assert session.value("SELECT name FROM v$function WHERE family = 'User'") == "next_to"


def test_set_config_changes_what_show_all_lists() -> None:
    with Session(Launch()) as session:
        assert session.value("SELECT set_config('application_name', 'report', false)") == "report"
        settings = {row[0]: row[1] for row in session.rows("SHOW ALL")}
        assert settings["application_name"] == "report"
