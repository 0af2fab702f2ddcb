"""An answer made of the tools' results alone, for when the model gives no true one."""

from collections.abc import Iterator

from steadyhand.catalogue import say
from steadyhand.core.family import all_calls
from steadyhand.core.state import Call, State
from steadyhand.core.views import format_call
from steadyhand.jsondata import Json, as_text

_MAX_CALLS = 12
_MAX_ROWS = 20
_MAX_CHARACTERS = 600


def facts(state: State) -> str:
    latest = {
        format_call(call.name, call.arguments): call
        for call in all_calls(state)
        if call.ran or (call.effect == "write" and call.outcome != "duplicate")
    }
    if not latest:
        return say("facts.none", state.language)
    # A write is never left out: the user must learn of every change.
    shown = [
        (label, call)
        for age, (label, call) in enumerate(reversed(latest.items()))
        if age < _MAX_CALLS or call.effect == "write"
    ]
    lines = [line for label, call in reversed(shown) for line in _describe(label, call, state)]
    return "\n".join([say("facts.heading", state.language), "", *lines])


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _describe(label: str, call: Call, state: State) -> Iterator[str]:
    language, value = state.language, call.result
    label = clip(label, _MAX_CHARACTERS)
    if call.outcome != "ok":
        key = {"failed": "facts.failed", "timeout": "facts.failed", "unknown": "facts.unknown"}
        yield say(
            key.get(call.outcome or "", "facts.not_run"), language, call=label, why=_line(value)
        )
    elif call.effect == "write":
        yield say("facts.done", language, call=label, result=_line(value)).rstrip()
    elif value in (None, "", [], {}):
        yield say("facts.nothing", language, call=label)
    elif isinstance(value, list):
        yield say("facts.rows", language, call=label, total=len(value))
        yield from (f"  - {_line(row)}" for row in value[:_MAX_ROWS])
        if len(value) > _MAX_ROWS:
            yield say("facts.more", language, count=len(value) - _MAX_ROWS)
    else:
        yield say("facts.value", language, call=label, result=_line(value))


def _line(value: Json) -> str:
    if isinstance(value, dict):
        value = ", ".join(f"{k}: {as_text(v)}" for k, v in value.items() if v is not None)
    return "" if value is None else clip(as_text(value), _MAX_CHARACTERS).replace("\n", "\n    ")
