"""Where the sources, the program under test and the outside test data are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PXQ = Path(os.environ.get("PXQ", BUILD / "pxq")).resolve()
SHARED = Path(os.environ.get("PXQ_SHARED", ROOT.parent / "shared")).resolve()
