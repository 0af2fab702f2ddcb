"""Streams, Markdown and signing in: the page's tests that need no fresh data."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import steadyhand.web
from steadyhand.catalogue import sentences
from tests.scripted import Raw, chunk
from tests.web import browser as fixtures
from tests.web.browser import answer, ask, press

browser, page = fixtures.browser, fixtures.page


@pytest.fixture
def site(shared_site):
    return shared_site


@pytest.fixture
def server(shared_site):
    return shared_site.model


def test_text_streams_survives_a_reload_and_stops(page, server):
    server.play(Raw(pieces=[chunk({"content": "Once upon a time. "}), 60]))
    ask(page, "Tell a story")
    expect(page.locator(".markdown")).to_have_text("Once upon a time.")
    page.reload()
    expect(page.locator(".markdown")).to_have_text("Once upon a time.")
    press(page, "Stop")
    expect(page.locator(".turn .badge")).to_have_text("stopped")
    expect(page.get_by_role("button", name="Send")).to_be_visible()


def test_a_dropped_stream_goes_on_without_repeating_itself(page, server):
    def drop(route):
        whole = route.fetch().text()
        start = whole[: whole.index("\n\n", whole.index("TEXT_MESSAGE_CONTENT")) + 9]
        route.fulfill(body=start, content_type="text/event-stream")

    page.route("**/events", drop, times=1)
    server.play("One two three.")
    with page.expect_request(lambda request: "last-event-id" in request.headers):
        ask(page, "Count")
    expect(answer(page)).to_have_text("One two three.")


def test_markdown_loads_no_image_and_links_only_to_the_web(page, server, site):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    server.play(
        f"![chart]({site.url}/leak.png) <img src='{site.url}/leak.png'>\n\n"
        f"[bad](javascript:alert(1)) [good]({site.url}/docs)\n\n"
        "- one\n  1. *inner*\n- `<two>`\n\n| A | B |\n|---|---|\n| x_y_z | z |\n\n```\n**raw**\n```"
    )
    ask(page, "Show me")
    shown = answer(page)
    expect(shown).to_contain_text("[Image not loaded: chart]")
    expect(shown.locator("ul > li > ol em")).to_have_text("inner")
    expect(shown.locator("td")).to_have_text(["x_y_z", "z"])
    expect(shown.locator("pre")).to_have_text("**raw**")
    expect(shown.get_by_role("link", name="good")).to_have_attribute("href", f"{site.url}/docs")
    assert shown.locator("img, a:not([href^=http])").count() == 0
    assert [url for url in requested if "leak" in url] == []


def test_markdown_copes_with_any_mix_of_its_marks(page):
    rendered = page.evaluate(
        r"""async () => {
          const { markdown } = await import("./markdown.js");
          const marks = [..."*_`~[]()!|>#-\\\n\r\u2028 a", "1. ", "- ", "```", "**", "|-|\n"];
          let seed = 1;
          const mark = () => marks[(seed = (seed * 48271) % 2147483647) % marks.length];
          const mixed = Array.from({ length: 2000 }, () => Array.from({ length: 40 }, mark));
          const texts = [...mixed.map((each) => each.join("")), ...marks.map((m) => m.repeat(2e4))];
          return texts.filter((text) => markdown(`${text}\n\nend`).length > 0).length;
        }"""
    )
    assert rendered > 2000


def test_a_wrong_token_asks_for_the_right_one(page, site):
    expect(page.get_by_label("Write a message")).to_be_visible()
    page.goto(f"{site.url}/#token=wrong")
    expect(page.get_by_text("does not accept this token")).to_be_visible()
    page.get_by_label("Token").fill(site.token)
    press(page, "Sign in")
    expect(page.get_by_label("Write a message")).to_be_visible()


def test_every_sentence_that_the_page_names_exists():
    static = Path(steadyhand.web.__file__).with_name("static")
    source = "".join(path.read_text(encoding="utf-8") for path in static.glob("*.js"))
    used = set(re.findall(r'\bt\("(\w+)"', source))
    assert len(used) > 80 and used - sentences("page").keys() == set()
