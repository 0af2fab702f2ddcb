"""The files that a person imports and exports."""

import tempfile
from pathlib import Path

from steadyhand import UsageError


def read_import(path: Path, most_bytes: int) -> bytes:
    """Stops one byte past the limit, so that the caller can tell that the file is too large."""
    try:
        with path.open("rb") as file:
            return file.read(most_bytes + 1)
    except OSError as error:
        raise UsageError("transfer.unreadable", path=path, why=error.strerror) from error


def write_export(path: Path, data: bytes, replace: bool) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    try:
        if path.is_dir():
            raise UsageError("transfer.folder", path=path)
        if path.exists() and not replace:
            raise UsageError("transfer.exists", path=path)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(data)
            draft.chmod(0o600)
            draft.replace(path)
    except OSError as error:
        raise UsageError("transfer.unwritable", path=path, why=error.strerror) from error
