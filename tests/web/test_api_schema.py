"""Generated and malformed requests. STEADYHAND_EXAMPLES sets how many for each operation."""

import json
import os

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.scripted import call

ODD = ["%00", "a%00b", "%ff%fe", "%ed%a0%80", "9" * 30, "9" * 5000, "-1", "²", "0001-01-01"]
ODD += ["9999-12-31", "0001-01-01T00:00:00%2B23:00", "9999-12-31T23:59:59", "1e400", "..%2f"]


def test_schemathesis_finds_no_server_error(shared_site):
    shared_site.model.play(then="Hello.")
    document = shared_site.client().get("/openapi.json").json()
    headers = {"Authorization": f"Bearer {shared_site.tokens['bob']}"}
    session = requests.Session()
    session.trust_env = False
    for result in schemathesis.openapi.from_dict(document).get_all_operations():
        cases = [result.ok().as_strategy(generation_mode=mode) for mode in GenerationMode]

        @settings(
            max_examples=int(os.environ.get("STEADYHAND_EXAMPLES", "3")),
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(cases[0] | cases[1])
        def check(case):
            # Not case.call(): it fails on urllib3-future, which the CalDAV client installs.
            parts = case.as_transport_kwargs(base_url=shared_site.url, headers=headers)
            response = session.send(requests.Request(**parts).prepare(), timeout=60)
            case.validate_response(response, [not_a_server_error, response_schema_conformance])

        check()


def test_odd_ids_and_filters_are_no_server_error(shared_site):
    api = shared_site.client()
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            for parameter in operation.get("parameters", []):
                for odd in ODD:
                    url = path.format(id=odd if parameter["in"] == "path" else 0)
                    url += f"?{parameter['name']}={odd}" if parameter["in"] == "query" else ""
                    assert api.request(method, url, json={}).status_code < 500, url[:100]
    assert {api.get(f"/{odd}").status_code for odd in ODD} == {404}


def test_odd_bodies_are_no_server_error(shared_site):
    api, texts = shared_site.client(), ["\0", "\ud800", "\n", 10**40, [[]], None]
    shared_site.model.play([call("add_todo", title="Odd", date="2031-05-06")], then="Hello.")
    run = api.post("/api/runs", json={"text": "Add a todo"}).json()
    resume, waiting = f"/api/runs/{run['id']}/resume", run["pending"][0]["id"]
    raw = [b"\xff\xfe{", b"[" * 100_000, b'{"text": NaN}', b'{"text": %s}' % (b"9" * 5000), b""]
    requests = [("POST", "/api/runs", body) for body in raw]
    for odd in texts:
        messages = [{"role": "assistant", "content": odd}, {"role": "user", "content": odd}]
        bodies = [
            ("POST", "/api/runs", {"text": odd, "session": odd}),
            ("POST", resume, {"approve": [odd]}),
            ("POST", resume, {"edit": {waiting: {"date": odd, str(odd): odd}}}),
            ("PUT", "/api/drafts/1", {"to": odd, "subject": odd}),
            ("POST", "/v1/chat/completions", {"messages": messages}),
        ]
        requests += [(method, url, json.dumps(body)) for method, url, body in bodies]
    for method, url, body in requests:
        headers = {"Content-Type": "application/json"}
        response = api.request(method, url, content=body, headers=headers)
        assert response.status_code == 200 or response.json()["error"]["message"]
        assert response.status_code < 500, body[:100]
    assert api.get(f"/api/runs/{run['id']}/events", headers={"Last-Event-ID": b"\xff-\xb2"}).text
