"""The built-in guards."""

from collections.abc import Iterable

from steadyhand.core.guard import Guard
from steadyhand.errors import UsageError

_OUTER: list[type[Guard]] = []
_INNER: list[type[Guard]] = []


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
