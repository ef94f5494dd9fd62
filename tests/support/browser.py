"""Real Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "has_touch": True, "is_mobile": True}
PATIENCE_MS = 30_000


class Browser:
    """Opens pages, and collects their uncaught errors and policy violations in `errors`."""

    def __init__(self, chromium):
        self._chromium = chromium
        self.errors = []

    def open(self, url, device=DESKTOP, *, beside=None):
        """A page in a fresh profile, or another tab of the profile that holds `beside`."""
        context = beside.context if beside else self._chromium.new_context(**device)
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.on("console", self._note_violation)
        page.goto(url)
        return page

    def reset(self):
        """Closes every page, and fails if one of them had an error."""
        for context in self._chromium.contexts:
            context.close()
        errors, self.errors = self.errors, []
        assert errors == []

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)


@contextmanager
def chromium():
    """A Browser. Playwright owns this thread's event loop until the block ends, so that no
    `async def` test can run meanwhile: hold it for one test or one module, never a session."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
    if path is None:
        pytest.skip("Chromium is not on PATH. Install it, as with `apt-get install chromium`.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path)
        browser = Browser(launched)
        try:
            yield browser
            browser.reset()
        finally:
            launched.close()
