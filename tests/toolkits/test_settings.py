import re
import subprocess
import sys
import traceback
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from steadyhand import UsageError
from steadyhand.assistant.settings import Settings, load_settings
from steadyhand.assistant.settings_file import language_setting

MANUAL = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
SAMPLE = MANUAL.split("```toml\n")[1].split("```")[0]


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, encoding="utf-8"):
        (tmp_path / "settings.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "settings.toml")

    return write_and_load


def test_the_manuals_sample_and_its_demo(load):
    found = load(SAMPLE)
    assert (found.city, found.mail.port, found.commands[0].argv) == ("上海", 465, ["df", "-h"])
    assert found.folders[1] == Path.home() / "工作" and list(found.http[0].headers) == [
        "Authorization"
    ]
    assert found.uses("mail") and not found.uses("rooms")
    demo = found.for_demo()
    assert not any([demo.mail, demo.calendar, demo.folders, demo.http, demo.commands])
    assert (demo.model, demo.city, Settings().for_demo().city) == (found.model, "上海", "London")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_file_as_windows_saves_it(load, encoding):
    shouted = re.sub(r"(?m)^[\w\[\]]+", lambda key: key[0].upper(), SAMPLE).replace("\n", "\r\n")
    assert load(shouted, encoding) == load(SAMPLE)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        *[
            (f"language = '{name}'", "language = 'zh'")
            for name in ("zh-CN", "简体中文", "ZH_cn.UTF-8")
        ],
        ("language = 'English'", "language = 'en'"),
        ("timezone = 'america/new york'", "timezone = 'America/New_York'"),
        ("Base-URL = ' http://localhost/v1 '", "base_url = 'http://localhost/v1'"),
        ("toolkits = 'Todos'\nmodel = ''", "toolkits = ['todos']"),
        ("[http]\nhost = 'example.com'", "http = ['example.com']"),
        (
            "mail = {host='h', port='465', security='SSL'}",
            "mail={host='h',port=465,security='tls'}",
        ),
    ],
)
def test_other_spellings(load, typed, clean):
    assert load(typed) == load(clean) != Settings()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\n[mail]\npassword = “hunter2”", "line 3: Use straight quotes"),
        ('city ＝ "上海"', "line 1: .*full-width"),
        ('folders = ["a"，"b"]', "full-width"),
        ('folders = ["C:\\Users\\me"]', "line 1: A backslash"),
        ('folders = ["D:\\work"]', "line 1: A backslash"),
        ('folders = ["a", "C:\\temp\\notes"]', r"folders\[2\]: A backslash"),
        ("[mail]\npassword = hunter2", "line 2: Put the value between two quotes"),
        ('[mail]\npassword = "hunter2\nport = 1', "line 2: Put the value between two quotes"),
        ("guided = True", "in lower case"),
        ("city: London", "in place of the colon"),
        ("city = 'a'\ncity = 'b'", "line 2: .*already set"),
        ("city = 'a'\nCity = 'b'", "city: It is set twice"),
        ("[mail]\npasword = 'hunter2'", "mail.pasword: .*Did you mean password"),
        ("[mail]\nhost = 'h'\ncity = 'Paris'", "mail.city: .*above the first"),
        ("password = 'hunter2'", r"under \[calendar\] / \[mail\]"),
        ("api_key = 'hunter2'", "provider's variable"),
        ("[mail]\npassword = 'hunter2'", "mail.host: This setting is required"),
        ("[mail]\nhost = 'h'\npassword = 123456", "mail.password: Write one piece of text"),
        ("[mail]\nhost = 'h'\nport = true", "mail.port: Write a positive number"),
        ("[mail]\nhost = 'h:465'", "only the server's name"),
        ("[calendar]\nurl = 'https://me:hunter2@example.com'", "calendar.url: Write a full"),
        ("timezone = 'Europe/Londn'", "timezone: .*Europe/London"),
        ("timezone = 'GMT+8'", "Asia/Shanghai"),
        ("language = 'fr'", '"en", "zh"'),
        ("toolkits = ['todo']", r'toolkits\[1\]: Write one of "todos"'),
        ("folders = ['']", "path is empty"),
        ("city = '${CITY}'", "only in passwords"),
        ("mail = 'me@example.com'", "mail: This is a section"),
        ("[[http]]\nhots = 'example.com'", r"http\[1\].hots: .*mean host"),
        ("[[http]]\nhost = 'a b'", r"http\[1\]: .*is not a host"),
        ("[[commands]]\nname = 'a'\ndescription = 'b'\nargv = 'ls'", "argv: Write a list"),
        ("a = " + "[" * 2000, "too deeply nested"),
        ("#" * 2**21, "too large"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named_with_its_fix_and_no_secret(load, text, words):
    with pytest.raises(UsageError, match=words) as raised:
        load(text)
    assert "settings.toml" in str(raised.value)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_a_variable_is_needed_only_by_its_feature(load, monkeypatch):
    monkeypatch.delenv("MAIL_PASSWORD", raising=False)
    found = load(SAMPLE.replace("${CALDAV_PASSWORD}", "hunter2").replace("Bearer", "hunter2"))
    assert "hunter2" not in repr(found) and found.calendar.password.get_secret_value() == "hunter2"
    assert found.mail.password and "*" in found.mail.model_dump_json()
    with pytest.raises(UsageError, match="MAIL_PASSWORD"):
        found.mail.account()
    monkeypatch.setenv("MAIL_PASSWORD", "hunter2")
    assert found.mail.account().password == "hunter2" and "hunter2" not in repr(
        found.mail.account()
    )


def test_relative_paths_start_at_the_file(load, tmp_path):
    assert load("folders = 'notes'").folders == [tmp_path / "notes"]
    assert load(SAMPLE + "folder = 'work'").commands[0].folder == tmp_path / "work"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_any_value_anywhere_is_read_or_explained(load, tmp_path, data):
    lines = SAMPLE.splitlines()
    at = data.draw(st.integers(0, len(lines) - 1))
    values = [
        "1",
        "nan",
        "[]",
        "[[1]]",
        "{}",
        "{a={b=1}}",
        "2027-01-02",
        "'~x'",
        '"\\u0000"',
        "'.'",
    ]
    lines[at] = f"{lines[at].partition('=')[0]}= {data.draw(st.sampled_from(values) | st.text())}"
    try:
        assert isinstance(load("\n".join(lines)), Settings)
    except UsageError as error:
        assert "settings.toml" in str(error)
    assert language_setting(tmp_path / "settings.toml") in ("zh", "en", None)


def test_the_language_is_read_without_pydantic(load, tmp_path):
    assert load("") == Settings() == load_settings(tmp_path / "absent.toml")
    assert language_setting(tmp_path) is None
    load("Language = '中文'", "gbk")
    program = (
        "import sys, pathlib; from steadyhand.assistant.settings_file import language_setting;"
        "print(language_setting(pathlib.Path(sys.argv[1])), 'pydantic_core' in sys.modules)"
    )
    command = [sys.executable, "-c", program, tmp_path / "settings.toml"]
    assert subprocess.check_output(command, text=True).split() == ["zh", "False"]
