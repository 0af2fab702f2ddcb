"""Mail drafts. The model writes them; only the user sends one."""

import os
import time
from dataclasses import asdict, fields, replace
from typing import TYPE_CHECKING, Any, Literal

import sqlalchemy as sa

from steadyhand import Context, ToolError, Toolkit, UsageError, tool
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import Json, JsonObject
from steadyhand.toolkits.mail.message import Draft
from steadyhand.toolkits.store import Store, discard, owned
from steadyhand.toolkits.wording import worded_in

if TYPE_CHECKING:
    from steadyhand.toolkits.mail.smtp import Account

__all__ = ["Draft", "Mail"]

Status = Literal["draft", "sent", "unknown"]

_EXCERPT = 200
_metadata = sa.MetaData()
_drafts = sa.Table(
    "mail_drafts",
    _metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("user_name", sa.Text, nullable=False, index=True),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("to", sa.Text, nullable=False),
    sa.Column("cc", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("sent_at", sa.Double),
    sa.Column("message_id", sa.Text),
    sa.Column("body", sa.Text, nullable=False),
    sqlite_autoincrement=True,
)
_shown = _drafts.c["id", "status", "to", "cc", "subject"]


class Mail(Toolkit):
    kind = "draft"
    keywords = "mail email e-mail draft letter message 邮件 邮箱 电邮 草稿 写信"

    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._store = Store(store, "mail", _metadata)

    def _preview_draft(
        self, context: Context, to: str, subject: str, body: str, cc: str | None = None
    ) -> str:
        draft = _checked(context.language, to, subject, body, cc)
        people = ", ".join(filter(None, [draft.to, draft.cc]))
        return say("mail.preview_draft", context.language, to=people, subject=subject)

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_draft,
        keywords="write compose send reply tell 写 起草 发 发送 回复 通知 "
        "ask invite thank 告诉 邀请 抄送",
    )
    def draft_email(
        self, context: Context, to: str, subject: str, body: str, cc: str | None = None
    ) -> JsonObject:
        """Save an email as a draft. Use it when the user wants to write or send an email.

        It is not sent: the user sends it later.

        Args:
            to: The recipients' email addresses, separated by commas.
            subject: One line.
            body: The whole text of the email.
            cc: Addresses that get a copy, only if the user named any.
        """
        draft = _checked(context.language, to, subject, body, cc)
        saved = self.add(draft, user=context.user, key=context.key)
        return {**saved, "note": say("mail.saved_for_model", context.language, id=saved["id"])}

    @tool(effect="read", local=True, keywords="list show see unsent 查看 列出 哪些 草稿箱")
    def get_email_drafts(self, context: Context) -> list[JsonObject]:
        """List the unsent email drafts. Use it when asked for them. It cannot read the inbox."""
        rows = self.find(context.user, ("draft", "unknown"))
        return [{name: value for name, value in row.items() if value} for row in rows]

    def _preview_delete(self, context: Context, id: int) -> str:
        return say(
            "mail.preview_delete", context.language, **self.get(id, context.user, context.language)
        )

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_delete,
        keywords="delete remove discard 删除 删掉 丢弃 scrap 删 不要了",
    )
    def delete_email_draft(self, context: Context, id: int) -> JsonObject:
        """Move an email draft to the trash. Use it when a draft is no longer wanted.

        Args:
            id: The id that get_email_drafts shows.
        """
        return self.delete(id, user=context.user, key=context.key, language=context.language)

    def add(self, draft: Draft, *, user: str | None = None, key: str | None = None) -> JsonObject:
        def insert(connection: sa.Connection) -> JsonObject:
            row = {"user_name": user or "", "status": "draft", "created_at": time.time()}
            adding = _drafts.insert().values(**row, **asdict(draft)).returning(*_shown)
            return {k: v for k, v in connection.execute(adding).one()._asdict().items() if v}

        return dict(self._store.once(key, insert))

    def find(self, user: str | None = None, states: tuple[Status, ...] = ()) -> list[JsonObject]:
        """Newest first, each with the start of its text."""
        start = sa.func.substr(_drafts.c.body, 1, _EXCERPT).label("begins")
        query = sa.select(*_shown, start).where(_drafts.c.user_name == (user or ""))
        if states:
            query = query.where(_drafts.c.status.in_(states))
        with self._store.reading() as connection:
            rows = connection.execute(query.order_by(_drafts.c.id.desc()))
            return [row._asdict() for row in rows]

    def get(self, id: int, user: str | None = None, language: Language | None = None) -> JsonObject:
        with self._store.reading() as connection:
            row = _row(connection, id, user, language)
        return {column.name: row[column.name] for column in (*_shown, _drafts.c.body)}

    def edit(self, id: int, user: str | None = None, **changes: str) -> None:
        with self._store.writing() as connection:
            row = _row(connection, id, user)
            if row["status"] != "draft":
                raise UsageError("mail.not_editable", id=id)
            _update(connection, id, **asdict(replace(_draft(row), **changes)))

    def delete(
        self,
        id: int,
        *,
        user: str | None = None,
        key: str | None = None,
        language: Language | None = None,
    ) -> JsonObject:
        def move(connection: sa.Connection) -> JsonObject:
            row = _row(connection, id, user, language)
            discard(connection, user, self.kind, row["subject"] or row["to"], row)
            connection.execute(_drafts.delete().where(_drafts.c.id == id))
            return {"id": id, "subject": row["subject"], "status": "in trash"}

        return dict(self._store.once(key, move))

    def restore(self, connection: sa.Connection, user: str | None, content: Json) -> None:
        connection.execute(_drafts.insert(), content)

    def send(
        self, id: int, account: "Account", *, user: str | None = None, again: bool = False
    ) -> Draft:
        """Send a draft at most once. `again` permits one whose last attempt was interrupted."""
        from email.utils import make_msgid

        from filelock import FileLock

        from steadyhand.toolkits.mail.smtp import NotSent, transmit

        def sendable(connection: sa.Connection) -> JsonObject:
            row = _row(connection, id, user)
            if row["status"] == "sent":
                raise UsageError("mail.already_sent", id=id)
            if row["status"] == "unknown" and not again:
                raise UsageError("mail.may_be_sent", id=id)
            return row

        self._store.open()
        sender = account.mailbox
        # The lock ends with its process, so whoever holds it knows "unknown" is not "under way".
        with FileLock(self._store.lock_file("mail"), mode=0o600):
            with self._store.reading() as connection:
                sendable(connection)
            with account.connect() as server:
                with self._store.writing() as connection:
                    row = sendable(connection)
                    draft = _draft(row)
                    # A second attempt keeps the id, so that mail programs can drop the copy.
                    domain = sender.address.rpartition("@")[2]
                    message_id = row["message_id"] or make_msgid(domain=domain)
                    message = draft.encoded(sender, message_id)
                    _update(connection, id, status="unknown", message_id=message_id)
                try:
                    transmit(server, sender.address, draft.recipients, message)
                except NotSent:
                    self._set(id, status=row["status"], message_id=row["message_id"])
                    raise
                except OSError:
                    raise UsageError("mail.may_be_sent", id=id) from None
                self._set(id, status="sent", sent_at=time.time())
        return draft

    def _set(self, id: int, **values: object) -> None:
        with self._store.writing() as connection:
            _update(connection, id, **values)


def _checked(language: Language, to: str, subject: str, body: str, cc: str | None) -> Draft:
    with worded_in(language):
        return Draft(to, subject.strip(), body, cc or "")


def _draft(row: JsonObject) -> Draft:
    return Draft(**{part.name: row[part.name] for part in fields(Draft)})


def _row(
    connection: sa.Connection, id: int, user: str | None, language: Language | None = None
) -> dict[str, Any]:
    if row := owned(connection, _drafts, user, id):
        return row
    raise ToolError(say("mail.no_such_draft", language, id=id))


def _update(connection: sa.Connection, id: int, **values: object) -> None:
    connection.execute(_drafts.update().where(_drafts.c.id == id).values(**values))
