import datetime
import os
import socket
import subprocess
import sys

import httpx
import pytest
from starlette.testclient import TestClient

from steadyhand import Agent, UsageError
from steadyhand.assistant.guests import GuestHome
from steadyhand.assistant.home import Home
from steadyhand.assistant.toolkits import built_in_tools
from steadyhand.toolkits.mail import Draft, Mail
from steadyhand.toolkits.todos import Todos
from steadyhand.web import create_app, stretches
from tests.cli.command import steadyhand
from tests.examples_runner import EXAMPLES
from tests.scripted import call

TOKENS = {"token-of-the-default-user": None, "token-of-the-user-ann": "ann"}
OWNER, ANN = ({"Authorization": f"Bearer {token}"} for token in TOKENS)


@pytest.fixture
def own_app(server, office, tmp_path):
    """A client of `create_app`, in this process."""

    def make(**options):
        agent = Agent(server.model(), office.tools, store=tmp_path / "runs.db")
        app = create_app(agent, **{"store": tmp_path / "runs.db", "tokens": TOKENS, **options})
        return TestClient(app, "http://localhost", headers=OWNER)

    return make


def code(response):
    return response.status_code, response.json()["error"]["code"]


def test_every_route_but_two_needs_a_token(shared_site):
    api, is_open = shared_site.client(), set()
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        for method in methods:
            for wrong in ("", f"Bearer {shared_site.token[:-1]}", f"Basic {shared_site.token}"):
                response = api.request(method, path.format(id=1), headers={"Authorization": wrong})
                if response.status_code != 401:
                    is_open.add(path)
    assert is_open == {"/api/health", "/api/words"}


@pytest.mark.parametrize(("mine", "theirs"), [(OWNER, ANN), (ANN, OWNER)])
def test_a_run_is_its_users_alone(own_app, server, office, mine, theirs):
    server.play([call("get_todos", date="2031-05-06")], [call("add_todo", title="Secret")], "Hi.")
    with own_app() as api:
        run = api.post("/api/runs", json={"text": "Secret", "session": "s"}, headers=mine).json()
        path, approval = f"/api/runs/{run['id']}", {"approve": [run["pending"][0]["id"]]}
        refusals = [api.get(path + end, headers=theirs) for end in ("", "/events", "/timeline")]
        refusals += [
            api.post(path + e, json=approval, headers=theirs) for e in ("/resume", "/cancel")
        ]
        assert {code(each) for each in refusals} == {(404, "web.no_such_run")}
        lists = ["conversations", "runs", "runs?session=s", "pending", "calls", "statistics"]
        for name in [*lists, f"calls?run={run['id']}"]:
            assert api.get(f"/api/{name}", headers=mine).json() != []
            assert api.get(f"/api/{name}", headers=theirs).json() == []
        api.post("/api/runs", json={"text": "Hi", "session": "s"}, headers=theirs)
        assert "Secret" not in server.sent and len(office.ran) == 1
        assert api.get(path, headers=mine).json() == run


def test_data_is_its_users_alone_and_rooms_are_shared(shared_site):
    owner, ann, bob = map(shared_site.client, (None, "ann", "bob"))
    store, when = shared_site.home / "data.db", {"date": "2031-07-01", "time": "10:00"}
    Todos(store).add("Ann's", datetime.date(2031, 7, 1), user="ann")
    kept, deleted = (Mail(store).add(Draft("a@example.com", s, "."), user="ann") for s in "ab")
    Mail(store).delete(deleted["id"], user="ann")
    shared_site.model.play(
        [call("list_events", date=when["date"]), call("find_free_rooms", **when)],
        [call("book_room", room="Pine", **when)],
        "Booked.",
    )
    run = ann.post("/api/runs", json={"text": "Book a meeting room"}).json()
    path, approval = f"/api/runs/{run['id']}/resume", {"approve": [run["pending"][0]["id"]]}
    [trashed] = ann.get("/api/trash").json()
    for other in (owner, bob):
        assert other.post(path, json=approval).status_code == 404
        assert other.put(f"/api/drafts/{kept['id']}", json={"body": "x"}).status_code == 404
        assert other.post(f"/api/drafts/{kept['id']}/send").status_code == 404
        assert other.post(f"/api/trash/{trashed['id']}/restore").status_code == 404
    assert [bob.get(f"/api/{name}").json() for name in ("todos", "drafts", "trash")] == [[]] * 3
    assert bob.get("/api/day").json()["events"] == [] != owner.get("/api/day").json()["events"]
    assert [todo["title"] for todo in ann.get("/api/todos").json()] == ["Ann's"]
    assert ann.post(path, json=approval).json()["status"] == "done"
    for api in (ann, bob):
        [booking] = api.get("/api/day", params={"date": when["date"]}).json()["bookings"]
        assert (booking["room"], booking["mine"]) == ("Pine", api is ann)
    assert ann.post(f"/api/trash/{trashed['id']}/restore").json()["restored"] == "b"
    assert code(ann.post(f"/api/drafts/{kept['id']}/send")) == (400, "web.guest_mail")


def test_guests_have_none_of_the_owners_accounts_or_folders(tmp_path):
    Home().file("settings.toml").write_text(
        f"folders = ['{tmp_path}']\n[calendar]\nurl = 'http://127.0.0.1:9/'\n", encoding="utf-8"
    )
    owners, guests = ({tool.name for tool in built_in_tools(h)} for h in (Home(), GuestHome()))
    assert "read_file" in owners - guests and GuestHome().settings.calendar is None


def test_a_draft_is_edited_and_sent_once(shared_site):
    api = shared_site.client()
    draft = Mail(shared_site.home / "data.db").add(Draft("a@example.com", "Old", "Text"))
    path = f"/api/drafts/{draft['id']}"
    assert api.put(path, json={"to": "no address"}).status_code == 400
    api.put(path, json={"to": "nobody@example.com"})
    assert api.post(f"{path}/send").status_code == 400
    api.put(path, json={"to": "a@example.com", "subject": "新主题"})
    assert api.post(f"{path}/send").json()["status"] == "sent"
    assert code(api.post(f"{path}/send")) == (409, "mail.already_sent")
    assert [each["Subject"] for each in shared_site.smtp.messages].count("新主题") == 1


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "[::1]:8765", "Origin": "http://[::1]:8765"}, 200),
        ({"Host": "Chat.example", "Origin": "https://chat.example"}, 200),
        ({"Origin": "https://chat.example"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin(own_app, headers, status):
    assert own_app(hosts=["chat.example"]).get("/api/me", headers=headers).status_code == status


def test_the_page_may_load_nothing_from_elsewhere(own_app):
    api = own_app()
    policy = api.get("/").raise_for_status().headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy
    assert api.get("/docs").status_code == api.get("/redoc").status_code == 404


def test_size_and_rate_are_limited(own_app):
    api, body = own_app(body_bytes=100, requests_per_minute=3), b" " * 101
    for content in (body, iter([body[:60], body[60:]])):
        assert code(api.post("/api/runs", content=content)) == (413, "web.too_large")
    answers = [api.get("/api/me", headers={"Accept-Language": "zh-CN"}) for _ in range(7)]
    refused = next(each for each in answers if each.status_code == 429)
    assert int(refused.headers["Retry-After"]) <= 60 and "重试" in refused.text
    assert api.get("/api/me", headers=ANN).json()["user"] == "ann"


def test_only_so_many_finished_streams_are_kept(own_app, server, monkeypatch):
    monkeypatch.setattr(stretches, "_KEPT_STRETCHES", 1)
    server.play(then="Hello.")
    with own_app() as api:
        runs = [api.post("/api/runs", json={"text": "Hi"}).json() for _ in range(2)]
        old, new = (api.get(f"/api/runs/{run['id']}/events").text for run in runs)
    assert "TEXT_MESSAGE" in new and "TEXT_MESSAGE" not in old and "Hello." in old


def test_mistakes_in_setting_up_are_named(own_app, server, tmp_path):
    for tokens in ({}, {"short": None}, {"ann": "a-token-in-the-wrong-place"}, {"x" * 20: ""}):
        with pytest.raises(UsageError):
            own_app(tokens=tokens)
    server.play("Hello.")
    with own_app(store=tmp_path / "other.db") as api:
        assert code(api.post("/api/runs", json={"text": "Hi"})) == (500, "web.other_store")


def test_a_taken_port_and_a_missing_extra_are_named(server, tmp_path):
    assert "--port" in steadyhand("serve", "--port", server.server_port, status=1).stderr
    (tmp_path / "fastapi.py").write_text("raise ImportError(name='fastapi')")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    done = steadyhand("serve", status=1, env={**os.environ, "PYTHONPATH": path})
    assert 'pip install ".[app]"' in done.stderr


def test_the_example_mounts_an_agent_in_another_app(server, tmp_path):
    server.play([call("order", product="pen", count=3)], "Ordered.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    model = {"STEADYHAND_MODEL": "test-model", "STEADYHAND_BASE_URL": server.url}
    with subprocess.Popen(
        [sys.executable, EXAMPLES / "web.py"],
        cwd=tmp_path,
        env={**os.environ, **model, "PORT": port},
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            url, token = process.stdout.readline().split()[-1].split("#token=")
            headers, patient = {"Authorization": f"Bearer {token}"}, httpx.HTTPTransport(retries=6)
            with httpx.Client(base_url=url, headers=headers, transport=patient, timeout=60) as api:
                assert "<html" in api.get("").text and api.get("api/me").json()["views"] == []
                messages = [{"role": "user", "content": "Order 3 pens"}]
                answer = api.post("v1/chat/completions", json={"messages": messages}).text
                [waiting] = api.get("api/pending").json()
                assert f"{url}#approve={waiting['id']}" in answer
                api.post(f"api/runs/{waiting['run_id']}/resume", json={"approve": [waiting["id"]]})
        finally:
            process.kill()
    assert server.results == ["Ordered 3 × pen for ann."]
