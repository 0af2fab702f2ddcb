import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.cli.command import Tmux


@pytest.fixture
def terminal(unavailable):
    """Starts `steadyhand ...` in a real terminal."""
    if not shutil.which("tmux"):
        unavailable("install tmux to test the terminal")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())  # a socket's path must be short

        def start(*arguments):
            tmux = Tmux(Path(folder), *arguments)
            stack.callback(tmux.close)
            return tmux

        yield start
