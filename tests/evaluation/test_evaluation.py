import datetime
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadyhand import ModelError, UsageError, tool
from steadyhand.assistant.user_tools import load_tools
from steadyhand.evaluation.attempts import Attempt, Candidate, evaluate
from steadyhand.evaluation.judge import Fault
from steadyhand.evaluation.scores import Difference, score, sign_test, wilson
from steadyhand.evaluation.tasks import Task, check_against_tools, load_tasks
from tests.scripted import Raw, call

REFUSED = Raw({"error": {"message": "out of credit"}}, 400)
HELLO = Task("Hello", [])
touched = []


@tool(effect="read", cache=600)
def stock(item: str, limit: int = 5) -> str:
    """Look up an item."""
    touched.append("read")
    return "Plenty."


@tool(ask=lambda: False)
def order(item: str, count: int = 1, to: str | None = None) -> str:
    """Order an item."""
    touched.append("write")
    return "Really ordered."


@pytest.fixture
def attempt(server):
    touched.clear()

    async def run(*tasks, repeats=1):
        candidate = Candidate(server.model(), [stock, order])
        return (await evaluate(tasks, [candidate], repeats, lambda *_: None))[0]

    return run


@pytest.mark.parametrize(
    ("expected", "made", "kinds"),
    [
        ([["order", {"item": "^TEA", "count": 2}]], [call("order", item="tea", count="2")], []),
        ([["order", {"count": 1, "to": None}]], [call("order", item="tea")], []),
        (
            [["order", {"count": True}]],
            [call("order", item="a")],
            ["unwanted_write", "missing_call"],
        ),
        ([["order", {"to": "."}]], [call("order", item="a")], ["unwanted_write", "missing_call"]),
        ([["order", {}]], [call("order", item="a"), call("order", item="b")], ["unwanted_write"]),
        ([["stock", {"item": "tea"}]], [call("stock", item="jam")], ["missing_call"]),
        ([], [call("stock", item="tea")], []),
        (
            [["stock", {"item": "tea"}], ["stock", {"item": "green"}]],
            [call("stock", item="green tea"), call("stock", item="tea")],
            [],
        ),
    ],
)
async def test_calls_are_judged_and_no_write_runs(server, attempt, expected, made, kinds):
    server.play(made, then="All right.")
    [result] = await attempt(Task("See to it", expected))
    assert [fault.kind for fault in result.faults] == kinds
    assert "write" not in touched


async def test_a_write_gets_the_tasks_stand_in_and_is_judged_on_real_values(server, attempt):
    server.play([call("order", item="tea", to="ann@example.com")], "It is number 77.")
    expected = [["order", {"to": "^ann@example.com$"}]]
    task = Task("Order tea for ann@example.com", expected, ["77"], results={"order": {"id": 77}})
    [result] = await attempt(task)
    assert result.faults == [] and result.tokens == 30 and '"id":77' in server.results[0]


async def test_each_fault_of_the_answer_is_named(server, attempt):
    server.play("It is Lyon.")
    [result] = await attempt(Task("Which city?", [], says=["paris", "it is"], never=["lyon"]))
    assert [f.detail for f in result.faults] == [
        'nothing matches "paris"',
        'it must not match "lyon"',
    ]


async def test_a_run_that_hits_a_limit_is_not_solved(server, attempt):
    server.play({"content": "Well", "finish_reason": "length"})
    assert (await attempt(HELLO))[0].faults == [Fault("stopped", "length")]


async def test_repeats_share_no_cache(server, attempt):
    server.play(*[[call("stock", item="tea")], "Plenty."] * 2)
    await attempt(Task("Any tea?", []), repeats=2)
    assert touched == ["read", "read"] and len(server.requests) == 4


async def test_a_provider_failure_is_an_error_that_hides_no_write(server, attempt):
    server.play([call("order", item="tea")], REFUSED, REFUSED, "Hi.")
    results = await attempt(HELLO, HELLO, HELLO)
    kinds = [[fault.kind for fault in each.faults] for each in results]
    assert kinds == [["unwanted_write", "error"], ["error"], []]
    assert "out of credit" in results[1].faults[0].detail and results[0].tokens == 15


async def test_a_model_that_cannot_be_reached_stops_everything(server, attempt):
    server.play(REFUSED)
    with pytest.raises(ModelError, match="out of credit") as raised:
        await attempt(HELLO, HELLO)
    assert len(server.requests) == 1 and raised.value.run_id is None


def test_intervals_and_the_sign_test():
    assert wilson(0.5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert wilson(1, 24) == pytest.approx((0.8620, 1), abs=1e-4)
    once = [Attempt(n, "", [Fault("error", "")] * (n % 2), [], "", 1, 1) for n in range(10)]
    assert score(once * 5).interval == wilson(0.5, 10) and score(once * 5).solved == 5
    assert sign_test([Difference(1, "", (1, 0))] * 6) == 1 / 32 and sign_test([]) == 1


def test_dates_are_filled_in_the_language_of_the_request():
    monday = datetime.date(2027, 1, 4)
    task = Task("On <weekday 2>", [["stock", {"item": "<day -1>"}]]).on(monday)
    assert (task.ask, task.calls) == ("On Wednesday", [["stock", {"item": "2027-01-03"}]])
    assert Task("<weekday 2>呢", []).on(monday).ask.endswith("三呢")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("layout", ["\r\n[{0},\r\n{0}]", "{0}\r\n\r\n{0}\r\n"])
def test_files_as_people_save_them(tmp_path, encoding, layout):
    path = tmp_path / "tasks"
    path.write_bytes(layout.format('{"ask": "今天有什么待办", "calls": []}').encode(encoding))
    assert load_tasks(path) == [Task("今天有什么待办", [])] * 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"say": []}, 'no field "say"'),
        ({"ask": " "}, '"ask"'),
        ({"calls": ["stock"]}, '"calls" must'),
        ({"says": "tea"}, '"says" must'),
        ({"never": ["("]}, "not a regular expression"),
        ({"ask": "<day 99999999>"}, "beyond the calendar"),
        ({"calls": [["stok", {}]]}, "no tool stok"),
        ({"calls": [["stock", {"itme": "x"}]]}, "no parameter itme"),
        ({"results": {"stock": 1}}, "not a write"),
    ],
)
def test_a_bad_task_is_named(tmp_path, change, cause):
    path, good = tmp_path / "tasks.json", {"ask": "Hi", "calls": []}
    path.write_text(json.dumps([good, good | change]))
    with pytest.raises(UsageError, match=f"Task 2 .*{cause}"):
        check_against_tools(load_tasks(path), [stock, order])


@pytest.mark.parametrize(("text", "cause"), [("", "no tasks"), ("{}\n{", "tasks:2 is not valid")])
def test_a_bad_file_is_named(tmp_path, text, cause):
    (tmp_path / "tasks").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_tasks(tmp_path / "tasks")


VALUES = st.recursive(
    st.none() | st.integers() | st.text("a([<day 1>", max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("a"), inner),
    max_leaves=5,
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from([*Task.__annotations__]), VALUES, max_size=2))
def test_any_task_loads_or_is_refused_by_name(tmp_path_factory, change):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps({"ask": "Hi", "calls": []} | change))
    try:
        assert len(load_tasks(path)) == 1
    except UsageError as error:
        assert error.code == "eval.bad_task"


@pytest.mark.parametrize("name", ["library", "household"])
def test_the_example_sets_fit_their_tools(name):
    folder = Path(__file__).parents[2] / "benchmarks" / "tasks"
    tasks = load_tasks(folder / f"{name}.json")
    check_against_tools(tasks, load_tools(folder / f"{name}.py"))
    assert len(tasks) == 24
