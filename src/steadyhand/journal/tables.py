"""The journal's stored form. `events` holds the facts; `runs` and `calls` index them."""

from typing import Any

import sqlalchemy as sa

from steadyhand.core import events as kinds
from steadyhand.core.events import Event, ModelReplied, Reply, ToolCall, Usage
from steadyhand.jsondata import dumps, loads

metadata = sa.MetaData()
_Serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")

runs = sa.Table(
    "steadyhand_runs",
    metadata,
    sa.Column("number", _Serial, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("root", sa.Text, index=True),  # for a sub-agent's run, the outermost one
    sa.Column("session", sa.Text),
    sa.Column("user_name", sa.Text),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("open", sa.Boolean, nullable=False),
    sa.Column("checkpoint", sa.Boolean, nullable=False, default=False),  # it set the history
    sa.Column("updated_at", sa.Double, nullable=False),
    sa.Index("steadyhand_runs_by_session", "session", "user_name", "number"),
    sa.Index("steadyhand_runs_checkpoints", "session", "user_name", "checkpoint", "number"),
    sa.Index("steadyhand_runs_open", "open", "number"),
)

events = sa.Table(
    "steadyhand_events",
    metadata,
    # The key is the last fence: of two processes starting one write, only one can commit.
    sa.Column("run_id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("data", sa.Text, nullable=False),
)

calls = sa.Table(
    "steadyhand_calls",
    metadata,
    sa.Column("number", _Serial, primary_key=True),
    sa.Column("run_id", sa.Text, nullable=False, index=True),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False, index=True),
    sa.Column("user_name", sa.Text),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("arguments", sa.Text, nullable=False),
    sa.Column("effect", sa.Text),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("seconds", sa.Double, nullable=False),
    sa.Column("cached", sa.Boolean, nullable=False),
    sa.Column("approved_by", sa.Text),
    sa.Column("summary", sa.Text, nullable=False),
    # Holds all that the statistics need, so that they never read the rows themselves.
    sa.Index("steadyhand_calls_by_name", "name", "outcome", "at", "seconds", "cached"),
    sa.Index("steadyhand_calls_by_outcome", "outcome", "at"),
)

cache = sa.Table(
    "steadyhand_cache",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
    sa.Column("expires_at", sa.Double, nullable=False, index=True),
)

_KINDS: dict[str, type[Event]] = {
    name: kind
    for name, kind in vars(kinds).items()
    if isinstance(kind, type) and issubclass(kind, Event)
}


def encode(event: Event) -> dict[str, str]:
    return {"kind": type(event).__name__, "data": dumps(event).decode()}


def decode(kind: str, data: str) -> Event:
    """Raises KeyError, TypeError or ValueError on a damaged row."""
    fields: dict[str, Any] = loads(data)
    if _KINDS[kind] is ModelReplied:
        reply = fields["reply"]
        reply["calls"] = [ToolCall(**call) for call in reply["calls"]]
        reply["usage"] = Usage(**reply["usage"])
        fields["reply"] = Reply(**reply)
    elif "usage" in fields:
        fields["usage"] = Usage(**fields["usage"])
    return _KINDS[kind](**fields)
