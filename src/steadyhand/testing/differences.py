"""How a replayed run differs from its record, in words."""

from collections.abc import Container, Iterator
from itertools import zip_longest
from os.path import commonprefix

from steadyhand.catalogue import say
from steadyhand.core.facts import clip
from steadyhand.core.state import Call, State
from steadyhand.core.views import format_call
from steadyhand.jsondata import Json, as_text

_SHOWN = 400
_LEAD = 80  # characters shown before the first that differs


def differences(then: State, now: State, really_read: Container[str]) -> Iterator[str]:
    """Real values are compared, so other placeholders are no difference; masked ones are shown."""

    def same(old: Json, new: Json) -> bool:
        return bool(then.conversation.vault.reveal(old) == now.conversation.vault.reveal(new))

    for old, new in zip_longest(then.calls, now.calls):
        number, name = (old or new).number, (old or new).name
        if not (old and new and same(_traits(then, old), _traits(now, new))):
            heading = say("testing.call", number=number, name=name)
            yield _pair(heading, _story(then, old), _story(now, new))
        elif new.id in really_read and not same(old.result, new.result):
            heading = say("testing.result", number=number, name=name)
            yield _pair(heading, as_text(old.result), as_text(new.result))
    if not same(_ending(then), _ending(now)):
        yield _pair(say("testing.answer"), _ending(then), _ending(now))


def _asked(state: State, call: Call) -> bool:
    return any(each is call for each in state.questions.values())


def _traits(state: State, call: Call) -> Json:
    return [call.name, call.arguments, call.effect, call.outcome, _asked(state, call)]


def _story(state: State, call: Call | None) -> str:
    if call is None:
        return say("testing.not_made")
    words = [
        call.effect and say(f"testing.{call.effect}"),
        say("testing.asked") if _asked(state, call) else None,
        call.outcome or say("testing.waits"),
    ]
    why = "" if call.outcome in ("ok", None) else f": {call.shown}"
    return f"{format_call(call.name, call.arguments)} → {', '.join(filter(None, words))}{why}"


def _ending(state: State) -> str:
    return f"({state.status}) {state.end.text if state.end else ''}".rstrip()


def _pair(heading: str, old: str, new: str) -> str:
    alike = len(commonprefix([old, new]))  # noqa: RUF071  (they are not paths)
    if alike > _SHOWN - _LEAD:
        old, new = f"…{old[alike - _LEAD :]}", f"…{new[alike - _LEAD :]}"
    old, new = (clip(text, _SHOWN).replace("\n", "\\n") for text in (old, new))
    return say("testing.pair", heading=heading, then=old, now=new)
