"""Starts the Chromium that is on PATH, and keeps it off the network."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

LAPTOP = {"width": 1366, "height": 768}
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    # With none on PATH, Playwright uses its own, or says how to install it.
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=next(found, None), args=_FLAGS)) as one,
    ):
        yield one
