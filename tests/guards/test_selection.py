from dataclasses import replace

import pytest

from steadyhand import Agent, Guard, UsageError, tool
from steadyhand.guards import Selection
from steadyhand.tools.relevance import Ranking
from tests.scripted import call

# toolkit: (keywords, {tool: keywords})
KITS = {
    "Todos": (
        "todo task 待办 任务",
        {"get_todos": "", "add_todo": "添加", "change_todo": "修改", "delete_todo": "删除"},
    ),
    "Calendar": (
        "meeting schedule 日程 会议",
        {"get_events": "", "add_event": "约 安排", "move_event": "改期", "cancel_event": "取消"},
    ),
    "Rooms": (
        "meeting room 会议室",
        {"get_rooms": "", "get_bookings": "", "book_room": "约 预订", "cancel_booking": "取消"},
    ),
    "Weather": ("rain umbrella 天气 雨 伞", {"get_weather": ""}),
    "Mail": ("email 邮件", {"get_drafts": "草稿", "add_draft": "write 写", "delete_draft": "删除"}),
    "Trash": ("deleted 回收站", {"get_trash": "", "restore_item": "undo 恢复"}),
    "Files": ("folder 文件", {"get_folder": "", "read_file": "读", "grep_files": "搜索"}),
    "Memory": ("记忆", {"get_facts": "", "remember_fact": "记住", "forget_fact": "忘记"}),
}
OPTIONS = {
    "book_room": {"requires": ["get_events"]},
    "restore_item": {"description": "Bring back what get_trash shows."},
}


def make(name, toolkit=None, **options):
    effect = "read" if name.startswith(("get", "read")) else "write"
    options = {"description": name.replace("_", " "), "effect": effect, **options}
    return replace(tool(lambda: "fine", name=name, **options), toolkit=toolkit)


TOOLS = [
    make(name, toolkit, keywords=f"{subject} {action}", **OPTIONS.get(name, {}))
    for toolkit, (subject, tools) in KITS.items()
    for name, action in tools.items()
]


def names(request):
    return [each["function"]["name"] for each in request["tools"]]


@pytest.fixture
def shown(server):
    def ask(prompt, tools=TOOLS, **options):
        Agent(server.play("OK").model(), tools, **options).run_sync(prompt)
        assert len(server.requests[0]["tools"]) <= 10
        return set(names(server.requests[0]))

    return ask


def test_ten_tools_pass_untouched(shown):
    assert shown("Hi", TOOLS[:10]) == {each.name for each in TOOLS[:10]}


@pytest.mark.parametrize(
    ("prompt", "needed"),
    [
        ("帮我约明天下午3点的会议室，顺便看看天气要不要带伞", "book_room get_events get_weather"),
        ("Book a meeting room and see if I need an umbrella", "book_room get_events get_weather"),
        ("取消会议室再写封邮件记住我怕雨", "cancel_booking add_draft remember_fact get_weather"),
        ("明天下雨吗", "get_weather"),
        ("恢复一下", "restore_item get_trash"),
        ("lorem ipsum " * 5000 + "Is it raining?", "get_weather"),
    ],
    ids=range(6),
)
def test_each_part_of_a_request_gets_its_tools(shown, prompt, needed):
    assert shown(prompt) >= {*needed.split(), "find_tools"}


def test_no_match_gives_a_read_of_each_toolkit(shown):
    assert shown("Hmm?") == {"find_tools", "add_todo", *(next(iter(t)) for _, t in KITS.values())}


def test_a_users_few_tools_are_shown_even_in_another_language(shown):
    assert "get_stock_price" in shown(
        "查一下股价，再看看待办和会议", [*TOOLS, make("get_stock_price")]
    )


@pytest.mark.parametrize("prompt", ["Rain tomorrow or Friday?", "明天或周五下雨吗"])
def test_a_time_counts_less_than_the_subject(prompt):
    dates = make("get_date", keywords="tomorrow Friday 明天 周五")
    time, subject = Ranking([dates, make("get_sky", keywords="rain 下雨")]).scores(prompt)
    assert 0 < time < subject


def test_parameters_and_choices_count():
    def converter(name, unit):
        properties = {"to": {"type": "array", "items": {"enum": [unit]}}}
        definition = {
            "name": name,
            "description": "Convert.",
            "parameters": {"properties": properties},
        }
        return tool(lambda to=None: "", definition=definition)

    first, second = Ranking([converter("a", "mile"), converter("b", "litre")]).scores("3 litres")
    assert first == 0 < second


def test_a_follow_up_keeps_the_toolkit_and_a_new_subject_gets_its_own(server):
    agent = Agent(server.model(), TOOLS, approve=lambda call: True)
    server.play([call("add_todo")], then="OK")
    agent.run_sync("Passport, Monday", session="s")
    agent.run_sync("move it to Friday", session="s")
    assert "change_todo" in names(server.requests[-1])
    agent.run_sync("Book a room", session="s")
    agent.run_sync("The big one", session="s")
    assert {"book_room", "get_events"} <= set(names(server.requests[-1]))


def test_the_set_changes_only_by_a_search_and_survives_a_resume(server, tmp_path):
    def new_agent():
        return Agent(server.model(), TOOLS, store=tmp_path / "runs.db")

    search = call("find_tools", query="forget")
    server.play([call("read_file")], [search], [call("forget_fact")], then="OK")
    run = new_agent().run_sync("Todos and meetings?")
    run = new_agent().resume_sync(run.id, approve=[run.pending[0].id])
    first, second, found, resumed = server.requests
    assert first["tools"] == second["tools"] and found["tools"] == resumed["tools"]
    assert "Memory" in first["tools"][-1]["function"]["description"]
    assert not {"read_file", "forget_fact"} & set(names(first))
    assert {"forget_fact", "get_todos"} <= set(names(found)) and len(names(found)) == 10
    assert [each.outcome for each in run.calls] == ["ok"] * 3


def test_every_tool_can_be_found_by_name_and_a_miss_lists_names(server):
    agent = Agent(server.model(), TOOLS)
    for each in TOOLS:
        server.play([call("find_tools", query=each.name)], "OK")
        agent.run_sync("Hmm?")
        assert each.name in names(server.requests[-1])
    server.play([call("find_tools", query="zzz"), call("find_tools")], "OK")
    agent.run_sync("Hmm?")
    assert "grep_files" in server.results[0]


def test_other_guards_add_tools_that_stay_and_hide_tools_that_are_never_found(server):
    class Mine(Guard):
        def offer(self, tools, run):
            return [*(each for each in tools if each.toolkit != "Mail"), make("get_extra")]

    server.play([call("find_tools", query="email draft")], "OK")
    Agent(server.model(), TOOLS, guards=[Mine()]).run_sync("Write an email")
    for request in server.requests:
        assert "get_extra" in names(request) and len(names(request)) == 10
        assert "Mail" not in str(request["tools"])
    assert "add_draft" not in str(server.requests)


def test_the_finder_gives_way_to_a_tool_of_its_name(shown):
    assert shown("find tools", [*TOOLS, make("find_tools")]) >= {"find_tools", "find_tools_"}


def test_another_limit(shown):
    assert shown("天气", guards=[Selection(most=2)]) == {"get_weather", "find_tools"}
    with pytest.raises(UsageError, match="most"):
        Selection(most=1)
