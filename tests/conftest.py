import os

import pytest
from hypothesis import settings

from tests.scripted import ScriptedServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated_home(tmp_path, monkeypatch):
    """No test touches the user's data, and messages are in English."""
    monkeypatch.setenv("STEADYHAND_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("STEADYHAND_LANG", "en")


@pytest.fixture
def server():
    with ScriptedServer() as running:
        yield running


@pytest.fixture(scope="session")
def unavailable():
    """Call it when a program or model is missing: users get a skip, CI a failure."""
    return pytest.fail if os.environ.get("CI") == "true" else pytest.skip
