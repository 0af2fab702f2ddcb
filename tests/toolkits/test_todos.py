import datetime

import pytest

from steadyhand import Agent, ToolError
from steadyhand.toolkits.todos import Todo, Todos
from steadyhand.toolkits.trash import Trash
from tests.cli.command import as_json, steadyhand, titles
from tests.scripted import call

TODAY = datetime.date.today()


def day(offset):
    return TODAY + datetime.timedelta(offset)


@pytest.fixture
def todos(tmp_path):
    todos = Todos(tmp_path / "data.db")
    todos.add("Pay rent", day(-3))
    todos.add("Call the CAFÉ", day(-2), "done")
    todos.add("写周报", day(0))
    todos.add("Cut 50% of costs", day(2))
    todos.add("Theirs", day(-3), user="other")
    return todos


@pytest.fixture
def trash(tmp_path, todos):
    return Trash(tmp_path / "data.db", [todos])


@pytest.mark.parametrize(
    ("name", "arguments", "ids"),
    [
        ("get_todo_items", {"date": str(TODAY)}, [3]),
        ("get_todo_items", {"date": str(day(-2)), "until": str(day(2))}, [2, 3, 4]),
        ("get_todo_items", {"date": str(day(-3)), "until": str(TODAY), "status": "done"}, [2]),
        ("search_todos", {"status": "overdue"}, [1]),
        ("search_todos", {"words": "café call"}, [2]),
        ("search_todos", {"words": "周报"}, [3]),
        ("search_todos", {"words": "%"}, [4]),
    ],
)
async def test_reads(server, todos, name, arguments, ids):
    server.play([call(name, **arguments)], then="Here.")
    run = await Agent(server.model(), [todos]).run("Show them")
    assert [row["id"] for row in run.calls[0].result] == ids


async def test_a_long_list_says_its_total(server, todos):
    todos.merge([Todo(f"Task {n}", TODAY, "pending") for n in range(1200)])
    server.play([call("search_todos", words="task")], then="Many.")
    result = (await Agent(server.model(), [todos]).run("Show them")).calls[0].result
    assert (result["total"], len(result["todos"])) == (1200, 1000)


async def test_writes_are_previewed_and_a_delete_can_be_undone(server, todos, trash):
    previews = []
    agent = Agent(
        server.model(), [todos, trash], approve=lambda it: not previews.append(it.preview)
    )
    server.play(
        [call("change_todo", id=1, title="交房租", date=str(day(1)))],
        [call("complete_todo", id=1)],
        [call("delete_todo", id=1)],
        [call("list_trash")],
        [call("restore_from_trash", id=1)],
        then="好的。",
    )
    run = await agent.run("帮我整理一下待办")
    todo = f"交房租 ({day(1)})"
    assert previews[1:] == [f"标记为已完成：{todo}", f"删除：{todo}", f"恢复：{todo}"]
    assert [item["label"] for item in run.calls[3].result] == [todo]
    assert todos.get(1) == {"id": 1, "title": "交房租", "date": day(1), "status": "done"}
    assert trash.find() == []


@pytest.mark.parametrize("id", [5, 99, 10**30])
async def test_nobody_is_asked_about_a_todo_that_is_not_theirs(server, todos, id):
    server.play([call("delete_todo", id=id)], then="There is none.")
    run = await Agent(server.model(), [todos]).run("Delete it")
    assert run.pending == [] and "no todo with id" in server.results[0]


def test_a_retried_write_happens_once(todos, trash):
    assert todos.add("Tea", TODAY, key="a") == todos.add("Tea", TODAY, key="a")
    assert todos.delete(1, key="b") == todos.delete(1, key="b")
    assert trash.put_back(1, key="c") == trash.put_back(1, key="c")
    assert len(todos.find()) == 5


def test_the_trash_keeps_what_it_cannot_give_back(tmp_path, todos, trash):
    todos.delete(1)
    with pytest.raises(ToolError, match="no item"):
        trash.put_back(1, user="other")
    with pytest.raises(ToolError, match="not in use"):
        Trash(tmp_path / "data.db", []).put_back(1)
    assert (len(trash.find()), trash.find("other"), trash.find(words="tea")) == (1, [], [])


def test_the_commands(tmp_path):
    file = tmp_path / "todos.csv"
    file.write_text("title,date\nOld,01/02/2020\n")
    assert "--day-first" in steadyhand("todos", "import", file, status=1).stderr
    assert "Added: 1" in steadyhand("todos", "import", file, "--month-first").stdout
    steadyhand("todos", "add", "New", "--date", "明天")
    assert titles("--overdue") == ["Old"]
    steadyhand("todos", "done", 1)
    steadyhand("todos", "delete", 1)
    assert "Old" in steadyhand("trash", "list").stdout
    steadyhand("trash", "restore", 1)
    assert "--force" in steadyhand("todos", "export", file, status=1).stderr
    assert as_json("todos", "list") == [
        {"id": 1, "title": "Old", "date": "2020-01-02", "status": "done"},
        {"id": 2, "title": "New", "date": str(day(1)), "status": "pending"},
    ]
