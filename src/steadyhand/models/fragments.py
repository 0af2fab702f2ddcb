"""Assembling the calls of a Chat Completions reply, whose index and id are both unreliable."""

from collections.abc import Sequence

from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject, as_text
from steadyhand.models.draft import RawCall, string

# Where Gemini's signature comes: from Google, and through gateways.
_CALL_STATE = ("extra_content", "provider_specific_fields", "thought_signature")


class CallFragments:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.calls: list[RawCall] = []  # here, `arguments` is a list of fragments
        self._tools = tools
        self._by_index: dict[Json, RawCall] = {}
        self._by_id: dict[str, RawCall] = {}

    def add(self, fragment: JsonObject, whole: bool) -> None:
        function = fragment.get("function") or fragment
        name, call_id = string(function.get("name")), str(fragment.get("id") or "")
        arguments = function.get("arguments")
        arguments = "" if arguments is None else as_text(arguments)
        index = fragment.get("index")
        call = None if whole else self._continued(index, call_id, name, arguments)
        if call is None:
            self.calls.append(call := RawCall(call_id, name, []))
        elif name:  # repeated, or itself in fragments
            call.name = name if name.startswith(call.name) else call.name + name
            if len(call.name) > 1000:
                raise ValueError
        call.id = call.id or call_id
        self._by_index[index] = self._by_id[call.id] = call
        if arguments:
            call.arguments.append(arguments)
        for field in _CALL_STATE:
            if fragment.get(field):
                call.private = {**(call.private or {}), field: fragment[field]}

    def assembled(self, cut: bool) -> list[RawCall]:
        calls: list[RawCall] = []
        for call in self.calls:
            if calls and not call.name and (not call.arguments or _is_open(calls[-1])):
                calls[-1].arguments += call.arguments  # its name never came: it was no new call
                calls[-1].private = calls[-1].private or call.private
            elif call.name or call.arguments:
                calls.append(call)
        distinct: dict[object, RawCall] = {}  # some servers send a finished call once more
        for place, call in enumerate(calls):
            # At the output limit, servers close the last call's JSON wherever it broke off.
            call.arguments = None if cut and call is calls[-1] else _join(call.arguments)
            distinct.setdefault((call.id or place, call.name, call.arguments), call)
        return list(distinct.values())

    def _continued(self, index: Json, call_id: str, name: str, arguments: str) -> RawCall | None:
        """The call that a fragment belongs to."""
        call = self._by_index.get(index)
        may_begin = arguments[:1] in ("", "{")
        if call is None:
            known = self._by_id.get(call_id) if call_id else None
            if known and not name:
                return known
            last = known or (self.calls[-1] if self.calls else None)
            return last if last and not may_begin and _goes_on(last, name) else None
        if call_id and call_id != call.id:
            call = self._by_id.get(call_id, call)
        if not name or not call.name:
            return call
        is_new_id = call_id and call.id and call_id != call.id
        if name == call.name:
            return None if is_new_id and may_begin and not _is_open(call) else call
        if is_new_id or call.arguments:
            return None
        return None if {name, call.name} <= {tool.name for tool in self._tools} else call


def _goes_on(call: RawCall, name: str) -> bool:
    return not name or (name == call.name and bool(call.arguments) and _is_open(call))


def _is_open(call: RawCall) -> bool:
    """Whether its arguments are certainly unfinished."""
    return not call.arguments or not "".join(call.arguments[-2:]).rstrip().endswith("}")


def _join(fragments: list[str]) -> str:
    if len(fragments) < 2 or not (last := fragments[-1]).lstrip().startswith("{"):
        return "".join(fragments)
    # Some servers send all the arguments so far each time, or all of them again at the end.
    repeats = all(map(str.startswith, fragments[1:], fragments))
    return last if repeats or last.startswith("".join(fragments[:-1])) else "".join(fragments)
