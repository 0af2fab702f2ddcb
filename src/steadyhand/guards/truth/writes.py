"""A count of things changed that the writes do not bear out."""

from itertools import islice

from steadyhand.core.facts import clip
from steadyhand.guards.truth.abilities import actions_of, happened
from steadyhand.guards.truth.evidence import Evidence
from steadyhand.guards.truth.reading import Pattern, numbers, spaced
from steadyhand.guards.truth.tallies import tallies
from steadyhand.guards.truth.verbs import DONE
from steadyhand.guards.truth.vocabulary import ANY_THING, THINGS
from steadyhand.jsondata import as_text

_SEVERAL = Pattern(r"[\[,;，、\n]|\band\b|\ball\b|和")
_IN_BULK = Pattern(r"s\b|all|bulk|batch|many|clear")


def miscounted_writes(evidence: Evidence) -> str | None:
    """Such as "I added 3 todos" after two calls, each of which adds one."""
    calls = [call for call in evidence.calls if happened(call)]
    if evidence.earlier or len({call.name for call in calls}) != 1:
        return None
    name = spaced(calls[0].name)
    for tally in islice(tallies(evidence.spoken), 20):
        noun = tally.after[:20]
        about = THINGS.named(noun) & THINGS.named(name) or ANY_THING.within(noun)
        if not (about and tally.count > 1 and DONE.named(tally.before) & actions_of(calls[0].name)):
            continue
        given = " ".join(as_text(value) for call in calls for value in call.arguments.values())
        returned = as_text([call.result for call in calls])[:20_000].lower()
        if tally.count == len(calls) or tally.count in numbers(f"{given} {returned}"):
            continue
        reported = numbers(returned) if len(calls) == 1 else set()
        if _IN_BULK.within(name):  # only its own report tells how many
            total = reported.pop() if len(reported) == 1 and "[" not in returned[1:] else None
        else:
            total = None if _SEVERAL.within(given) else len(calls)
        if total is not None:
            claim = clip(tally.clause, 120)
            return evidence.run.say("truth.changed", claim=claim, tool=calls[0].name, total=total)
    return None
