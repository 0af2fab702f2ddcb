import time

from tests.cli.command import as_json, on, titles
from tests.scripted import call


def adding(title):
    return [call("add_todo", title=title, date="2027-03-15")]


def test_chat_asks_before_each_write(server, terminal):
    server.play(*(r for t in ("Milk", "Gin", "Tea") for r in (adding(t), f"**About** <b>{t}</b>")))
    chat = terminal("chat", *on(server))
    for turn, answer in enumerate(["y", "n", "e"], 1):
        chat.wait_for_prompt(turn)
        chat.type("add something")
        screen = chat.wait_for("[y/n]", turn)
        assert screen.count('date="2027-03-15"') >= turn
        chat.type(answer)
    chat.wait_for("title: Tea")
    chat.type("pot")
    chat.wait_for("date: 2027")
    chat.type("")
    screen = chat.wait_for_prompt(4)
    assert titles() == ["Milk", "Teapot"]
    assert "About <b>Milk</b>" in screen and "**" not in screen
    chat.press("Up")
    chat.wait_for("> add something", 4)
    chat.press("C-c", "C-d")
    chat.wait_for("exit status 0")


def test_ctrl_c_cancels_a_turn_and_early_keys_approve_nothing(server, terminal):
    server.play(lambda _: time.sleep(30), lambda _: time.sleep(0.7) or adding("Milk"), "Hello.")
    chat = terminal(*on(server))
    chat.wait_for_prompt(1)
    chat.type("slow")
    while not server.requests:
        time.sleep(0.05)
    chat.press("C-c")
    chat.wait_for_prompt(2)
    chat.type("add milk")
    while len(server.requests) < 2:
        time.sleep(0.05)
    chat.type("y")
    chat.wait_for("[y/n]")
    chat.press("C-c")
    chat.wait_for_prompt(3)
    chat.type("hi")
    chat.wait_for("Hello.")
    assert (titles(), as_json("pending")) == ([], [])
