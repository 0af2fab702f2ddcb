"""A real Chromium, and what a person does in it."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser(unavailable):
    if not (chromium := shutil.which("chromium")):
        unavailable("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser, site):
    """A signed-in tab. A script error or a breach of the content policy fails the test."""
    faults = []
    with browser.new_context(locale="en-GB") as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Security" in line.text and faults.append(line.text))
        tab = context.new_page()
        tab.goto(f"{site.url}/#token={site.token}")
        yield tab
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def visit(page, name):
    page.get_by_role("navigation", name="Menu").get_by_role("link", name=name).click()


def ask(page, text):
    page.get_by_label("Write a message").fill(text)
    page.keyboard.press("Enter")


def answer(page):
    return page.locator(".turn[aria-busy=false] .markdown").last
