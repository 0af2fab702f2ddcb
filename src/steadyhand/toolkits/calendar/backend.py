"""What the two places that can keep events have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import sqlalchemy as sa

from steadyhand.toolkits.calendar.series import Series
from steadyhand.toolkits.calendar.times import Slot
from steadyhand.toolkits.store import discard

Row = dict[str, Any]


@dataclass(frozen=True)
class Change:
    series: Series | None  # what is kept afterwards
    result: Row
    removed: Series | None = None  # for the trash
    label: str = ""

    def keep_removed(self, connection: sa.Connection, user: str) -> None:
        if self.removed is not None:
            partial = self.series is not None and self.removed.master is None
            content = {"ics": self.removed.text, "occurrence": partial}
            discard(connection, user, "event", self.label, content)


Edit = Callable[[Series | None], Change]


class Backend(Protocol):
    """Each series has a short id, which a model can copy and which is never reused."""

    def find(self, user: str, within: Slot | None) -> dict[str, Series]:
        """By id, at least those that occur within the slot; without one, all."""

    def uid_of(self, user: str, id: str) -> str | None: ...

    def get(self, user: str, uid: str) -> Series | None: ...

    def change(self, user: str, key: str, uid: str, edit: Edit) -> Row:
        """Edit a series, once for this idempotency key. The result gains the series' id."""

    def restore(self, connection: sa.Connection, user: str, uid: str, edit: Edit) -> Row:
        """Edit a series in the trash's transaction, perhaps before this back end was ever used."""

    def load(self, user: str, edits: dict[str, Edit]) -> list[Row]:
        """Edit many series, by UID."""
