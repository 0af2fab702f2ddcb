"""Every request here goes to a loopback server of the test's own."""

import base64
import contextlib
import datetime
import gzip
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest

from steadyhand import Agent, Context, OutcomeUnknown, ToolError
from steadyhand.toolkits.http import Host, Http
from tests.scripted import call

CONTEXT = Context("run", "key-1", datetime.datetime.now(datetime.UTC), "en")
TOKEN = "tok/en+4242=secret"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.command, self.path, self.headers, body))
        with contextlib.suppress(ConnectionError):
            self.server.routes[self.path](self)

    do_GET = do_POST = do_PUT = do_DELETE = answer


def reply(body=b"", kind="text/plain", status=200, **headers):
    def send(handler):
        handler.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(body.encode() if isinstance(body, str) else body)

    return send


def drip(handler):
    reply()(handler)
    for _ in range(100):
        handler.wfile.write(b"x")
        time.sleep(0.05)


@contextlib.contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.routes, site.seen = {}, []
        site.host = f"127.0.0.1:{site.server_port}"
        site.url = f"http://{site.host}"
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.shutdown()


@pytest.fixture
def site():
    with serving() as running:
        yield running


@pytest.fixture
def other():
    with serving() as running:
        yield running


@pytest.fixture(autouse=True)
def every_name_is_loopback(monkeypatch):
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: real("127.0.0.1", *a, **k))
    monkeypatch.setenv("SITE_TOKEN", TOKEN)


def with_token(host):
    return Host(host, {"Authorization": "Bearer ${SITE_TOKEN}"})


async def fetch(site, route, hosts=None, **options):
    site.routes["/"] = route
    return await Http(hosts or [site.host], **options).fetch_url(CONTEXT, site.url)


async def send(site, route, method="POST", **options):
    site.routes["/"] = route
    return await Http([site.host], **options).send_http_request(CONTEXT, method, site.url, "{}")


def test_tools_exist_only_with_hosts_and_name_them():
    assert list(Http([])) == []
    tools = list(Http([with_token("a.example"), "*.b.example"]))
    assert [each.effect for each in tools] == ["read", "write"]
    assert all(each.description.endswith("a.example, *.b.example.") for each in tools)


async def test_a_read_runs_and_a_write_waits_then_runs_once(server, site):
    site.routes = {"/a": reply('{"n": 1}', "application/json"), "/b": reply(status=201)}
    write = call("send_http_request", method="POST", url=f"{site.url}/b", body='{"t":"会议"}')
    server.play([call("fetch_url", url=f"{site.host}/a")], [write], "Done.")
    agent = Agent(server.model(), [Http([with_token(site.host)])])
    run = await agent.run("Go")
    assert run.calls[0].result == {"status": 200, "data": {"n": 1}}
    assert run.pending[0].preview == f'Send POST {site.url}/b (json): {{"t":"会议"}}'
    assert len(site.seen) == 1
    await agent.resume(run.id, approve=[run.pending[0].id])
    [(_, _, headers, body)] = site.seen[1:]
    assert json.loads(body) == {"t": "会议"} and headers["Idempotency-Key"]
    assert headers["Authorization"] == f"Bearer {TOKEN}" and TOKEN not in str(server.requests)


async def test_a_body_given_as_an_object_is_sent_as_json(server, site):
    site.routes["/"] = reply()
    server.play([call("send_http_request", method="PUT", url=site.url, body={"a": 1})], "Done.")
    await Agent(server.model(), [Http([site.host])], approve=lambda _: True).run("Go")
    assert json.loads(site.seen[0][3]) == {"a": 1}


async def test_an_impossible_write_is_refused_before_anyone_is_asked(server, site, other):
    server.play(
        [call("send_http_request", method="POST", url=other.url)],
        [call("send_http_request", method="POST", url=site.url, body="{")],
        "I could not.",
    )
    run = await Agent(server.model(), [Http([site.host])]).run("Go")
    assert not run.pending and site.seen == other.seen == []
    assert "not allowed" in server.results[0] and "not valid JSON" in server.results[1]


async def test_a_lost_write_waits_for_a_person(server, site):
    site.routes["/"] = lambda handler: None
    server.play([call("send_http_request", method="POST", url=site.url)])
    run = await Agent(server.model(), [Http([site.host])], approve=lambda _: True).run("Go")
    assert (run.status, len(run.pending), len(site.seen)) == ("waiting", 1, 1)


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
@pytest.mark.parametrize("route", [lambda _: None, lambda _: time.sleep(1), reply(status=504)])
async def test_an_unanswered_write_is_unknown_and_sent_once(site, method, route):
    with pytest.raises(OutcomeUnknown):
        await send(site, route, method, timeout=0.3)
    assert len(site.seen) == 1


async def test_a_write_that_never_connected_has_failed():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ToolError, match="failed"):
            await Http([host]).send_http_request(CONTEXT, "POST", host)


async def test_a_write_with_a_good_status_has_happened_whatever_the_body(site):
    result = await send(site, reply("cut", Content_Length="99"))
    assert result["status"] == 200 and "not read" in result["note"]


async def test_a_write_is_never_redirected(site):
    with pytest.raises(ToolError, match="not sent again"):
        await send(site, reply(status=307, Location="/next"))
    assert "/next" in (await send(site, reply(status=303, Location="/next")))["note"]
    assert [path for _, path, _, _ in site.seen] == ["/", "/"]


async def test_a_name_that_resolves_to_a_private_address_needs_the_flag(site, other):
    name = f"wiki.test:{site.server_port}"
    site.routes["/"] = reply("hello")
    with pytest.raises(ToolError, match="private address"):
        await Http([name]).fetch_url(CONTEXT, f"http://{name}")
    with pytest.raises(ToolError, match="private address"):
        await fetch(other, reply(status=302, Location=f"http://{name}"), [other.host, name])
    assert site.seen == []
    for host in (Host(name, allow_private=True), Host(f"localhost:{site.server_port}")):
        assert (await Http([host]).fetch_url(CONTEXT, f"http://{host.host}"))["text"] == "hello"


async def test_redirects_keep_to_the_list_and_carry_no_credentials_or_cookies(site, other):
    other.routes["/"] = reply("there")
    away = reply(status=302, Location=other.url, Set_Cookie="a=b")
    with pytest.raises(ToolError, match="not allowed"):
        await fetch(site, away)
    hosts = [with_token(site.host), other.host]
    with pytest.raises(ToolError, match="carried credentials"):
        await fetch(site, reply(status=302, Location=f"{other.url}/?t={quote(TOKEN)}"), hosts)
    assert other.seen == []
    assert await fetch(site, away, hosts) == {"url": other.url, "status": 200, "text": "there"}
    assert not {"Authorization", "Cookie"} & set(other.seen[0][2])
    with pytest.raises(ToolError, match="more than 5"):
        await fetch(site, reply(status=302, Location="/"))


async def test_proxy_variables_are_ignored(site, other, monkeypatch):
    monkeypatch.setenv("http_proxy", other.url)
    monkeypatch.setenv("no_proxy", "")
    assert (await fetch(site, reply("direct")))["text"] == "direct" and other.seen == []


@pytest.mark.parametrize(
    "route",
    [
        reply(f"{TOKEN} {quote(TOKEN, safe='')} {base64.b64encode(TOKEN.encode()).decode()}"),
        reply(json.dumps({TOKEN: [TOKEN]}).replace("t", "\\u0074"), "application/json"),
        reply(f"<p>{TOKEN.replace('t', '&#116;')}", "text/html"),
        reply(f"bad token {TOKEN}", status=401),
    ],
)
async def test_echoed_credentials_are_scrubbed(site, route):
    try:
        shown = str(await fetch(site, route, [with_token(site.host)]))
    except ToolError as error:
        shown = str(error)
    assert "[CREDENTIAL]" in shown and "4242" not in shown and "dG9r" not in shown


@pytest.mark.parametrize(("value", "cause"), [("", "SITE_TOKEN"), ("a\nb: c", "line break")])
async def test_an_unusable_variable_is_named(site, monkeypatch, value, cause):
    monkeypatch.setenv("SITE_TOKEN", value)
    with pytest.raises(ToolError, match=cause):
        await fetch(site, reply(), [with_token(site.host)])


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        (reply(b"x" * 5_000_001), "larger than 5 MB"),
        (reply(gzip.compress(bytes(20_000_000), 1), Content_Encoding="gzip"), "larger than 5 MB"),
        (reply("not gzip", Content_Encoding="gzip"), "failed"),
        (reply("cut", Content_Length="99"), "failed"),
        (lambda handler: handler.wfile.write(b"not http\r\n\r\n"), "failed"),
        (reply("<h1>Gone</h1>", "text/html", 404), "HTTP 404. Gone"),
    ],
)
async def test_bad_replies_name_their_cause(site, route, cause):
    with pytest.raises(ToolError, match=cause):
        await fetch(site, route)


async def test_the_time_cap_covers_a_slow_body(site):
    with pytest.raises(ToolError, match=r"within 0\.3 seconds"):
        await fetch(site, drip, timeout=0.3)


PAGE = """<title>T</title><style>p{}</style><script>x("<p>")</script><![odd]><h1>Big
  news</h1><ul><li>a &amp; <b>b</b></ul><table><tr><td>1<td>2</table><pre>  x</pre>AT&T"""


@pytest.mark.parametrize(
    ("route", "expected"),
    [
        (reply(PAGE, "text/html"), {"text": "T\nBig news\n- a & b\n| 1 | 2\n  x\nAT&T"}),
        (reply("會議".encode("big5"), "text/plain; charset=big5"), {"text": "會議"}),
        (reply("<meta charset=big5>會議".encode("big5"), "text/html"), {"text": "會議"}),
        (reply("明天开会".encode("gbk"), "text/plain; charset=odd"), {"text": "明天开会"}),
        (reply(gzip.compress(b"[1]"), Content_Encoding="gzip"), {"data": [1]}),
        (reply("{oops", "application/json"), {"text": "{oops"}),
        (reply(b"\x89PNG", "image/png"), {"note": "Not text: image/png, 4 bytes."}),
    ],
)
async def test_bodies_become_readable(site, route, expected):
    assert await fetch(site, route) == {"status": 200, **expected}
