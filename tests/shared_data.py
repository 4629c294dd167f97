"""Real data that lies beside the checkout and is never committed."""

from pathlib import Path

import pytest

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

needs_shared = pytest.mark.skipif(not SHARED_DATA.is_dir(), reason="../shared is absent")
