"""The whole assistant, through the command, with a scripted model."""

import datetime
import os
import re
from pathlib import Path

import pytest

from steadyhand import Agent
from steadyhand.assistant.home import Home
from steadyhand.assistant.toolkits import built_in_tools
from tests.cli.command import as_json, on, steadyhand
from tests.scripted import call
from tests.toolkits.open_meteo import OpenMeteo

REQUEST = "帮我约明天下午3点的会议室，顺便看看天气要不要带伞"
SLOT = {"date": "明天", "time": "下午3点"}


def write_settings(text):
    home = Path(os.environ["STEADYHAND_HOME"])
    home.mkdir(exist_ok=True)
    (home / "settings.toml").write_text(text, encoding="utf-8")


@pytest.fixture
def forecast():
    with OpenMeteo() as service:
        write_settings(f'city = "上海"\n{service.settings}')
        yield service


def booking(answer):
    return [
        [call("book_room", room="Orchid", **SLOT)],  # too early: nothing has been checked
        [call("list_events", date="明天"), call("find_free_rooms", **SLOT)],
        [call("book_room", room="Orchid", **SLOT)],
        [call("get_weather", **SLOT)],
        answer,
    ]


@pytest.mark.usefixtures("forecast")
def test_it_checks_asks_books_reads_the_weather_and_answers_once(server):
    server.play(*booking("已订好 Orchid。下午可能下雨，请带伞。"))
    run = as_json("ask", "--demo", REQUEST, *on(server))
    offered = [each["function"]["name"] for each in server.requests[0]["tools"]]
    assert len(offered) <= 10
    assert {"list_events", "find_free_rooms", "book_room", "get_weather"} <= {*offered}
    tomorrow = datetime.date.today() + datetime.timedelta(1)
    assert run["pending"][0]["arguments"] == {
        "room": "Orchid",
        "date": str(tomorrow),
        "time": "15:00:00",
    }
    assert as_json("rooms", "bookings", "--demo") == []

    run = as_json("approve", run["pending"][0]["id"])
    names = [each["name"] for each in run["calls"]]
    assert names == ["list_events", "find_free_rooms", "book_room", "get_weather"]
    assert (run["status"], run["text"]) == ("done", "已订好 Orchid。下午可能下雨，请带伞。")
    assert len(as_json("rooms", "bookings", "--demo")) == 1 and "80" in server.results[-1]


@pytest.mark.usefixtures("forecast")
def test_with_the_slot_busy_nothing_is_booked_whatever_the_model_says(server):
    server.play([call("add_event", title="面试", **SLOT)], "好的。")
    steadyhand("approve", as_json("ask", "--demo", "加个日程", *on(server))["pending"][0]["id"])
    server.play(*booking("已订好 Orchid。"), "已订好 Orchid。")
    run = as_json("ask", "--demo", REQUEST, *on(server))
    assert (run["status"], as_json("rooms", "bookings", "--demo")) == ("done", [])
    assert "已订好" not in run["text"] and "面试" in server.results[3]


def test_the_settings_choose_model_language_zone_and_toolkits(server):
    write_settings(
        f'model = "test-model"\nbase_url = "{server.url}"\ntimezone = "Asia/Shanghai"\n'
        'language = "中文"\ntoolkits = ["calculator"]\ninstructions = "Be brief."\n'
    )
    server.play("Hello.")
    environment = {k: v for k, v in os.environ.items() if k != "STEADYHAND_LANG"}
    assert steadyhand("ask", "Hi").stdout == "Hello.\n"
    assert "Asia/Shanghai" in server.sent and "Be brief." in server.sent
    assert "get_todo_items" not in str(server.requests[0]["tools"])
    assert "用法" in steadyhand("--help", env=environment).stdout


def test_facts_outlast_a_conversation_and_conversations_can_be_continued(server):
    server.play([call("remember_fact", fact="I am vegetarian")], "Okay.", then="Hello.")
    steadyhand("approve", as_json("ask", "Remember this", *on(server))["pending"][0]["id"])
    steadyhand("ask", "Suggest lunch", *on(server))
    assert "vegetarian" in server.sent and "Remember this" not in server.sent
    newest, oldest = as_json("conversations")
    assert (newest["opening"], oldest["opening"]) == ("Suggest lunch", "Remember this")
    steadyhand("ask", "More", "--session", oldest["session"], *on(server))
    assert "Remember this" in server.sent and as_json("conversations")[0]["turns"] == 2


def assistant(server):
    return Agent(server.model(), built_in_tools(Home(demo=True)), approve=lambda call: True)


@pytest.mark.usefixtures("forecast")
@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ("把周报那条删了", "delete_todo"),
        ("remove the gym one", "delete_todo"),
        ("别让我忘了明天取快递", "add_todo"),
        ("17*23", "calculate"),
        ("订会议室、发邮件，再看看 128×46", "calculate"),
        ("跟 li@example.com 说我晚点到", "draft_email"),
        ("push the standup back an hour", "move_event"),
        ("do I need a jacket", "get_weather"),
    ],
)
def test_everyday_wording_is_shown_its_tool(server, text, needed):
    assistant(server.play("?")).run_sync(text)
    assert needed in [each["function"]["name"] for each in server.requests[0]["tools"]]


@pytest.mark.usefixtures("forecast")
def test_a_draft_goes_to_a_masked_address_and_a_refusal_suggests_none(server):
    def draft_to_the_address_shown(_):
        (masked,) = re.findall(r"\[EMAIL_\w+]", "".join(server.results))
        return [call("draft_email", to=masked, subject="Again", body="Hello")]

    nobody = call("draft_email", to="the team", subject="Again", body="Hello")
    server.play([nobody], [call("get_email_drafts")], draft_to_the_address_shown, "Drafted.")
    assistant(server).run_sync("Email the team again")
    assert [each["to"] for each in as_json("mail", "list", "--demo")] == ["team@example.com"] * 2


@pytest.mark.usefixtures("forecast")
def test_a_long_sum_is_not_masked_and_a_masked_number_is_not_revealed(server):
    def divide_the_masked_number(_):
        masked = re.search(r"\[PHONE_\w+]", server.results[-1])[0]
        return [call("calculate", expression=f"{masked} / 10")]

    steadyhand("todos", "add", "Ring 13912345678", "--demo")
    doubling = call("calculate", expression="6900000000 * 2")
    server.play([doubling, call("search_todos", words="Ring")], divide_the_masked_number, then="?")
    assistant(server).run_sync("Calculate")
    assert "13,800,000,000" in server.results[0] and "1391234567" not in server.sent


def test_the_trash_names_kinds_in_the_users_language_and_odd_bytes_find_nothing():
    steadyhand("todos", "delete", "1", "--demo")
    chinese = {**os.environ, "STEADYHAND_LANG": "zh"}
    assert "待办" in steadyhand("trash", "list", "--demo", env=chinese).stdout
    assert as_json("todos", "list", "--demo", "--search", "\udcff") == []
