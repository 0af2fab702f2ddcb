"""What a person says about waiting writes, checked and turned into events."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypedDict, cast

from steadyhand.core.active import ActiveRun
from steadyhand.core.events import Decided, Verdict
from steadyhand.core.execution import tool_for
from steadyhand.core.results import to_data
from steadyhand.core.screening import bind
from steadyhand.core.state import Call, State
from steadyhand.core.tool import InvalidArguments
from steadyhand.core.views import view
from steadyhand.errors import UsageError
from steadyhand.jsondata import JsonObject, well_formed


class Decisions(TypedDict, total=False):
    """The keyword arguments of `Agent.resume`. Ids are those of `run.pending`."""

    approve: Iterable[str]  # run it; for an unknown outcome, run it again
    deny: Iterable[str] | Mapping[str, str | None]  # with a reason for the model, if a mapping
    edit: Mapping[str, JsonObject]  # approve it with these arguments changed
    happened: Iterable[str]  # a write with an unknown outcome did take effect
    always: bool  # allow the approved tools for the rest of the conversation
    by: str | None  # who decides, for the log


def expired(state: State) -> list[Decided]:
    return [
        Decided(id=asked.id, verdict="expired", by="clock")
        for call in state.batch
        if (asked := call.question) and asked.expires_at and asked.expires_at <= time.time()
    ]


async def record_decisions(run: ActiveRun, decisions: Decisions) -> None:
    """All or none: a mistake in one raises before any is committed."""
    state = run.state
    _check_types(decisions)
    for event in expired(state):
        run.record(event)
    by = well_formed(decisions.get("by") or state.start.user or "user")
    deny, edit = decisions.get("deny") or (), decisions.get("edit") or {}
    for question_id, verdict in _verdicts(decisions).items():
        call = state.questions.get(question_id)
        if call is None and _is_for_another(state, question_id):
            continue
        if call is None:
            waiting = ", ".join(each.id for each in view(state).pending)
            raise UsageError("run.unknown_approval", id=question_id, waiting=waiting or "-")
        if call.question is None or call.question.id != question_id:
            continue  # already decided
        event = Decided(id=question_id, verdict=verdict, by=by)
        if verdict == "happened" and not call.in_doubt:
            raise UsageError("run.never_started", id=question_id)
        if isinstance(deny, Mapping) and (note := deny.get(question_id)):
            event.note = run.mask(well_formed(note))
        if verdict == "approved":
            tool_for(run, call)
            event.always = bool(decisions.get("always"))
            if question_id in edit:
                event.arguments = await _edited(run, call, edit[question_id])
        run.record(event)
    for call in state.batch:
        allowed_by = state.conversation.allowed.get(call.name)
        if allowed_by and call.question and call.question.reason == "approval":
            run.record(Decided(id=call.question.id, verdict="approved", by=allowed_by))


def _check_types(decisions: Mapping[str, Any]) -> None:
    """approve={id: False} must not approve, nor always="no" allow."""

    def maps_to(value: object, kind: Any) -> bool:
        return isinstance(value, Mapping) and all(isinstance(v, kind) for v in value.values())

    for name, value in decisions.items():
        ids = isinstance(value, Iterable) and not isinstance(value, Mapping)
        fits, expected = {
            "approve": (ids, "[id, ...]"),
            "happened": (ids, "[id, ...]"),
            "deny": (ids or maps_to(value, str | None), '[id, ...] | {id: "why"}'),
            "edit": (maps_to(value, dict), "{id: {name: value}}"),
            "always": (isinstance(value, bool), "True | False"),
            "by": (isinstance(value, str), "str"),
        }.get(name, (True, ""))
        if not fits and value is not None:
            raise UsageError("run.bad_option", name=name, expected=expected, value=f"{value!r:.80}")


def _is_for_another(state: State, question_id: str) -> bool:
    """Whether a run above or below this one has asked it."""
    if state.start.parent and not question_id.startswith(f"{state.id}-"):
        return True
    begun = (call for call in state.calls if call.child or call.inner)
    return any(question_id.startswith(f"{call.run_id}-") for call in begun)


def reusable(decisions: Decisions) -> Decisions:
    """Each run of a family reads the ids, so a generator of them would not do."""
    return cast(
        Decisions, {k: list(v) if isinstance(v, Iterator) else v for k, v in decisions.items()}
    )


def _verdicts(decisions: Decisions) -> dict[str, Verdict]:
    verdicts: dict[str, Verdict] = {}
    groups: list[tuple[Iterable[str] | None, Verdict]] = [
        (decisions.get("approve"), "approved"),
        (decisions.get("edit"), "approved"),
        (decisions.get("deny"), "denied"),
        (decisions.get("happened"), "happened"),
    ]
    for ids, verdict in groups:
        for question_id in [ids] if isinstance(ids, str) else ids or ():
            if not isinstance(question_id, str):
                raise UsageError("run.not_an_id", kind=type(question_id).__name__)
            if verdicts.setdefault(question_id, verdict) != verdict:
                raise UsageError("run.contradiction", id=question_id)
    return verdicts


async def _edited(run: ActiveRun, call: Call, changes: JsonObject) -> JsonObject:
    if call.in_doubt:  # it would carry the idempotency key of a different change
        raise UsageError("run.edit_in_doubt")
    tool, vault = tool_for(run, call), run.vault
    wanted = tool.signature.normalize({**call.arguments, **to_data(changes)}, run.context(call))
    arguments: JsonObject = run.mask(wanted)
    if tool.signature.normalize(vault.reveal(arguments), run.context(call)) != (
        tool.signature.normalize(vault.reveal(wanted), run.context(call))
    ):
        raise UsageError("run.edit_holds_secret")
    try:
        bind(run, tool, call, arguments)
    except InvalidArguments as invalid:
        raise UsageError("run.bad_edit", why=invalid) from None
    for guard in run.setup.guards.check_call:
        if refusal := await guard.check_call(replace(call, arguments=arguments), run):
            raise UsageError("run.bad_edit", why=refusal.text)
    return arguments
