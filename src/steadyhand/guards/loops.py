"""Ending a run that has stopped making progress."""

from itertools import takewhile

from steadyhand.core.active import ActiveRun
from steadyhand.core.facts import clip
from steadyhand.core.guard import Guard, Hint, Stop
from steadyhand.core.state import Call
from steadyhand.core.views import format_call

_ROUNDS_REMEMBERED = 12


class Loops(Guard):
    """The same call with the same result three times, or a cycle, gets one hint; then it ends."""

    async def before_round(self, run: ActiveRun) -> Hint | Stop | None:
        state = run.state
        if state.rounds < 3 or not state.calls or state.calls[-1].round != state.rounds:
            return None
        recent = _recent(run)
        if not all(call.plans for call in recent[:3]):  # only planning and nothing else is a loop
            recent = [call for call in recent if not call.plans]
        latest = [(call, _times(call, recent)) for call in recent if call.round == state.rounds]
        call, most = max(latest, key=lambda pair: pair[1], default=(None, 0))
        if call is None or most < 2:
            return None
        nothing_new = all(times > 1 for _, times in latest)
        previous = [each for each in recent if each.round == state.rounds - 1]
        cycling = nothing_new and previous and all(_times(each, recent) > 1 for each in previous)
        if most < 3 and not cycling:
            return None
        label = clip(format_call(call.name, call.arguments), 200)
        if self.name not in state.hinted:
            return Hint(run.say("guards.loop_hint", call=label))
        if nothing_new and state.hinted[self.name] < state.rounds:
            return Stop("loop", run.say("guards.loop_stop", name=call.name))
        return None


def _recent(run: ActiveRun) -> list[Call]:
    """The latest calls, newest first, back to the last change: looking again after one is sound."""
    oldest = run.state.rounds - _ROUNDS_REMEMBERED
    return list(
        takewhile(
            lambda call: call.round > oldest and (call.effect, call.outcome) != ("write", "ok"),
            reversed(run.state.calls),
        )
    )


def _times(call: Call, recent: list[Call]) -> int:
    """In how many rounds running, up to its own, this call gave this result."""
    rounds = set()
    for other in recent:
        if other.arguments == call.arguments and other.name == call.name:
            if other.round <= call.round and other.result != call.result:
                break
            rounds.add(min(other.round, call.round))
    return len(rounds)
