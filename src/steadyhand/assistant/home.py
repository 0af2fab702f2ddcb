"""The folder that holds the assistant's data."""

import datetime
import getpass
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from steadyhand import StoreError, now_in

if TYPE_CHECKING:
    from steadyhand.assistant.settings import Settings


@dataclass(frozen=True)
class Home:
    demo: bool = False

    @property
    def folder(self) -> Path:
        if named := os.environ.get("STEADYHAND_HOME"):
            folder = Path(named).expanduser()
        else:
            from platformdirs import user_data_path

            folder = user_data_path("steadyhand", appauthor=False)
        return folder / "demo" if self.demo else folder

    @property
    def runs(self) -> Path:
        return self.file("runs.db")

    @property
    def knowledge(self) -> Path:
        if self.demo:
            from steadyhand.assistant.demo import index_handbook

            index_handbook(self.file("knowledge.db"))
        return self.file("knowledge.db")

    @cached_property
    def data(self) -> Path:
        """The toolkits' store. The demo gets a new one each day, so that its dates fit."""
        if not self.demo:
            return self.file("data.db")
        from steadyhand.assistant.demo import fill

        return fill(self.file(f"data-{self.now.date()}.db"), self.now)

    @property
    def settings_file(self) -> Path:
        return Home().folder / "settings.toml"

    @cached_property
    def settings(self) -> "Settings":
        """The demo takes the user's model, language and zone, and none of their accounts."""
        from steadyhand.assistant.settings import load_settings

        settings = load_settings(self.settings_file)
        return settings.for_demo() if self.demo else settings

    @property
    def now(self) -> datetime.datetime:
        """In the user's zone."""
        return now_in(self.settings.timezone if self.settings_file.exists() else None)

    def file(self, name: str) -> Path:
        try:
            for folder in (Home().folder, self.folder):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError("cli.bad_home", path=self.folder, why=error) from error
        return self.folder / name


def person() -> str | None:
    """Who is at this machine, for the record of approvals."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
