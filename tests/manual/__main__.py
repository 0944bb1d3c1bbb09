"""Rewrites the generated pages."""

from tests.harness.launch import Launch
from tests.harness.paths import ROOT
from tests.harness.session import Session
from tests.manual.generated import PAGES, current_text

with Session(Launch()) as session:
    for page in PAGES:
        (ROOT / page).write_text(current_text(page, session))
