"""The built-in guards."""

from collections.abc import Iterable

from steadyhand.core.guard import Guard
from steadyhand.errors import UsageError
from steadyhand.guards.cache import Cache
from steadyhand.guards.loops import Loops
from steadyhand.guards.order import Order
from steadyhand.guards.planning import Planning
from steadyhand.guards.policy import Policy
from steadyhand.guards.privacy import Privacy
from steadyhand.guards.repeats import Repeats
from steadyhand.guards.results import Results
from steadyhand.guards.reuse import ReuseAnswers
from steadyhand.guards.selection import Selection
from steadyhand.guards.truth import Truth

__all__ = [
    "Cache",
    "Loops",
    "Order",
    "Planning",
    "Policy",
    "Privacy",
    "Repeats",
    "Results",
    "ReuseAnswers",
    "Selection",
    "Truth",
]

_OUTER: list[type[Guard]] = [Results, Privacy, Truth, Loops]
_INNER: list[type[Guard]] = [Repeats, Order, Cache, Selection]


def with_defaults(guards: Iterable[Guard]) -> list[Guard]:
    """The user's guards in the middle of ours: they see real results, and we mask what they add."""
    own = list(guards)
    for guard in own:
        if not isinstance(guard, Guard):
            raise UsageError("run.bad_option", name="guards", expected="[Guard()]", value=guard)

    def default(kind: type[Guard]) -> Guard:
        replacement = next((guard for guard in own if isinstance(guard, kind)), None)
        if replacement is None:
            return kind()
        own.remove(replacement)
        return replacement

    outer, inner = [*map(default, _OUTER)], [*map(default, _INNER)]
    return [*outer, *own, *inner]
