"""Finds the folders that a wheel carries inside the package and a checkout keeps beside it."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).parent


def resource_folder(name: Literal["alembic", "models", "static", "templates"]) -> Path:
    # Not "whichever exists": beside an installed package, alembic/ is the library.
    in_checkout = (_PACKAGE.parent / "pyproject.toml").exists()
    return (_PACKAGE.parent if in_checkout else _PACKAGE) / name
