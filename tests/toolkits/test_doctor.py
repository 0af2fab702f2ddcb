import json
import os
import sys

import pytest

from steadyhand import UsageError
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.assistant.settings_checks import checks
from steadyhand.assistant.settings_models import check_model
from tests.cli.command import as_json, on, steadyhand
from tests.scripted import Raw
from tests.toolkits.open_meteo import OpenMeteo
from tests.toolkits.smtp_server import PASSWORD, SmtpServer


def write(text):
    Home().file("settings.toml").write_text(text, encoding="utf-8")


def failures(server):
    found = checks(Home(), Choices("test-model", server.url))
    return {check.name: check.message for check in found if check.status == "fail"}


def test_a_healthy_setup_passes_and_shows_no_secret(server, tmp_path, monkeypatch):
    server.play({"content": "", "finish_reason": "length"})
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    with SmtpServer(tmp_path) as smtp, OpenMeteo() as meteo:
        write(
            f"model = 'test-model'\nbase_url = '{server.url}?key=hunter2'\ncity = '北京'\n"
            f"folders = ['{tmp_path}']\n{smtp.settings}{meteo.settings}"
            "[[http]]\nhost = 'example.com'\nheaders = {Authorization = 'hunter2'}\n"
            f"[[commands]]\nname = 'py'\ndescription = 'P'\nargv = ['{sys.executable}', 'hunter2']"
        )
        report = as_json("doctor")
    names = "settings permissions stores model mail folder command http weather"
    assert [check["name"] for check in report["checks"]] == names.split() and report["ok"]
    assert len(server.requests) == len(smtp.logins) == 1 and smtp.envelopes == []
    assert report["settings"]["city"] == "北京" and "北京市" in report["checks"][-1]["message"]
    assert "hunter2" not in json.dumps(report) and PASSWORD not in json.dumps(report)


def test_each_fault_gets_a_line_and_the_model_no_retry(server, monkeypatch):
    server.play(then=Raw({"error": {"message": "overloaded"}}, 503))
    for variable in ("DEEPSEEK_API_KEY", "MAIL_PASSWORD"):
        monkeypatch.delenv(variable, raising=False)
    with OpenMeteo() as meteo:
        write(
            f"city = 'Atlantis'\nfolders = ['absent']\nfallbacks = ['nobody:x']\n{meteo.settings}"
            "[mail]\nhost = '127.0.0.1'\nsender = 'a@example.com'\npassword = '${MAIL_PASSWORD}'\n"
            "[[commands]]\nname = 'a'\ndescription = 'A'\nargv = ['no-such-program']"
        )
        lines = steadyhand("doctor", *on(server), status=1).stdout.splitlines()
    causes = ["overloaded", "nobody:x", "MAIL_PASSWORD", "absent", "no-such-program", "Atlantis"]
    for line, cause in zip(lines[3:], causes, strict=True):
        assert line.startswith("FAIL") and cause in line
    assert str(Home().settings_file) in lines[0] and len(server.requests) == 1


def test_broken_settings_and_a_damaged_store(server):
    write("citty = 'Paris'")
    Home().data.write_bytes(b"not a database" * 100)
    found = failures(server)
    assert found.keys() == {"settings", "stores"} and "Did you mean city" in found["settings"]
    assert "data.db" in found["stores"] and server.requests == []


@pytest.mark.skipif(os.name != "posix", reason="modes are checked on POSIX only")
def test_a_secret_that_others_can_read(server):
    server.play(then="OK")
    write("[[http]]\nhost = 'example.com'\nheaders = {Authorization = 'hunter2'}")
    Home().settings_file.chmod(0o644)
    assert failures(server) == {}
    Home().folder.chmod(0o755)
    assert "chmod 700" in failures(server)["permissions"]


def test_the_weather_is_left_alone_without_a_home_city(server):
    server.play(then="OK")
    with OpenMeteo() as meteo:
        write(meteo.settings)
        names = [check.name for check in checks(Home(demo=True), Choices("test-model", server.url))]
    assert names[-1] == "model" and meteo.requests == []


def test_the_embedded_model_is_looked_for_on_disk_only(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert "not on this disk" in check_model("local:some/repo")
    cached = tmp_path / "models--some--repo"
    for file in (cached / "refs/main", cached / "snapshots/abc/small-Q4_0.gguf"):
        file.parent.mkdir(parents=True)
        file.write_text("abc")
    for name in ("some/repo", "some/repo/small-Q4_0.gguf", file):
        assert "is on this disk" in check_model(f"local:{name}")
    with pytest.raises(UsageError, match="no model file"):
        check_model(f"local:{tmp_path}/absent.gguf")


def test_a_calendar_that_cannot_be_reached(server):
    server.play(then="OK")
    with OpenMeteo() as stopped:
        write(f"[calendar]\nurl = '{stopped.base}'\nusername = 'me'\npassword = 'hunter2'")
    found = failures(server)
    assert found.keys() == {"calendar"} and "hunter2" not in found["calendar"]
