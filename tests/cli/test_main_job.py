"""The command, the demo data and the real embedded model, together."""

import datetime
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.command import as_json
from tests.cli.test_assistant import write_settings
from tests.toolkits.open_meteo import OpenMeteo

pytestmark = pytest.mark.model


@pytest.mark.parametrize("question", ["What do I have to do today?", "帮我看看今天有什么待办"])
def test_a_real_model_answers_from_real_tools(real_model, question):
    run = as_json("ask", "--demo", question, "--model", real_model)
    assert run["status"] == "done"
    assert run["calls"][0]["arguments"]["date"] == datetime.date.today().isoformat()
    assert all(word in run["text"].lower() for word in ("passport", "report", "dentist"))
    assert "budget" not in run["text"].lower()


def test_a_real_model_asks_before_it_adds(real_model, terminal):
    chat = terminal("chat", "--model", real_model)
    for turn, (what, answer) in enumerate([("buy milk", "y"), ("water the plants", "n")], 1):
        chat.wait_for_prompt(turn, seconds=300)
        chat.type(f"add a todo for tomorrow: {what}")
        chat.wait_for("[y/n]", turn, seconds=300)
        chat.type(answer)
    chat.wait_for_prompt(3, seconds=300)
    (todo,) = as_json("todos", "list")
    assert "milk" in todo["title"].lower()
    assert todo["date"] == (datetime.date.today() + datetime.timedelta(1)).isoformat()


@pytest.mark.parametrize(
    "request_",
    [
        "book a room tomorrow at 3 pm and tell me if I need an umbrella",
        "帮我约明天下午3点的会议室，顺便看看天气要不要带伞",
    ],
)
def test_a_real_model_books_a_room_and_reads_the_weather(real_model, request_):
    with OpenMeteo() as service:
        write_settings(f'city = "上海"\n{service.settings}')
        run = as_json("ask", "--demo", request_, "--model", real_model)
        run = as_json("approve", run["pending"][0]["id"])
    names = [call["name"] for call in run["calls"]]
    assert names == ["list_events", "find_free_rooms", "book_room", "get_weather"]
    assert "80%" in run["text"] and len(as_json("rooms", "bookings", "--demo")) == 1


def test_the_readmes_example_runs(real_model, tmp_path):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    program = re.search(r"```python\n(.*?)```", readme, re.S)[1].replace(
        '"local"', repr(real_model)
    )
    shown = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert "Added renew passport" in shown
