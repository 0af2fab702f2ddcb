"""Whether a tool can do, and a call did, what an answer claims."""

from functools import lru_cache

from steadyhand.core.state import Call
from steadyhand.guards.truth.claims import Claim
from steadyhand.guards.truth.evidence import Evidence, reports_failure, values
from steadyhand.guards.truth.reading import TOKEN, mentions, spaced
from steadyhand.guards.truth.verbs import ALSO, ASKED, DONE, MADE
from steadyhand.guards.truth.vocabulary import DENIAL, THINGS
from steadyhand.jsondata import as_text


def happened(call: Call) -> bool:
    return call.outcome in ("ok", "duplicate") and not reports_failure(call.result)


def own_verb(name: str) -> str:
    return spaced(name).strip().partition(" ")[0]


@lru_cache(maxsize=1024)
def actions_of(name: str) -> set[str]:
    """What a tool does, by the first verb of its name; empty if it could be anything."""
    name = spaced(name)
    if "draft" in name and "send" not in name:
        return {"draft"}
    verbs = ASKED.any.re.findall(name)
    # In `cancel_order` and `file_delete`, the order and the file are things.
    verbs = [verb for verb in verbs if not THINGS.of(verb)] or [
        v for v in verbs if name.startswith(v)
    ]
    own = {action for verb in verbs for action in ASKED.of(verb)}
    return own | MADE.named(name) if own & {"add", "publish"} else own


def could(name: str, claim: Claim, evidence: Evidence) -> bool:
    """Whether a tool of this name can do what is claimed."""
    if claim.action not in ALSO:  # one tool's own verb, which any other change might also cover
        return True
    own = actions_of(name)
    if not own or claim.action in own or any(claim.action in ALSO[action] for action in own):
        return True
    if own == {"draft"}:
        return False
    told = f"{spaced(name)} {evidence.description(name).lower()}"
    verbs = " ".join(word.removesuffix("s") for word in TOKEN.findall(THINGS.any.without(told)))
    return claim.action in ASKED.named(f"{verbs} {THINGS.any.without(told)}") and not DENIAL.within(
        told
    )


def did(call: Call, claim: Claim, evidence: Evidence) -> bool:
    if call.effect != "write" or not happened(call):
        return False
    if claim.action not in ALSO:  # unless that very tool was tried in vain
        tried = [each for each in evidence.calls if own_verb(each.name) == claim.action]
        return not tried or any(map(happened, tried))
    if could(call.name, claim, evidence):
        return not _is_about_another(call, claim, evidence)
    # Its result may report more than its name says; its arguments may hold the verb as a title.
    result = as_text(call.result)[:2000].lower()
    reported = claim.action in DONE.named(result) and not DENIAL.within(result)
    titled = claim.verb in as_text(call.arguments).lower()
    return actions_of(call.name) != {"draft"} and (reported or titled)


def _is_about_another(call: Call, claim: Claim, evidence: Evidence) -> bool:
    """`add_todo` ran, but the clause is about an event, which another tool adds."""
    if claim.action not in actions_of(call.name) and _is_second_deed(call, claim, evidence):
        return True
    own, named = (
        THINGS.named(spaced(call.name)),
        THINGS.named(claim.clause.replace(claim.verb, " ")),
    )
    if not own or own & named or any(mentions(claim.clause, value) for value in values(call)):
        return False
    return any(
        actions_of(name) & (actions_of(call.name) | {claim.action})
        and THINGS.named(spaced(name)) & named
        for name in evidence.writers
    )


def _is_second_deed(call: Call, claim: Claim, evidence: Evidence) -> bool:
    """What `call` did is told or asked for apart from this, which is another tool's verb."""
    prompt, own = evidence.prompt[-2000:], actions_of(call.name)
    shown = as_text([call.arguments, call.result])[:4000].lower()
    told_apart = own & DONE.named(evidence.said[:2000].replace(claim.clause, " ")) and not any(
        mentions(claim.clause, value) for value in values(call)
    )
    return any(
        claim.verb.startswith(verb)
        and claim.action in ASKED.of(verb)
        and verb not in shown
        and (told_apart or (mentions(prompt, verb) and own & ASKED.named(prompt)))
        for verb in map(own_verb, evidence.writers)
    )
