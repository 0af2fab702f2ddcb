"""The named folders, and the paths that stay inside them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from steadyhand import ToolError
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import well_formed
from steadyhand.toolkits.secret_files import is_secret_place


def label(folders: Sequence[Path]) -> dict[str, Path]:
    """Each folder under a short name, with which the model's paths begin."""
    labelled: dict[str, Path] = {}
    for folder in dict.fromkeys(folders):
        name = stem = well_formed(Path(os.path.normpath(folder)).name) or "root"
        number = 1
        while name in labelled:
            number += 1
            name = f"{stem}-{number}"
        labelled[name] = folder
    return labelled


class Folders:
    """The folders as they are during one call, with links resolved."""

    def __init__(self, named: dict[str, Path], language: Language) -> None:
        self.roots = {name: Path(os.path.realpath(path)) for name, path in named.items()}
        self._named = named
        self._language = language

    def locate(self, path: str) -> Path:
        """The real place of an existing file or folder that may be shown."""
        shown = path or "."
        try:
            spellings = self._spellings(path)
            inside = {
                real: spelt
                for spelt in spellings
                if self._holds(real := Path(os.path.realpath(spelt)))
            }
        except (ValueError, RuntimeError):  # a NUL, or ~nobody
            inside = {}
        if not inside:  # said before existence is looked at, which would tell what is outside
            raise ToolError(say("files.outside", self._language, folders=", ".join(self.roots)))
        if any(is_secret_place(real) or is_secret_place(spelt) for real, spelt in inside.items()):
            raise ToolError(say("files.secret", self._language, path=shown))
        # realpath gives up at a loop of links, and may then leave a later link unresolved.
        found = [r for r in inside if os.path.lexists(r) and Path(os.path.realpath(r)) == r]
        if len(found) > 1:
            paths = ", ".join(map(self.show, found))
            raise ToolError(say("files.ambiguous", self._language, path=shown, paths=paths))
        if not found:
            raise ToolError(say("files.missing", self._language, path=shown))
        return found[0]

    def entries(self, folder: Path) -> Iterator[tuple[Path, Path]]:
        """The name and real place of each entry that may be shown. Raises OSError."""
        if not folder.is_dir():  # a file was named: it is its own list
            yield folder, folder
            return
        with os.scandir(folder) as scan:
            listed = sorted(scan, key=lambda entry: entry.name.casefold())
        for entry in listed:
            real = path = folder / entry.name
            if entry.is_symlink() or os.name == "nt":  # a junction is no symlink
                try:
                    real = Path(os.path.realpath(path, strict=True))
                except OSError:
                    continue
                if not self._holds(real) or is_secret_place(real):
                    continue
            if not is_secret_place(path):
                yield path, real

    def show(self, path: Path) -> str:
        name, root = next(each for each in self.roots.items() if path.is_relative_to(each[1]))
        return well_formed((name / path.relative_to(root)).as_posix())

    def _holds(self, real: Path) -> bool:
        return any(real.is_relative_to(root) for root in self.roots.values())

    def _spellings(self, path: str) -> list[Path]:
        """Where a path may point: models leave out the folder's name, or give the whole path."""
        given = Path(path).expanduser() if path.startswith("~/") else Path(path)
        if given.anchor:
            # Judged by spelling first: on Windows, resolving \\host\share would contact the host.
            tidy = Path(os.path.normpath(given))
            if any(map(tidy.is_relative_to, [*self.roots.values(), *self._named.values()])):
                return [given]
            given = Path(*given.parts[1:])
            if not given.parts or given.parts[0] not in self.roots:
                return []
        if given.parts and (root := self.roots.get(given.parts[0])):
            labelled = root.joinpath(*given.parts[1:])
            if os.path.lexists(labelled) or not os.path.lexists(root / given):
                return [labelled]
        return [root / given for root in self.roots.values()]
