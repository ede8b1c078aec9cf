"""Public data that lives beside the checkout and is read in place."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("VICINAL_SHARED_DATA", Path(__file__).parents[2] / "shared"))
DATA = SHARED / "data"
INSTRUMENTS = SHARED / "instruments"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=f"no public data sets in {DATA}")
needs_instruments = pytest.mark.skipif(
    not INSTRUMENTS.is_dir(), reason=f"no public instrument files in {INSTRUMENTS}"
)
