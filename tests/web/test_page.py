"""Deciding writes and handling data in the page, on a real server."""

import re
import threading

from playwright.sync_api import expect

from tests.scripted import Raw, call
from tests.web import browser as fixtures
from tests.web.browser import answer, ask, press, visit
from tests.web.site import Site

browser, page = fixtures.browser, fixtures.page


def propose(page, server, title="Buy milk", answer="It is on your **list**."):
    server.play([call("add_todo", title=title, date="2031-05-06")], answer)
    ask(page, "Add a todo for 2031-05-06")
    expect(page.get_by_role("dialog")).to_be_visible()


def todos_titled(page, title):
    visit(page, "Todos")
    expect(page.get_by_text("Renew passport", exact=True)).to_be_visible()
    return page.get_by_text(title, exact=True).count()


def test_ask_approve_and_see_the_result_the_timeline_and_the_log(page, server):
    propose(page, server)
    assert "token" not in page.url
    expect(page.locator("dialog dd")).to_have_text(["Buy milk", "2031-05-06"])
    expect(page.get_by_role("button", name="Approve")).to_be_enabled()
    expect(page.get_by_role("heading", name="Approve this change?")).to_be_focused()
    press(page, "Approve")
    expect(answer(page).locator("strong")).to_have_text("list")
    expect(page.locator(".call .badge")).to_have_text(["ok"])

    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".timeline li").last).to_contain_text("It is on your")
    expect(page.locator(".messages")).to_contain_text("Buy milk")
    visit(page, "Call log")
    expect(page.locator(".chart")).to_contain_text("add_todo")
    page.get_by_label("Period").select_option("hour")
    page.wait_for_url(re.compile("period=hour"))
    page.reload()
    expect(page.locator(".log")).to_contain_text("Buy milk")
    page.get_by_label("Outcome").select_option("failed")
    expect(page.get_by_text("No calls found.")).to_be_visible()
    assert todos_titled(page, "Buy milk") == 1


def test_deny_with_a_reason(page, server):
    propose(page, server, answer="Understood.")
    press(page, "Deny…")
    page.keyboard.type("We have plenty")
    press(page, "Deny")
    expect(answer(page)).to_contain_text("Understood.")
    assert "We have plenty" in server.results[0]
    page.reload()
    expect(page.locator(".call .badge")).to_have_text(["denied"])
    assert todos_titled(page, "Buy milk") == 0


def test_a_bad_edit_keeps_the_dialog_and_a_good_one_runs(page, server):
    propose(page, server)
    press(page, "Edit…")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("title").fill("Buy oats")
    dialog.get_by_label("date").fill("no day")
    press(page, "Approve with changes")
    expect(dialog.get_by_role("alert")).to_contain_text("date")
    dialog.get_by_label("date").fill("2031-05-07")
    press(page, "Approve with changes")
    expect(answer(page)).to_contain_text("list")
    assert (todos_titled(page, "Buy oats"), todos_titled(page, "Buy milk")) == (1, 0)


def test_a_reload_and_a_restart_lose_nothing(page, server, site):
    propose(page, server)
    page.keyboard.press("Escape")
    page.get_by_label("Write a message").fill("half a thought")
    page.reload()
    expect(page.get_by_role("dialog")).to_contain_text("Buy milk")
    site.restart()
    press(page, "Approve")
    expect(answer(page)).to_contain_text("list")
    expect(page.get_by_label("Write a message")).to_have_value("half a thought")
    assert todos_titled(page, "Buy milk") == 1


def test_two_tabs_approving_at_once_write_once(page, server, site):
    propose(page, server)
    other = page.context.new_page()
    other.goto(page.url)
    held = []
    page.context.route("**/resume", lambda route: held.append(route))
    for tab in (page, other):
        press(tab, "Approve")
    while len(held) < 2:
        page.wait_for_timeout(20)
    for route in held:
        route.continue_()
    for tab in (page, other):
        expect(answer(tab)).to_have_text("It is on your list.")
    assert todos_titled(page, "Buy milk") == 1


def test_a_link_opens_the_dialog_and_other_tabs_follow(page, server, site):
    propose(page, server)
    headers = {"Authorization": f"Bearer {site.token}"}
    [pending] = page.request.get(f"{site.url}/api/pending", headers=headers).json()
    other = page.context.new_page()
    other.goto(f"{site.url}/#approve={pending['id']}")
    press(other, "Approve")
    expect(other.get_by_text("Nothing is waiting for you.")).to_be_visible()
    expect(answer(page)).to_contain_text("list")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_run_cut_off_by_a_restart_can_be_continued(page, server, site):
    asked = threading.Event()
    server.play(lambda _: asked.set() or Raw(pieces=[60]), "Here I am.")
    ask(page, "Hello")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    assert asked.wait(20)
    site.restart()
    press(page, "Continue")
    expect(answer(page)).to_have_text("Here I am.")


def test_send_a_draft_as_it_is_on_the_screen(page, site):
    visit(page, "Drafts")
    page.get_by_label("Subject").fill("Final slides")
    press(page, "Send")
    expect(page.get_by_text("There are no drafts.")).to_be_visible()
    assert [message["Subject"] for message in site.smtp.messages] == ["Final slides"]


def test_restore_from_the_trash(page, server):
    server.play([call("search_todos", words="dentist")], [call("delete_todo", id=4)], "Deleted.")
    ask(page, "Delete the dentist todo")
    press(page, "Approve")
    expect(answer(page)).to_contain_text("Deleted.")
    assert todos_titled(page, "Call the dentist") == 0
    visit(page, "Trash")
    press(page, "Restore")
    expect(page.get_by_text("The trash is empty.")).to_be_visible()
    assert todos_titled(page, "Call the dentist") == 1


def test_a_script_tag_in_a_title_is_text(page, server):
    title = "<script>document.title='x'</script><b>bold</b>"
    propose(page, server, title, answer=f"Added {title}")
    expect(page.locator("dialog dd").first).to_have_text(title)
    press(page, "Approve")
    expect(answer(page)).to_contain_text(title)
    assert todos_titled(page, title) == 1
    assert page.locator("main script, main b").count() == 0 and page.title() == "Steadyhand"


def test_the_dialog_shows_hidden_characters(page, server):
    propose(page, server, "Pay \u202eevil\u200b")
    expect(page.locator("dialog dd").first).to_have_text("Pay U+202EevilU+200B")


def test_a_date_can_be_typed(page):
    visit(page, "Calendar and rooms")
    page.get_by_label("Date").press_sequentially("05052031", delay=50)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Monday, May 5, 2031")).to_be_visible()


def test_chinese_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    press(page, "Menu")
    press(page, "中文")
    page.get_by_role("link", name="日程与会议室").click()
    page.reload()
    expect(page.get_by_text("Design review")).to_be_visible()
    expect(page.get_by_text("全天空闲")).to_have_count(3)
    assert page.locator("main").evaluate("main => main.scrollWidth") <= 360


def test_an_unknown_outcome_is_run_again_and_then_settled(browser, server, tmp_path):
    tools, payments = tmp_path / "tools.py", tmp_path / "payments.txt"
    tools.write_text(
        "from steadyhand import OutcomeUnknown, tool\n"
        "@tool\n"
        "def pay(amount: int) -> str:\n"
        "    'Pay.'\n"
        f"    with open({str(payments)!r}, 'a') as file: file.write('paid ')\n"
        "    raise OutcomeUnknown('The bank did not answer.')\n"
    )
    server.play([call("pay", amount=2**60 + 1)], "Thank you.")
    site = Site(server, tmp_path / "errors.txt", options=["--tools", str(tools)])
    try:
        page = browser.new_page(locale="en-GB")
        page.goto(f"{site.url}/#token={site.token}")
        ask(page, "Pay")
        expect(page.locator("dialog dd")).to_have_text(str(2**60 + 1))
        press(page, "Approve")
        expect(page.get_by_role("dialog")).to_contain_text("The bank did not answer.")
        with page.expect_response("**/events"):
            press(page, "Run again")
        press(page, "It happened")
        expect(answer(page)).to_contain_text("Thank you.")
        assert payments.read_text() == "paid paid "
        page.close()
    finally:
        site.stop()
