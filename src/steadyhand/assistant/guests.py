"""The home as the server's other users have it."""

from functools import cached_property
from pathlib import Path

from steadyhand.assistant.home import Home
from steadyhand.assistant.settings import Settings


class GuestHome(Home):
    """The same toolkit store, so that rooms are shared, and nothing else of the owner's:
    no runs, documents, accounts, folders, hosts or commands."""

    @property
    def runs(self) -> Path:
        return self.file("guest-runs.db")

    @property
    def knowledge(self) -> Path:
        return super().knowledge if self.demo else self.file("guest-knowledge.db")

    @cached_property
    def settings(self) -> Settings:
        owner = Home(self.demo).settings
        return owner.for_demo().model_copy(update={"city": owner.city})
