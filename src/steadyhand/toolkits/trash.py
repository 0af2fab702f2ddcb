"""Giving back what other toolkits deleted."""

import datetime
import os
from collections.abc import Iterable

import sqlalchemy as sa

from steadyhand import Context, ToolError, Toolkit, tool
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import JsonObject, loads
from steadyhand.toolkits.store import Restorable, Store, has_words, owned, trash


class Trash(Toolkit):
    """`toolkits` keep their data in the same `store`, so that a restore is one transaction."""

    keywords = "trash bin recycle deleted 回收站 垃圾箱 废纸篓 已删除 删掉的 误删"

    def __init__(self, store: str | os.PathLike[str], toolkits: Iterable[Restorable]) -> None:
        self._store = Store(store, "trash", sa.MetaData())
        self._toolkits = {toolkit.kind: toolkit for toolkit in toolkits}

    @tool(effect="read", local=True, keywords="list show search 查看 看看 列出 查找")
    def list_trash(self, context: Context, words: str | None = None) -> list[JsonObject]:
        """List deleted items, latest first. Use it when the user wants something back.

        Args:
            words: Keep only items with these words.
        """
        return self.find(context.user, words, context.now.tzinfo)

    def _preview_restore(self, context: Context, id: int) -> str:
        with self._store.reading() as connection:
            item = self._get(connection, context.user, id, context.language)
        return say("trash.preview", context.language, label=item["label"])

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_restore,
        keywords="restore recover undelete undo bring back 恢复 还原 找回 撤销 "
        "mistake 删错 删的 回来",
    )
    def restore_from_trash(self, context: Context, id: int) -> JsonObject:
        """Put a deleted item back. Use it to undo a delete.

        Args:
            id: The id that list_trash shows.
        """
        return self.put_back(id, user=context.user, key=context.key, language=context.language)

    def find(
        self, user: str | None = None, words: str | None = None, zone: datetime.tzinfo | None = None
    ) -> list[JsonObject]:
        query = sa.select(trash.c.id, trash.c.kind, trash.c.label, trash.c.deleted_at)
        query = query.where(trash.c.user_name == (user or "")).order_by(trash.c.id.desc())
        with self._store.reading() as connection:
            rows = connection.execute(query).all()
        return [
            {"id": id, "kind": kind, "label": label, "deleted": _minute(at, zone)}
            for id, kind, label, at in rows
            if has_words(label, words)
        ]

    def put_back(
        self,
        id: int,
        *,
        user: str | None = None,
        key: str | None = None,
        language: Language | None = None,
    ) -> JsonObject:
        """If the item's toolkit refuses, it stays in the trash."""

        def restore(connection: sa.Connection) -> JsonObject:
            item = self._get(connection, user, id, language)
            self._toolkits[item["kind"]].restore(connection, user, loads(item["content"]))
            connection.execute(trash.delete().where(trash.c.id == id))
            return {"restored": item["label"], "kind": item["kind"]}

        return dict(self._store.once(key, restore))

    def _get(
        self, connection: sa.Connection, user: str | None, id: int, language: Language | None
    ) -> JsonObject:
        if not (item := owned(connection, trash, user, id)):
            raise ToolError(say("trash.unknown", language, id=id))
        if item["kind"] not in self._toolkits:
            raise ToolError(say("trash.no_toolkit", language, id=id, kind=item["kind"]))
        return item


def _minute(timestamp: float, zone: datetime.tzinfo | None) -> str:
    return f"{datetime.datetime.fromtimestamp(timestamp, zone):%Y-%m-%d %H:%M}"
