import asyncio
import pickle
import subprocess
import sys
import time
from email.utils import formatdate
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from steadyhand.errors import ModelError, UsageError
from steadyhand.models import Model, client, embedded, transport
from steadyhand.models.addresses import proxy_for
from steadyhand.models.failures import classify
from tests.models.asking import Sink, error, request
from tests.scripted import Raw, ScriptedServer, chunk

BEGUN, DONE = chunk({"content": "Su"}), b"data: [DONE]\n\n"
NESTED = {"a": {}}
for _ in range(70):
    NESTED = {"a": NESTED}


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The waits between attempts, recorded and skipped."""
    asked = []

    async def sleep(seconds):
        asked.append(seconds)

    monkeypatch.setattr(client, "asyncio", SimpleNamespace(sleep=sleep))
    return asked


def broken(piece):
    return Raw(pieces=[BEGUN, piece, DONE])


@pytest.mark.parametrize(
    ("response", "code", "requests", "words"),
    [
        (error(401, "Wrong key sk-very-secret"), "unauthorized", 1, "Wrong key"),
        (error(429, "insufficient_quota"), "no_credit", 1, ""),
        (error(429, "insufficient_quota, see #token-limit"), "rate_limited", 4, ""),
        (error(429, "Rate limit exceeded: free-models-per-day"), "no_credit", 1, ""),
        (error(429, "slow down", **{"Retry-After": "900"}), "long_wait", 1, "900"),
        (error(429, "Please try again in 7m12.5s"), "long_wait", 1, "432"),
        (error(503, "no", **{"x-should-retry": "false"}), "unavailable", 1, ""),
        (error(400, "tool_use_failed"), "unavailable", 4, ""),
        (error(200, "no route"), "rejected", 1, "no route"),
        (error(307, "", Location="/elsewhere"), "redirected", 1, ""),
        (Raw({"error": "Bad Request", "message": "no tools"}, 400), "rejected", 1, "no tools"),
        (Raw([{"error": {"message": "no model"}}], 404), "not_found", 1, "no model"),
        (Raw({"base_resp": {"status_code": 1008, "status_msg": "pay"}}), "no_credit", 1, "pay"),
        (Raw({"code": 500, "msg": "oops"}), "unavailable", 4, "oops"),
        (Raw("<html>Bad Gateway</html>", 502), "unavailable", 4, "Bad Gateway"),
        (Raw({"choices": [{"message": 7}]}), "unreadable", 2, ""),
        (Raw("[" * 999), "too_deep", 1, ""),
        ({"extra_content": NESTED}, "too_deep", 1, ""),
        (Raw({"padding": " " * 20_000}), "too_large", 1, ""),
        (Raw(pieces=[BEGUN] * 200), "too_large", 1, ""),
        (
            broken({"choices": [{"error": {"code": 502, "message": "gone"}}]}),
            "unavailable",
            4,
            "gone",
        ),
        (broken(b'event: error\ndata: {"message": "gone"}\n\n'), "rejected", 1, "gone"),
        (broken(b"event: error\ndata: overloaded\n\n"), "unavailable", 4, "overloaded"),
        (broken(b'error: {"code": 500, "message": "gone"}\n\n'), "unavailable", 4, "gone"),
        (broken(b'{"error": {"message": "gone"}}\n'), "rejected", 1, "gone"),
        (broken({"code": "Throttling", "message": "slow"}), "rate_limited", 4, "slow"),
        (Raw(pieces=[chunk({"content": "Su"}, "null")], cut=True), "interrupted", 4, ""),
        (Raw(pieces=[b": alive\n\n", 0.05] * 40), "timeout", 2, ""),
    ],
)
async def test_failures(server, monkeypatch, response, code, requests, words):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 10_000)
    timeout = 0.3 if code == "timeout" else 30
    model = server.play(then=response).model(api_key="sk-very-secret", timeout=timeout)
    with pytest.raises(ModelError) as raised:
        await model.reply(request(), sink := Sink())
    assert (raised.value.code, len(server.requests), sink.text) == (f"models.{code}", requests, "")
    assert words in str(raised.value)
    assert "very-secret" not in f"{raised.value}{vars(model)}{pickle.dumps(model)}"


@pytest.mark.parametrize(
    "wording",
    [
        "This model's maximum context length is 8192 tokens",
        "prompt is too long: 213462 tokens > 200000 maximum",
        "input length and `max_tokens` exceed context limit",
        "The input token count (1196265) exceeds the maximum",
        "This model's maximum prompt length is 131072",
        "Range of input length should be [1, 30720]",
        "Your request exceeded model token limit: 262144",
        "Total tokens of image and text exceed max message tokens",
        "tokens in request more than max tokens allowed",
        "prompt token count of 9000 exceeds the limit of 8000",
        "The prompt is longer than the maximum model length",
        "`inputs` tokens + `max_new_tokens` must be <= 4096",
        "Please reduce the length of the messages",
        "the request exceeds the available context size",
        "输入长度超过模型上限",
    ],
)
def test_every_wording_of_a_full_context(wording):
    for status in (200, 400, 403, 422, 500):
        assert classify(status, {"error": {"message": wording}}).code == "models.context_length"


def test_limits_that_only_sound_like_a_full_context():
    assert classify(429, "Input tokens per minute exceeded").code == "models.rate_limited"
    assert classify(400, "max_tokens exceeds the limit of 8192").code == "models.rejected"


async def test_the_wait_that_is_asked_for_is_kept(server, waits):
    headers = [
        {"Retry-After": "7"},
        {"Retry-After": "7", "retry-after-ms": "250"},
        {"Retry-After": formatdate(time.time() + 40, usegmt=True)},
    ]
    google = {"error": {"message": "Quota", "details": [{"retryDelay": "12s"}]}}
    server.play(*(error(429, "no", **each) for each in headers), Raw([google], 429), "Hi")
    assert (await server.model(retries=4).reply(request(), None)).text == "Hi"
    assert waits == [7, 0.25, pytest.approx(35, abs=5), 12]


async def test_a_dead_embedded_server_is_started_again(server, monkeypatch):
    with ScriptedServer() as dying:
        urls = [dying.play("One", then=Raw(pieces=[BEGUN], cut=True)).url, server.play("Two").url]

        async def start(name):
            return embedded.Endpoint(name, urls.pop(0), "key", True, {})

        monkeypatch.setattr(embedded, "start", start)
        model = Model("local")
        assert (await model.reply(request(), None)).text == "One"
        assert (await model.reply(request(), sink := Sink())).text == sink.text == "Two"


@pytest.fixture
def proxies(monkeypatch):
    for name in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{name}_proxy", raising=False)
        monkeypatch.delenv(f"{name}_proxy".upper(), raising=False)
    return lambda **values: [monkeypatch.setenv(f"{k}_proxy", v) for k, v in values.items()]


def test_which_proxy(proxies):
    proxies(https="127.0.0.1:7890", all="socks5://127.0.0.1:1080", no=".corp.test")
    assert proxy_for(urlsplit("https://api.test/v1")) == "http://127.0.0.1:7890"
    for host in ("a.corp.test", "localhost:1", "127.0.0.2", "[::1]", "[::ffff:127.0.0.1]"):
        assert proxy_for(urlsplit(f"https://{host}/v1")) is None
    with pytest.raises(UsageError, match="SOCKS"):
        proxy_for(urlsplit("http://api.test/v1"))


async def test_a_proxy_is_used_but_not_for_loopback(server, proxies, monkeypatch):
    with ScriptedServer() as proxy:
        proxies(http=proxy.play("Proxied").url.removesuffix("/v1"))
        assert (await server.play("Direct").model().reply(request(), None)).text == "Direct"
        monkeypatch.setattr("steadyhand.models.addresses.is_loopback", lambda host: False)
        assert (await server.model().reply(request(), None)).text == "Proxied"
        assert proxy.paths == [f"{server.url}/chat/completions"]


async def test_no_session_is_left_open(server):
    program = f"""if True:
        import asyncio, gc
        from steadyhand import Agent, Model
        agent = Agent(Model("m", base_url="{server.play(then="Hi").url}"))
        asyncio.run(agent.run("a"))
        agent.run_sync("b")
        (closed := asyncio.new_event_loop()).run_until_complete(agent.run("c"))
        closed.close()
        (left := asyncio.new_event_loop()).run_until_complete(agent.run("d"))
        gc.collect()
    """
    command = [sys.executable, "-c", program]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    assert (done.returncode, done.stderr, len(server.requests)) == (0, "", 4)
