"""A versioned SQL store, for the journal and for any toolkit's own tables."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from steadyhand.errors import StoreError, UsageError

_BUSY_SECONDS = 10

_formats = sa.Table(
    "steadyhand_formats",
    sa.MetaData(),
    sa.Column("component", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, nullable=False),
)


class Database:
    """One component's tables in a SQLite file that only its owner can read.

    Nothing is opened before the first use. Tables stored by a newer `version` are refused
    untouched. Database failures surface as StoreError, except a violated constraint.
    """

    def __init__(
        self, store: str | os.PathLike[str], component: str, tables: sa.MetaData, version: int
    ) -> None:
        location = os.fspath(store).removeprefix("sqlite:///")
        if not location or "://" in location:
            raise UsageError("store.unsupported", scheme=location.partition("://")[0])
        # Resolved, so that every name for one file leads to the same run locks.
        self.path = Path(location).expanduser().resolve()
        self._component, self._tables, self._version = component, tables, version
        self._engine: sa.Engine | None = None
        self._process = 0
        self._opening = threading.Lock()
        self._writing = threading.RLock()  # SQLite's own wait is a slow poll

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self.explaining(), self.open().connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One durable transaction, which no other writer can interleave with."""
        with self._writing, self.explaining(), _transaction(self.open()) as connection:
            yield connection

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.IntegrityError:
            raise
        except sa.exc.DBAPIError as error:
            name = getattr(error.orig, "sqlite_errorname", "").removeprefix("SQLITE_")
            kind = {"FULL": "full", "BUSY": "locked", "CORRUPT": "damaged", "NOTADB": "damaged"}
            code = kind.get(name.partition("_")[0], "failed")
            raise StoreError(f"store.{code}", path=self.path, why=error.orig) from error

    def open(self) -> sa.Engine:
        with self._opening:
            if self._engine is None or self._process != os.getpid():  # never share across a fork
                with self.explaining():
                    self._engine, self._process = self._connect(), os.getpid()
            return self._engine

    def _connect(self) -> sa.Engine:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)  # SQLite gives its side files the same mode
        except OSError as error:
            raise StoreError("store.failed", path=self.path, why=error) from error
        engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(self.path)),
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
            hide_parameters=True,
        )
        sa.event.listen(engine, "connect", _configure)
        with engine.connect() as connection:
            ready = self._check_version(connection)
        if not ready:
            self._create(engine)
        return engine

    def _check_version(self, connection: sa.Connection) -> bool:
        if not sa.inspect(connection).has_table(_formats.name):
            return False
        stored = connection.scalar(
            sa.select(_formats.c.version).where(_formats.c.component == self._component)
        )
        if stored not in (None, self._version):
            raise StoreError("store.newer", path=self.path, found=stored, known=self._version)
        return stored is not None

    def _create(self, engine: sa.Engine) -> None:
        from filelock import FileLock

        # Switching to WAL does not wait for other connections, so first users take turns.
        try:
            with FileLock(self.lock_file("setup"), mode=0o600):
                self.path.chmod(0o600)
                with engine.connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        except OSError as error:
            raise StoreError("store.failed", path=self.path, why=error) from error
        with _transaction(engine) as connection:
            if not self._check_version(connection):
                _formats.create(connection, checkfirst=True)
                self._tables.create_all(connection)
                row = {"component": self._component, "version": self._version}
                connection.execute(_formats.insert(), row)

    def lock_file(self, name: str) -> Path:
        folder = self.path.with_name(f"{self.path.name}-locks")
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder / name


@contextmanager
def _transaction(engine: sa.Engine) -> Iterator[sa.Connection]:
    with engine.begin() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


def _configure(connection: Any, _: object) -> None:
    connection.execute("PRAGMA synchronous=FULL")  # "started" must survive a power cut
    connection.execute("PRAGMA secure_delete=ON")  # pruned personal data is really gone
