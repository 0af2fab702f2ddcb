"""Making a tool wait for the checks it requires."""

from collections.abc import Iterable

from steadyhand.core.active import ActiveRun
from steadyhand.core.guard import Guard, Refusal
from steadyhand.core.state import Call
from steadyhand.core.tool import Tool
from steadyhand.core.views import format_call
from steadyhand.jsondata import JsonObject


class Order(Guard):
    """A required call counts if it succeeded in an earlier round of this run, with matching
    arguments: one in the same reply has a result that the model has not seen."""

    async def check_call(self, call: Call, run: ActiveRun) -> Refusal | None:
        tool = run.find_tool(call.name)
        if tool is None or not tool.requires:
            return None
        missing = []
        for name, matched in tool.requires.items():
            required = run.setup.tools[name]
            if "*" in matched:
                matched = [key for key in _properties(required) if key in _properties(tool)]
            wanted = _values(tool, call, matched)
            if not any(
                earlier.name == name
                and earlier.outcome == "ok"
                and earlier.round < call.round
                and _values(required, earlier, matched) == wanted
                for earlier in run.state.calls
            ):
                missing.append(
                    format_call(name, {k: v for k, v in wanted.items() if v is not None})
                )
        if missing:
            return Refusal(run.say("guards.call_first", name=call.name, calls=", ".join(missing)))
        return None


def _properties(tool: Tool) -> JsonObject:
    properties: JsonObject = tool.parameters.get("properties", {})
    return properties


def _values(tool: Tool, call: Call, names: Iterable[str]) -> JsonObject:
    arguments = tool.with_defaults(call.arguments)
    return {name: arguments.get(name) for name in names}
