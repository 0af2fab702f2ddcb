import os
import subprocess
import sys

import pytest
from hypothesis import settings

from steadyhand import Agent
from tests.office import Office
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


@pytest.fixture
def office():
    return Office()


@pytest.fixture(params=["memory", "sqlite"])
def store(request, tmp_path):
    return None if request.param == "memory" else tmp_path / "runs.db"


@pytest.fixture
def agent(server, office, store):
    """Makes an agent on the scripted server, with the office's tools unless others are given."""

    def make(*tools, **options):
        return Agent(server.model(), tools or office.tools, **{"store": store, **options})

    return make


@pytest.fixture(scope="session")
def real_model(unavailable):
    """The name of the model that tests use, fetched and converted in a process that then ends."""
    name = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
    program = f"from steadyhand import Agent; Agent({name!r}).run_sync('Hi')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    if done.returncode:
        unavailable(f"the embedded model cannot start: {done.stderr.strip().splitlines()[-1]}")
    return name
