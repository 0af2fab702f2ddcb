import base64
import json

import pytest

from steadyhand import Agent, Image, Limits, Model, UsageError, tool
from tests.scripted import Raw, call

# Its base64 holds what would be masked in text.
PNG = b"\x89PNG\r\n\x1a\n0" + base64.b64decode("/13812345678/AAA") + bytes(9000)
DATA = base64.b64encode(PNG).decode()
URL = "https://example.com/a.jpg"


@tool(effect="read", cache=60)
def look():
    return {"shot": Image(PNG), "phone": "13912345678"}


def test_the_kind_comes_from_the_bytes(tmp_path):
    path = tmp_path / "photo.jpg"
    path.write_bytes(PNG)
    url = f"data:image/png;base64,{DATA}"
    assert {Image(each).url for each in (path, str(path), PNG, url.replace("png", "gif"))} == {url}


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: Image(b"%PDF-1.7"), "not a PNG"),
        (lambda: Image("missing.png"), "missing.png cannot be read"),
        (lambda: Image(PNG + bytes(20 * 2**20)), "20 MB"),
        (lambda: Agent().run_sync("Hi", images=["a.png"]), "Image"),
        (lambda: Agent().run_sync("Hi", images=[Image(PNG)] * 21), "more than 20"),
    ],
)
def test_a_bad_image_is_refused(make, why):
    with pytest.raises(UsageError, match=why):
        make()


def test_images_survive_a_resume_and_the_cache_untouched(server, agent, office):
    viewer = agent(look, office.add_todo)
    for cached in (False, True):
        server.play([call("look")], [call("add_todo", title="a")], "Okay.")
        run = viewer.run_sync("See", images=[Image(PNG), Image(URL)])
        run = viewer.resume_sync(run.id, deny=[run.pending[0].id])
        assert server.sent.count(DATA) == 2 and URL in server.sent
        assert "13912345678" not in server.sent and run.calls[0].cached is cached
        assert run.calls[0].result["shot"] == repr(Image(PNG))


def test_old_images_go_before_any_text(server, agent):
    server.play(then="Okay.")
    viewer = agent(limits=Limits(window=8000))
    for turn in range(4):
        viewer.run_sync(f"Picture {turn}", images=[Image(PNG)], session="s")
    assert server.sent.count(DATA) == 1 and "Picture 0" in server.sent and len(server.requests) == 4


def test_anthropic(server):
    use = {"type": "tool_use", "id": "t1", "name": "look", "input": {}}
    server.play(Raw({"content": [use]}), Raw({"content": [{"type": "text", "text": "Okay."}]}))
    model = Model("anthropic:m", base_url=server.url, api_key="test")
    Agent(model, [look]).run_sync("See", images=[Image(URL)])
    asked, _, results = server.requests[-1]["messages"]
    assert asked["content"][0] == {"type": "image", "source": {"type": "url", "url": URL}}
    source = results["content"][0]["content"][0]["source"]
    assert source == {"type": "base64", "media_type": "image/png", "data": DATA}


def test_responses(server):
    use = {"type": "function_call", "call_id": "c1", "name": "look", "arguments": "{}"}
    said = {"type": "message", "content": [{"text": "Okay."}]}
    server.play(Raw({"output": [use]}), Raw({"output": [said]}))
    model = Model("openai-responses:m", base_url=server.url, api_key="test")
    Agent(model, [look]).run_sync("See", images=[Image(URL)])
    asked, _, result = server.requests[-1]["input"]
    assert asked["content"][0] == {"type": "input_image", "image_url": URL, "detail": "auto"}
    assert [part["type"] for part in result["output"]] == ["input_image", "input_text"]
    assert DATA in json.dumps(result)
