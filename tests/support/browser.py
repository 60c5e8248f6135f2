"""The system's Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--disable-gpu",
    "--no-first-run",
]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        try:
            yield browser
        finally:
            browser.close()


def press(page, key):
    """Waits until the page has the server's answer."""
    page.keyboard.press(key)
    settle(page)


def settle(page):
    page.wait_for_selector("html:not(.no-keys) main:not([aria-busy])")
    page.wait_for_selector("[data-working], [data-pending]", state="detached")


def go(page, view):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()
    page.wait_for_url(f"**/{view.lower()}?*")
    settle(page)


def click(page, name, within=None):
    (within or page).get_by_role("button", name=name).first.click()
    settle(page)
