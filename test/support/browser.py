"""Headless Chromium, driven by Playwright."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@contextlib.contextmanager
def chromium(width=1366, height=768):
    """A browser context. A script error on any of its pages fails the test."""
    names = (os.environ.get("GAZE_TEACH_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no browser: sudo apt-get install chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        context = browser.new_context(viewport={"width": width, "height": height})
        context.set_default_timeout(90_000)
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        yield context
        browser.close()
    assert not errors, [error.stack for error in errors]
