"""The whole assistant, through the command, with a scripted model."""

import datetime
import os
from pathlib import Path

import pytest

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
    assert run["pending"][0]["arguments"] == {"room": "Orchid", "date": str(tomorrow), "time": "15:00:00"}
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
