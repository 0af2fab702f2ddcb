import datetime
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from steadyhand import Agent, Context, ToolError
from steadyhand.toolkits.files import Files, search
from steadyhand.toolkits.secret_files import is_secret
from tests.scripted import call

CONTEXT = Context("run", "key", datetime.datetime.now(datetime.UTC), "en")
KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{'QUJD' * 16}\n-----END RSA PRIVATE KEY-----\nneedle"


def put(path, content="needle"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.fixture
def docs(tmp_path):
    return put(tmp_path / "docs/a.txt", "Hello").parent


@pytest.fixture
def files(docs):
    return Files([docs])


def paths(result):
    return [row["path"] for row in result["files"]]


async def test_an_agent_lists_searches_and_reads(server, docs, files):
    put(docs / "计划/周报.md", "# 周报\n预算已批准")
    server.play(
        [call("list_files"), call("search_files", text="预算")],
        [call("read_file", path="docs/计划/周报.md")],
        "好。",
    )
    listed, found, read = (c.result for c in (await Agent(server.model(), [files]).run("找")).calls)
    assert paths(listed) == ["docs/a.txt", "docs/计划/"]
    row = {"path": "docs/计划/周报.md", "line": 2, "text": "预算已批准", "matches": 1}
    assert found == {"files": [row]} and read["text"] == "# 周报\n预算已批准"


def test_tools_exist_only_with_folders_and_name_them(files):
    assert list(Files([])) == []
    assert [each.description.endswith("Folders: docs.") for each in files] == [True] * 3


def test_a_path_may_be_spelt_in_several_ways(docs, files):
    (docs / "link").symlink_to("a.txt")
    for path in ("a.txt", "./a.txt", "docs/a.txt", "/docs/a.txt", str(docs / "a.txt"), "link"):
        assert files.read_file(CONTEXT, path) == {"path": "docs/a.txt", "text": "Hello"}


def test_several_folders_stay_apart(tmp_path, docs):
    files = Files([docs, put(tmp_path / "old/docs/a.txt", "Hello too").parent, tmp_path / "gone"])
    assert paths(files.list_files(CONTEXT)) == ["docs/", "docs-2/", "gone/"]
    assert paths(files.search_files(CONTEXT, "hello")) == ["docs/a.txt", "docs-2/a.txt"]
    with pytest.raises(ToolError, match="Several folders"):
        files.read_file(CONTEXT, "a.txt")


@pytest.fixture
def outside(tmp_path, docs):
    file = put(tmp_path / "docs-private/b.txt")
    for name, target in {"file": file, "out": file.parent, "loop": "loop", "self": "."}.items():
        (docs / name).symlink_to(target)
    return file


def test_there_is_no_way_out(files, outside):
    for path in ("../docs-private/b.txt", str(outside), "file", "out/b.txt", "out/none", "a\0"):
        for use in (files.read_file, files.list_files):
            with pytest.raises(ToolError, match="outside"):
                use(CONTEXT, path)
    with pytest.raises(ToolError):
        files.read_file(CONTEXT, "loop/../out/b.txt")
    assert files.search_files(CONTEXT, "needle") == {"files": []}
    assert paths(files.list_files(CONTEXT)) == ["docs/a.txt", "docs/self/"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([".", "..", "docs", "docs-private", "out", "loop", "self"])))
def test_no_path_reads_what_is_outside(files, outside, parts):
    with pytest.raises(ToolError):
        files.read_file(CONTEXT, "/".join([*parts, "b.txt"]))


SECRETS = """.env .ENV.local prod.env .env~ ID_RSA x/Server.PEM a.pem.bak .ssh/config .Aws/config
.netrc .git/config .config/gh/hosts.yml .zsh_history"""


@pytest.mark.parametrize("name", SECRETS.split())
def test_secrets_are_refused_also_through_a_link(docs, files, name):
    (docs / "plain.txt").symlink_to(put(docs / name))
    for path in (name, "plain.txt"):
        assert is_secret(docs / path)
        with pytest.raises(ToolError, match="keys"):
            files.read_file(CONTEXT, path)
    assert files.search_files(CONTEXT, "needle") == {"files": []}
    assert not {f"docs/{name}", "docs/plain.txt"} & set(paths(files.list_files(CONTEXT)))


@pytest.mark.parametrize(
    "content", [KEY, KEY.encode("utf-16"), "x\n" * 99_000 + repr(KEY)], ids=len
)
def test_a_private_key_is_refused_under_any_name(docs, files, content):
    assert is_secret(put(docs / "notes.txt", content))
    with pytest.raises(ToolError, match="keys"):
        files.read_file(CONTEXT, "notes.txt")
    assert files.search_files(CONTEXT, "needle") == {"files": []}


def test_ordinary_files_are_no_secrets(docs):
    manual = "A key starts with -----BEGIN PRIVATE KEY----- and must be kept safe."
    for name in ("environment.md", "keys.txt", ".gitignore", "settings.toml", "poem.txt"):
        assert not is_secret(put(docs / name, manual))


def test_steadyhands_own_files_are_refused(tmp_path):
    for name in ("settings.toml", "runs.db", "data.db-wal", "demo/runs.db"):
        assert is_secret(put(tmp_path / "home" / name))
    assert Files([tmp_path]).search_files(CONTEXT, "needle") == {"files": []}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_hangs_nothing(docs, files):
    os.mkfifo(docs / "pipe")
    with pytest.raises(ToolError, match="not an ordinary file"):
        files.read_file(CONTEXT, "pipe")
    assert not is_secret(docs / "pipe")
    assert paths(files.search_files(CONTEXT, "hello")) == ["docs/a.txt"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_encodings_and_line_ends_make_no_difference(docs, files, encoding):
    put(docs / "b.txt", "会议记录\r\n明天讨论预算\r\n".encode(encoding))
    assert files.read_file(CONTEXT, "b.txt")["text"] == "会议记录\n明天讨论预算"
    assert files.search_files(CONTEXT, "预算")["files"][0]["line"] == 2


def test_what_cannot_be_read_says_why_and_is_found_by_name(docs, files):
    put(docs / "report.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1")
    os.truncate(put(docs / "report.log"), 10_000_001)
    causes = {"report.png": "not a text", "report.log": "10 MB", "x" * 5000: "does not exist"}
    for path, cause in causes.items():
        with pytest.raises(ToolError, match=cause):
            files.read_file(CONTEXT, path)
    found = files.search_files(CONTEXT, "REPORT")
    assert len(found["files"]) == 2 and "2 files" in found["note"]


def test_a_long_file_comes_in_pages_that_join_up(docs, files):
    lines = [f"line {n}" for n in range(2000)]
    put(docs / "long.txt", "\n".join(lines))
    seen = []
    while len(seen) < len(lines):
        page = files.read_file(CONTEXT, "long.txt", len(seen) + 1)
        seen += page["text"].split("\n")
        assert len(seen) == len(lines) or f"start_line {len(seen) + 1}" in page["note"]
    assert seen == lines


def test_search_is_literal_and_says_when_it_stopped(docs, files, monkeypatch):
    for number in range(201):
        put(docs / f"n{number}.txt", f"{'word ' * 99}a.*b{' word' * 99}")
    assert files.search_files(CONTEXT, "H.llo") == {"files": []}
    found = files.search_files(CONTEXT, "a.*b")
    assert len(found["files"]) == 30 and "may be more" in found["note"]
    assert "a.*b" in found["files"][0]["text"] and len(found["files"][0]["text"]) < 400
    assert "200 of 202" in files.list_files(CONTEXT)["note"]
    monkeypatch.setattr(search, "SEARCH_SECONDS", -1)
    assert "before it had seen every file" in files.search_files(CONTEXT, "hello")["note"]


def test_search_ignores_differences_that_a_reader_cannot_see(docs, files):
    put(docs / "b.txt", "Cafe\u0301\xa0menu")
    assert paths(files.search_files(CONTEXT, "café MENU")) == ["docs/b.txt"]
