"""Running a file of examples/ as its reader would."""

import os
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parent.parent / "examples"


def run_example(name, server=None):
    """What it prints. With a scripted server, that is its model."""
    model = {"STEADYHAND_MODEL": "test-model", "STEADYHAND_BASE_URL": server.url} if server else {}
    environment = {**os.environ, **model, "PYTHONUTF8": "1"}
    command = [sys.executable, EXAMPLES / f"{name}.py"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout
