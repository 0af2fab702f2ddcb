"""Facts about the user, kept across conversations."""

import os
import time
from typing import Annotated

import sqlalchemy as sa
from pydantic import StringConstraints

from steadyhand import ActiveRun, Context, Guard, Hint, ToolError, Toolkit, tool
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import Json, JsonObject, as_text
from steadyhand.threads import in_thread
from steadyhand.toolkits.store import Store, discard, folded, has_words, owned

Fact = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
_HINT_CHARACTERS = 2000

_metadata = sa.MetaData()
_facts = sa.Table(
    "memory_facts",
    _metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("user_name", sa.Text, nullable=False, index=True),
    sa.Column("fact", sa.Text, nullable=False),
    sa.Column("remembered_at", sa.Double, nullable=False),
    sqlite_autoincrement=True,
)


class Memory(Toolkit):
    kind = "fact"
    keywords = "memory remember preference prefer favourite myself 记忆 记得 记住 偏好 喜好 关于我"

    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._store = Store(store, "memory", _metadata)

    @property
    def guard(self) -> Guard:
        """Tells the model the facts when a conversation begins. Put it first among the guards."""
        return RememberedFacts(self)

    @tool(effect="read", local=True, keywords="recall know list search 知道 了解 回忆 查看")
    def list_facts(self, context: Context, words: str | None = None) -> list[JsonObject]:
        """List what is remembered about the user. Use it when they ask what you know of them.

        Args:
            words: Keep only facts with these words.
        """
        return self.find(context.user, words)

    def _preview_remember(self, context: Context, fact: str) -> str:
        return say("memory.preview_remember", context.language, fact=fact)

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_remember,
        keywords="memorize note keep in mind from now on 记下 记着 以后 别忘了 "
        "name like allergic live 记 记一下 喜欢 习惯 过敏 住 叫",
    )
    def remember_fact(self, context: Context, fact: Fact) -> JsonObject:
        """Remember a lasting fact about the user, such as a preference. Not for tasks.

        Args:
            fact: One short sentence, in the user's words.
        """
        return self.remember(fact, user=context.user, key=context.key)

    def _preview_forget(self, context: Context, id: int) -> str:
        with self._store.reading() as connection:
            row = _get(connection, context.user, id, context.language)
        return say("memory.preview_forget", context.language, fact=row["fact"])

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_forget,
        keywords="forget no longer 忘记 忘掉 忘了 别记 不再",
    )
    def forget_fact(self, context: Context, id: int) -> JsonObject:
        """Move a remembered fact to the trash. Use it when it is wrong or no longer wanted.

        Args:
            id: The id that list_facts shows.
        """
        return self.forget(id, user=context.user, key=context.key, language=context.language)

    def find(self, user: str | None = None, words: str | None = None) -> list[JsonObject]:
        """Latest first."""
        with self._store.reading() as connection:
            return [row for row in _all(connection, user) if has_words(row["fact"], words)]

    def remember(self, fact: str, *, user: str | None = None, key: str | None = None) -> JsonObject:
        def insert(connection: sa.Connection) -> JsonObject:
            return _keep(connection, user, {"fact": fact, "remembered_at": time.time()})

        return dict(self._store.once(key, insert))

    def forget(
        self,
        id: int,
        *,
        user: str | None = None,
        key: str | None = None,
        language: Language | None = None,
    ) -> JsonObject:
        def remove(connection: sa.Connection) -> JsonObject:
            row = _get(connection, user, id, language)
            connection.execute(_facts.delete().where(_facts.c.id == id))
            discard(connection, user, self.kind, row["fact"], row)
            return {"moved_to_trash": row["fact"]}

        return dict(self._store.once(key, remove))

    def restore(self, connection: sa.Connection, user: str | None, content: Json) -> None:
        _keep(connection, user, content)


class RememberedFacts(Guard):
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    async def before_round(self, run: ActiveRun) -> Hint | None:
        state = run.state
        if state.rounds or self.name in state.hinted or _already_told(run):
            return None
        rows = await in_thread(self._memory.find, state.start.user)
        facts, room = [], _HINT_CHARACTERS
        for row in rows:
            if (room := room - len(as_text([row["fact"]]))) < 0:
                break
            facts.append(row["fact"])
        if not rows:
            return None
        # As JSON, a fact cannot end the list and go on as if it were the user.
        text = run.say("memory.hint", facts=as_text(run.mask(facts)))
        if older := len(rows) - len(facts):
            text += "\n" + run.say("memory.older", count=older)
        return Hint(text)


def _already_told(run: ActiveRun) -> bool:
    """A hint stays in the conversation, until a summary takes the place of its turn."""
    openings = [say("memory.hint", each, facts="")[:20] for each in ("en", "zh")]
    notes = (getattr(message, "note", "") for message in run.state.conversation.messages)
    return any(opening in note for note in notes for opening in openings)


def _all(connection: sa.Connection, user: str | None) -> list[JsonObject]:
    query = sa.select(_facts.c.id, _facts.c.fact).where(_facts.c.user_name == (user or ""))
    rows = connection.execute(query.order_by(_facts.c.id.desc()))
    return [{"id": id, "fact": fact} for id, fact in rows]


def _keep(connection: sa.Connection, user: str | None, row: JsonObject) -> JsonObject:
    """A fact is held once, or forgetting it would leave a copy behind."""
    wanted = folded(row["fact"]).split()
    for known in _all(connection, user):
        if folded(known["fact"]).split() == wanted:
            return known
    id = connection.scalar(_facts.insert().returning(_facts.c.id), row | {"user_name": user or ""})
    return {"id": id, "fact": row["fact"]}


def _get(
    connection: sa.Connection, user: str | None, id: int, language: Language | None
) -> JsonObject:
    if row := owned(connection, _facts, user, id):
        return row
    raise ToolError(say("memory.unknown", language, id=id))
