import pytest

from tests.harness.launch import Launch
from tests.harness.paths import ROOT
from tests.harness.session import Session
from tests.manual.generated import PAGES, current_text


@pytest.mark.parametrize("page", PAGES)
def test_the_page_is_up_to_date(page: str) -> None:
    with Session(Launch()) as session:
        current = current_text(page, session)
    assert (ROOT / page).read_text() == current, "run python3 -m tests.manual"
