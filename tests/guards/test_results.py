import json
import re

import pytest

from steadyhand import Agent, tool
from steadyhand.guards.results.rows import listing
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


@pytest.mark.parametrize("value", [None, "", [], {}, {"items": [], "total": 0}])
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
