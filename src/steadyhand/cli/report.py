"""Printing a run for a script or a pipe, where nobody can be asked."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from steadyhand.catalogue import say
from steadyhand.cli.output import one_line, remark, show, show_json

if TYPE_CHECKING:
    from steadyhand import Call, Run

_CALL_FIELDS = ("id", "name", "arguments", "result", "outcome", "cached")


def report(run: "Run", as_json: bool) -> None:
    if as_json:
        show_json(
            {
                "id": run.id,
                "status": run.status,
                "text": run.text,
                "calls": [{name: getattr(c, name) for name in _CALL_FIELDS} for c in run.calls],
                "pending": [asdict(pending) for pending in run.pending],
                "reason": run.reason,
                "session": run.session,
                "usage": asdict(run.usage),
            }
        )
        return
    for call in run.calls:
        remark(f"{call_line(call)} {outcome_line(call)}")
    show(run.text)


def call_line(call: "Call") -> str:
    from steadyhand import format_call

    return one_line(f"→ {format_call(call.name, call.arguments)}")


def outcome_line(call: "Call") -> str:
    if call.outcome == "ok" and isinstance(call.result, list):
        return say("cli.found", count=len(call.result))
    outcome = say(f"outcomes.{call.outcome}")
    explained = call.outcome in ("failed", "timeout", "invalid", "refused")
    return f"({outcome}: {one_line(call.result):.160})" if explained else f"({outcome})"
