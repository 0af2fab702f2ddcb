"""Running one program within its caps, and leaving nothing of it behind."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import cast

MAX_BYTES = 1_000_000

_KEPT_VARIABLES = "HOME LANG LC_ALL LC_CTYPE TZ TMPDIR SYSTEMROOT USERPROFILE TEMP TMP PATHEXT"


def clean_environment() -> dict[str, str]:
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES.split() if name in os.environ}
    # With a relative entry, a file in the working folder could stand in for the program.
    folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
    return {**kept, "PATH": os.pathsep.join(folders)}


class Process(asyncio.SubprocessProtocol):
    """A protocol, since asyncio's own Process waits for any child that holds the pipes open."""

    def __init__(self, stop_when_full: bool) -> None:
        self.output, self.errors = bytearray(), bytearray()
        self.code: int | None = None  # None: it was ended before it finished
        self.full = False
        self._stop_when_full = stop_when_full
        self._over, self._drained = asyncio.Event(), asyncio.Event()

    async def run(self, program: str, arguments: list[str], folder: Path, seconds: float) -> None:
        """Raises OSError if the program cannot start."""
        transport, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: self,
            program,
            *arguments,
            stdin=subprocess.DEVNULL,
            cwd=folder,
            env=clean_environment(),
            start_new_session=True,
        )
        with contextlib.closing(transport):
            try:
                await _wait(self._over, seconds)
                self.code = transport.get_returncode()
            finally:
                if sys.platform != "win32":  # there, closing the transport ends the program alone
                    with contextlib.suppress(ProcessLookupError, PermissionError):
                        os.killpg(transport.get_pid(), signal.SIGKILL)
                await _wait(self._drained, 1)

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        kept = self.output if fd == 1 else self.errors
        room = MAX_BYTES - len(kept)
        kept += cast(bytes, data)[:room]
        if len(data) > room:
            self.full = True
            if self._stop_when_full:
                self._over.set()

    def process_exited(self) -> None:
        self._over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set()


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
