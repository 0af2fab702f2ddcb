from contextlib import ExitStack, contextmanager

import pytest

from steadyhand.assistant.demo import fill
from steadyhand.assistant.home import Home
from tests.scripted import ScriptedServer
from tests.toolkits.smtp_server import PASSWORD, SmtpServer
from tests.web.site import Site


@contextmanager
def _serving(server, folder, monkeypatch):
    """The demo's data in an ordinary home, since --demo sends no mail."""
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    with SmtpServer(folder) as smtp, ExitStack() as stack:
        home = Home()
        weather = f"[weather]\ngeocoding_url = '{server.url}'\nforecast_url = '{server.url}'\n"
        home.file("settings.toml").write_text(smtp.settings + weather, encoding="utf-8")
        fill(home.data, home.now)
        site = Site(server, folder / "errors.txt", guests=["ann", "bob"])
        stack.callback(site.stop)
        site.smtp, site.inbox, site.home, site.model = smtp, smtp.envelopes, home.folder, server
        yield site
    assert "Traceback" not in site.errors


@pytest.fixture
def site(server, tmp_path, monkeypatch):
    """`inbox` holds the envelopes that were sent, and `smtp.messages` their parsed messages."""
    with _serving(server, tmp_path, monkeypatch) as running:
        yield running


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory):
    """One for all tests that need no fresh data. `model` is its scripted server."""
    folder = tmp_path_factory.mktemp("site")
    with ScriptedServer() as server, ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("STEADYHAND_HOME", str(folder / "home"))
            patch.setenv("STEADYHAND_LANG", "en")
            running = stack.enter_context(_serving(server, folder, patch))
        yield running
