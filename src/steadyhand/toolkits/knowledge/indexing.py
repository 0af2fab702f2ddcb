"""Bringing the index up to date with files and folders."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from steadyhand import UsageError
from steadyhand.catalogue import say
from steadyhand.toolkits.knowledge import readers
from steadyhand.toolkits.knowledge.index import Document, Index, stamp_of
from steadyhand.toolkits.secret_files import is_secret

Progress = Callable[[Sequence[Path]], Iterable[Path]]

_BATCH_SECONDS = 0.5  # a commit for each file would take longer than reading it


@dataclass
class Report:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    dropped: int = 0
    other_types: int = 0
    skipped: dict[Path, str] = field(default_factory=dict)  # with the reason


def update(index: Index, user: str, roots: Sequence[Path], progress: Progress) -> Report:
    report, known = Report(), index.stamps(user)
    for root in roots:
        if _is_gone(root) and not within([root], known):
            raise UsageError("knowledge.missing", path=root)
    files = dict.fromkeys(path for root in roots for path in _files(root, report))
    # What a folder that cannot be listed holds is unknown, so it stays.
    absent = (path for path in within(roots, known) if path not in files)
    gone = [path for path in absent if path in report.skipped or _is_gone(path)]
    index.drop(user, gone)
    report.dropped = len(gone)

    batch: list[Document] = []
    saved = time.monotonic()
    try:
        for path in progress(list(files)):
            try:
                if (stamp := stamp_of(path)) == known.get(path):
                    report.unchanged += 1
                    continue
                batch.append(Document(path, stamp, readers.read(path)))
                report.updated += path in known
                report.added += path not in known
            except (OSError, UsageError) as error:
                report.skipped[path] = _reason(error)
                if path in known:  # its old text would be cited as if it still stood there
                    index.drop(user, [path])
                    report.dropped += 1
            if batch and time.monotonic() - saved > _BATCH_SECONDS:
                index.put(user, batch)
                batch, saved = [], time.monotonic()
    finally:  # also on Ctrl-C
        if batch:
            index.put(user, batch)
    return report


def within(roots: Sequence[Path], paths: Iterable[Path]) -> list[Path]:
    named = {root.parts for root in roots}
    depths = {len(parts) for parts in named}
    return [path for path in paths if any(path.parts[:depth] in named for depth in depths)]


def _files(root: Path, report: Report) -> Iterator[Path]:
    named = not os.path.isdir(root)  # noqa: PTH112 (Path.is_dir may raise)
    for path in [root] if named else _walk(root, report):
        try:
            if not readers.is_readable_type(path) and not named:
                report.other_types += 1
            elif path.is_symlink():
                raise UsageError("knowledge.link")
            elif readers.is_readable_type(path) and path.is_file():
                yield path
            elif path.exists():
                raise UsageError("knowledge.secret" if is_secret(path) else "knowledge.other_type")
        except (OSError, UsageError) as error:
            report.skipped[path] = _reason(error)


def _walk(root: Path, report: Report) -> Iterator[Path]:
    def unlisted(error: OSError) -> None:
        report.skipped[Path(error.filename)] = _reason(error)

    for folder, folders, names in os.walk(root, onerror=unlisted):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for link in filter(os.path.islink, (Path(folder, name) for name in folders)):
            report.skipped[link] = say("knowledge.link")
        # "~$" marks the lock file of a document that is open in Word.
        yield from (Path(folder, n) for n in sorted(names) if not n.startswith((".", "~$")))


def _is_gone(path: Path) -> bool:
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _reason(error: OSError | UsageError) -> str:
    if isinstance(error, OSError):
        return say("knowledge.unreadable", why=error.strerror or error)
    return str(error)
