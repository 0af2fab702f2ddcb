"""A run together with the runs of its sub-agents. No I/O."""

from dataclasses import replace

from steadyhand.core.events import Usage
from steadyhand.core.state import Call, Conversation, State


def handed_down(parent: State, call: Call) -> Conversation:
    """What a sub-agent starts with: no messages, but the placeholders, the tools that it was
    allowed for good, and every write proposed, so that a repeat is noticed across agents."""
    conversation, prefix = parent.conversation, f"{call.name}/"
    return Conversation(
        calls={
            f"^{each.id}": replace(each, id=f"^{each.id}")
            for each in conversation.calls.values()
            if each.effect == "write" and not each.run_id
        },
        vault=conversation.vault,
        allowed={
            name.removeprefix(prefix): by
            for name, by in conversation.allowed.items()
            if name.startswith(prefix)
        },
    )


def all_calls(state: State) -> list[Call]:
    """The calls of a run and its sub-agents, in order, as if one agent had made them all.

    The call of a sub-agent follows those that it led to, as a read: it changed nothing itself.
    """
    if not any(call.run_id for call in state.calls):
        return state.calls
    calls: list[Call] = []
    added = 0  # rounds that sub-agents took
    for call in state.calls:
        if inner := all_calls(call.child) if call.child else call.inner:
            calls += [replace(each, round=call.round + added + each.round) for each in inner]
            added += inner[-1].round
        effect = "read" if call.run_id else call.effect
        calls.append(replace(call, round=call.round + added, effect=effect))
    return calls


def total_usage(state: State) -> Usage:
    return sum((each.usage for each in state.with_children()), Usage())
