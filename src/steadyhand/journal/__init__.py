"""Where runs are kept: in memory, or in a database."""

import os

from steadyhand.core.journal import Journal
from steadyhand.journal.memory import MemoryJournal


def open_journal(store: str | os.PathLike[str] | None) -> Journal:
    if store is None or store == ":memory:":
        return MemoryJournal()
    from steadyhand.journal.sql import SqlJournal  # SQLAlchemy takes a while to import

    return SqlJournal(store)
