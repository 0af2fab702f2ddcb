"""llama.cpp in a process of its own.

There it cannot print to our terminal, take us down when it crashes or delay our exit, and its
threads can be tuned through variables that are only read when a process starts.
"""

import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from steadyhand.core.limits import EMBEDDED_WINDOW
from steadyhand.errors import ModelError
from steadyhand.jsondata import dumps, loads
from steadyhand.models.embedded.cores import usable_cores

# OpenMP threads wait for each other by spinning. When one loses its core to another program,
# the rest burn theirs; so they go to sleep after a few microseconds.
_BRIEF_SPINNING = {"GOMP_SPINCOUNT": "1000", "KMP_BLOCKTIME": "0"}


class ServerProcess:
    """Listens once created. Ends when we do, however we end: it watches its standard input."""

    def __init__(self, model: Path) -> None:
        self.api_key = secrets.token_urlsafe(32)
        settings = {
            "path": str(model.absolute()),
            "key": self.api_key,
            "threads": usable_cores(),
            "window": EMBEDDED_WINDOW,
        }
        with tempfile.TemporaryFile() as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("serve.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                env={**_BRIEF_SPINNING, **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C cancels a turn, not the model
            )
            assert self.process.stdin and self.process.stdout
            self.process.stdin.write(dumps(settings) + b"\n")  # arguments would show the key to all
            with self.process.stdout:
                report = self.process.stdout.readline()
            if not report:
                self.process.stdin.close()
                code = self.process.wait()
                log.seek(0)
                lines = log.read().decode(errors="replace").splitlines()
                reason = ascii(lines[0][:300]) if lines else f"exit {code}"
                raise ModelError("embedded.cannot_load", path=model.resolve(), reason=reason)
        ready = loads(report)
        self.base_url: str = f"{ready['address']}/v1"
        self.native_tools: bool = ready["native_tools"]

    @property
    def running(self) -> bool:
        return self.process.poll() is None
