"""Whether the user asked for a change at all: a small model that sees rows acts on them."""

from steadyhand.catalogue import say
from steadyhand.core.events import Reply, ToolCall
from steadyhand.core.messages import Request
from steadyhand.jsondata import JsonObject
from steadyhand.models.guided.render import message
from steadyhand.models.guided.turns import Turn

SCHEMA: JsonObject = {
    "type": "object",
    "properties": {"kind": {"enum": ["question", "order"]}},
    "required": ["kind"],
    "additionalProperties": False,
}


def is_in_doubt(request: Request, turn: Turn, call: ToolCall) -> bool:
    """A write, in a turn that has only read so far."""
    writes = any(tool.name == call.name and tool.effect == "write" for tool in request.tools)
    return writes and bool(turn.steps) and not any(step.writes for step in turn.steps)


def prompt(turn: Turn) -> list[JsonObject]:
    return [message("system", say("guided.intent", "en")), message("user", turn.text)]


def asks_for_change(verdict: Reply) -> bool:
    return '"order"' in verdict.text
