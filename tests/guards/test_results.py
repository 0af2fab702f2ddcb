import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadyhand import Agent, tool
from steadyhand.guards.results.rows import is_empty, listing
from tests.scripted import call

ROWS = [{"id": n, "status": "open" if n % 4 else "late"} for n in range(2000)]


def agent_for(server, value, **options):
    def fetch():
        """Fetch it."""
        return value

    return Agent(server.model(), [tool(fetch, effect="read")], **options)


async def shown(server, value):
    server.play([call("fetch")], "Okay.", then="Okay.")
    await agent_for(server, value).run("Go")
    return server.results[0]


def read_on(**arguments):
    def reply(request):
        handle = re.search(r"handle (r[0-9a-f]{6})", json.dumps(request["messages"]))[1]
        return [call("read_stored_result", handle=handle, **arguments)]

    return reply


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0, 0),
        ([1, 2], {"total": 2, "items": [1, 2]}),
        ("[1, 2]", {"total": 2, "items": [1, 2]}),
        ({"todos": ["a"]}, {"todos_count": 1, "todos": ["a"]}),
        ({"total": 50, "items": [1]}, {"total": 50, "items": [1]}),
    ],
)
async def test_short_results_state_their_total(server, value, expected):
    assert json.loads(await shown(server, value)) == expected
    assert len(server.requests[-1]["tools"]) == 1


@pytest.mark.parametrize("value", [None, "", "null", [], {}, {"items": [], "total": 0}])
async def test_empty_results_say_so(server, value):
    assert "Nothing was found" in json.loads(await shown(server, value))["note"]


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("Todos:\n- a\n  more\n- b", 2),
        ("1、买菜\n2、开会\n3、写周报", 3),
        ("Staff\nid,name\n1,Li\n2,Wu", 2),
        ("| a | b |\n|---|---|\n| x | y |", 1),
        ("Showing 2 of 50\na.txt\nb.txt", 50),
        ("It rained. We stayed in.\nThen it cleared.", None),
        ("Name: Li\nCity: Xi'an", None),
        ("id: 1\nname: Li\n\nid: 2\nname: Wu", 2),
        ("Buy milk.\nCall the bank.\nWrite the report.", 3),
        ('[{"tel": [PHONE_123abc]}, {"tel": null}]', 2),
    ],
)
def test_totals_of_text(text, total):
    assert getattr(listing(text), "total", None) == total


async def test_a_long_list_is_filtered_in_a_later_turn_of_another_agent(server, tmp_path):
    store = tmp_path / "runs.db"
    server.play([call("fetch")], "Okay.", read_on(field="status", equals="late"), "Okay.")
    run = await agent_for(server, ROWS, store=store).run("Go", session="s")
    await agent_for(server, None, store=store).run("The late ones?", session="s")
    overview, page = map(json.loads, server.results)
    assert run.calls[0].result == ROWS
    assert (overview["total"], overview["counts"]) == (
        2000,
        {"status": {"open": 1500, "late": 500}},
    )
    assert page["total"] == 500
    assert page["items"] == ROWS[::4][: page["next_offset"]]
    assert max(map(len, server.results)) <= 8000


async def test_a_clipped_cell_is_read_by_its_path(server):
    body = "It goes on. " * 2000 + "The end."
    server.play([call("fetch")], read_on(path="body", offset=20_000), "Okay.")
    await agent_for(server, {"title": "Report", "body": body}).run("Go")
    assert "at path body" in server.results[0]
    assert server.results[1].startswith(body[20_000:])
    assert max(map(len, server.results)) <= 8000


async def test_a_result_past_a_limit_is_refused(server):
    assert "64 levels" in await shown(server, json.loads("[" * 70 + "]" * 70))
    assert "size limit" in await shown(server, "x" * (64 * 2**20 + 1))


async def page_of(server, value, **arguments):
    server.play([call("fetch")], read_on(**arguments), then="Okay.")
    await agent_for(server, value).run("Go")
    return server.results[1]


async def test_rows_are_kept_by_what_they_contain(server):
    page = json.loads(await page_of(server, ROWS, contains="LATE", offset=499))
    assert (page["total"], page["items"]) == (500, [ROWS[1996]])


async def test_text_is_searched(server):
    text = "It goes on. " * 2000 + "Here is the Needle."
    page = json.loads(await page_of(server, text, contains="needle"))
    assert page["total"] == 1
    assert page["items"][0]["text"] == text[page["items"][0]["offset"] :]


async def test_long_lines_are_counted_by_column_and_read_raw(server):
    text = "\n".join(f"order {row['id']} ({row['status']})" for row in ROWS)
    page = json.loads(await page_of(server, text, field="column_2", equals="late"))
    assert json.loads(server.results[0])["counts"] == {"column_2": {"open": 1500, "late": 500}}
    assert page["total"] == 500
    assert (await page_of(server, text, raw=True, offset=15)).startswith(text[15:5000])


@pytest.mark.parametrize(
    ("value", "arguments", "message"),
    [
        (ROWS, {"offset": -1}, "offset of 0 or more"),
        (ROWS, {"offset": 2000}, "past the end"),
        (ROWS, {"equals": "late"}, "equals needs a field"),
        (ROWS, {"field": "state", "equals": "late"}, "id, status"),
        (ROWS, {"contains": "lost"}, "Nothing matches"),
        (ROWS, {"path": "3.body"}, "nothing at path 3.body"),
        ("Word. " * 2000, {"field": "a", "equals": "b"}, "without fields"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
async def test_a_query_that_fits_nothing_is_explained(server, value, arguments, message):
    assert message in await page_of(server, value, **arguments)


async def test_an_unknown_handle_is_explained(server):
    server.play([call("fetch")], [call("read_stored_result", handle="r0")], "Okay.")
    await agent_for(server, ROWS).run("Go")
    assert "No result has this handle" in server.results[1]


async def test_a_write_that_returns_nothing_is_done(server):
    def save() -> None:
        """Save it."""

    server.play([call("save")], "Done.")
    run = await Agent(server.model(), [save], approve=lambda _: True).run("Save it")
    assert (server.results, run.text) == (["Done."], "Done.")


async def test_a_tool_named_for_a_list_states_its_lines(server):
    def list_mail():
        """List the mail."""
        return "Ann: Budget\nRaj: Lunch"

    server.play([call("list_mail")], "Okay.")
    await Agent(server.model(), [tool(list_mail, effect="read")]).run("Go")
    assert server.results[0].endswith("(Lines in total: 2)")


TITLES = st.lists(st.sampled_from(["Buy milk", "交房租", "Fix bug 12", "Q3 plan"]), min_size=2)
LAYOUTS = ["- {t}", "{n}. {t}", "{n}、{t}", "[ ] {t}", "id: {n}\nname: {t}\n", '{{"t": "{t}"}}']


@given(
    TITLES,
    st.sampled_from(LAYOUTS),
    st.sampled_from(["", "Todos:\n", "\ufeff# 待办\n\n"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_a_list_has_its_total_in_any_layout(titles, layout, heading, newline):
    text = heading + "\n".join(layout.format(n=n, t=t) for n, t in enumerate(titles, 1))
    assert listing(text.replace("\n", newline)).total == len(titles)


KEYS = st.sampled_from(["items", "data", "total", "meta", "price", "qty", "todos", "error", ""])
TEXTS = st.lists(st.sampled_from([*'\n\n\r|,\t"-:=[]{}1共 a', "id", "Found 9", "---"])).map("".join)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(DATA | TEXTS)
def test_any_result_has_a_total_that_covers_its_rows(value):
    if found := listing(value):
        assert found.total >= len(found.rows)
        assert not (found.rows and is_empty(value))


@given(st.lists(st.fixed_dictionaries({"id": st.integers()}), min_size=1), st.integers(0, 99))
def test_a_wrapped_list_has_the_total_that_its_tool_states(rows, more):
    total = len(rows) + more
    for value in ({"total": total, "todos": rows}, {"data": {"list": rows}, "count": total}):
        assert listing(value) == listing(json.dumps(value))
        assert (listing(value).rows, listing(value).total) == (rows, total)
