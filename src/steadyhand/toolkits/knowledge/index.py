"""The full-text index. It holds nothing that cannot be made again from the files."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from steadyhand import Database, words
from steadyhand.toolkits.knowledge.passages import Passage

_MAX_QUERY_CHARACTERS = 2000
_MAX_TERMS = 32
_NOISE = 0.1  # of the best score
# PDFs and hard-wrapped text break Chinese words at any character.
_GAP = re.compile(r"(?<=[\u2e80-\u9fff])\s+(?=[\u2e80-\u9fff])")

_metadata = sa.MetaData()
_documents = sa.Table(
    "knowledge_documents",
    _metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("user_name", sa.Text, nullable=False),
    sa.Column("path", sa.LargeBinary, nullable=False),  # a file's name need not be valid UTF-8
    sa.Column("stamp", sa.Text, nullable=False),
    sa.UniqueConstraint("user_name", "path"),
    sqlite_autoincrement=True,
)
_passages = sa.Table(
    "knowledge_passages",
    _metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("document_id", sa.Integer, nullable=False, index=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("heading", sa.Text, nullable=False),
    sa.Column("unit", sa.Text, nullable=False),
    sa.Column("first", sa.Integer, nullable=False),
    sa.Column("last", sa.Integer, nullable=False),
)
# The terms come ready-made, and the `ascii` tokenizer only splits them at spaces.
_CREATE_TERMS = (
    "CREATE VIRTUAL TABLE knowledge_terms USING fts5(title, body, characters, tokenize=ascii)"
)
_terms = sa.table("knowledge_terms", *map(sa.column, ("rowid", "title", "body", "characters")))
_COUNT = sa.text(
    "SELECT count(*) FROM (SELECT 1 FROM knowledge_terms WHERE knowledge_terms MATCH :term"
    " LIMIT 5000)"
)
_SEARCH = sa.text(
    """SELECT -rank, path, stamp, text, heading, unit, first, last FROM knowledge_terms
    CROSS JOIN knowledge_passages AS p ON p.id = knowledge_terms.rowid
    CROSS JOIN knowledge_documents AS d ON d.id = p.document_id
    WHERE knowledge_terms MATCH :terms AND rank MATCH 'bm25(2, 1, 0.2)' AND user_name = :user
    ORDER BY rank LIMIT :limit"""
)


@sa.event.listens_for(_passages, "after_create")
def _create_terms(_: sa.Table, connection: sa.Connection, **__: object) -> None:
    connection.exec_driver_sql(_CREATE_TERMS)


@dataclass(slots=True)
class Document:
    path: Path
    stamp: str
    passages: list[Passage]


def stamp_of(path: Path) -> str:
    """Changes when the file does, or the way in which terms are made."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {words.VERSION}"


class Index:
    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._database = Database(store, "knowledge", _metadata, 1)

    def stamps(self, user: str) -> dict[Path, str]:
        query = sa.select(_documents.c.path, _documents.c.stamp)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(_documents.c.user_name == user))
            return {_path(path): stamp for path, stamp in rows}

    def is_empty(self, user: str) -> bool:
        with self._database.reading() as connection:
            return not connection.scalar(sa.exists().where(_documents.c.user_name == user).select())

    def sizes(self, user: str) -> list[tuple[str, int]]:
        """Each document's path and number of passages."""
        count = sa.select(sa.func.count()).where(_passages.c.document_id == _documents.c.id)
        query = sa.select(_documents.c.path, count.scalar_subquery())
        query = query.where(_documents.c.user_name == user).order_by(_documents.c.path)
        with self._database.reading() as connection:
            return [(os.fsdecode(path), size) for path, size in connection.execute(query)]

    def put(self, user: str, documents: Sequence[Document]) -> None:
        """Add or replace these, all or none."""
        terms = [[_terms_of(each.path, p) for p in each.passages] for each in documents]
        with self._database.writing() as connection:
            _delete(connection, user, (document.path for document in documents))
            taken = connection.scalar(sa.select(sa.func.max(_passages.c.id))) or 0
            passage_rows, term_rows = [], []
            for document, its_terms in zip(documents, terms, strict=True):
                row = {"user_name": user, "path": bytes(document.path), "stamp": document.stamp}
                owner = connection.execute(_documents.insert(), row).lastrowid
                for passage, columns in zip(document.passages, its_terms, strict=True):
                    taken += 1
                    passage_rows.append({"id": taken, "document_id": owner, **vars(passage)})
                    term_rows.append({"rowid": taken, **columns})
            connection.execute(_passages.insert(), passage_rows)
            connection.execute(_terms.insert(), term_rows)

    def drop(self, user: str, paths: Sequence[Path]) -> None:
        if paths:
            with self._database.writing() as connection:
                _delete(connection, user, paths)

    def search(self, user: str, text: str, limit: int) -> list[Document]:
        """The best passages first, each as a document of its own."""
        with self._database.reading() as connection:
            if not (terms := _query_terms(connection, text[:_MAX_QUERY_CHARACTERS])):
                return []
            values = {"terms": " OR ".join(map(_quoted, terms)), "user": user, "limit": limit}
            rows = connection.execute(_SEARCH, values).all()
        return [
            Document(_path(path), stamp, [Passage(*passage)])
            for score, path, stamp, *passage in rows
            if score >= _NOISE * rows[0][0]
        ]


def _terms_of(path: Path, passage: Passage) -> dict[str, str]:
    title, body = f"{path.stem}, {passage.heading}", _GAP.sub("", passage.text)
    return {
        "title": " ".join(words.terms(title)),
        "body": " ".join(words.terms(body)),
        "characters": " ".join(words.characters(title + body)),
    }


def _query_terms(connection: sa.Connection, text: str) -> list[str]:
    """The telling terms of a question that the index holds, the rarest first."""

    def present(terms: Iterable[str]) -> dict[str, int]:
        counts = {t: connection.scalar(_COUNT, {"term": _quoted(t)}) for t in dict.fromkeys(terms)}
        return {term: count for term, count in counts.items() if count}

    asked = words.terms(text)
    acronyms = words.terms(" ".join(re.findall("[A-Z]{2,}", text)))  # "IT" is no filler
    counts = present([t for t in asked if t in acronyms or not words.is_filler(t)] or asked)
    # A character in no known pair may be a word by itself, unless one pair is all that was asked.
    alone = [each for each in words.characters(text) if not words.is_filler(each)]
    if ["".join(alone)] != asked:
        paired = "".join(counts)
        counts |= present(each for each in alone if each not in paired)
    return sorted(counts, key=counts.__getitem__)[:_MAX_TERMS]


def _quoted(term: str) -> str:
    return f'"{term}"'  # a term holds no ASCII punctuation


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def _delete(connection: sa.Connection, user: str, paths: Iterable[Path]) -> None:
    files = list(map(bytes, paths))
    for at in range(0, len(files), 500):  # FTS5 writes a segment for each statement
        is_it = (_documents.c.user_name == user) & _documents.c.path.in_(files[at : at + 500])
        is_its = _passages.c.document_id.in_(sa.select(_documents.c.id).where(is_it))
        its_terms = _terms.c.rowid.in_(sa.select(_passages.c.id).where(is_its))
        for table, condition in ((_terms, its_terms), (_passages, is_its), (_documents, is_it)):
            connection.execute(sa.delete(table).where(condition))
