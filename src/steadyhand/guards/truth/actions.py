"""A claimed action that never ran."""

from itertools import islice

from steadyhand.core.facts import clip
from steadyhand.core.state import Call
from steadyhand.guards.truth.abilities import actions_of, could, did, happened, own_verb
from steadyhand.guards.truth.claims import Claim, claims
from steadyhand.guards.truth.evidence import Evidence, values
from steadyhand.guards.truth.reading import (
    Pattern,
    mentions,
    phrases,
    words,
)
from steadyhand.guards.truth.request import BEFORE_NOW, IN_ANSWER, WRITING, was_asked
from steadyhand.guards.truth.success import success_in_other_words
from steadyhand.guards.truth.verbs import ASKED, DONE, EDITING, PAST_FORMS
from steadyhand.guards.truth.vocabulary import SETBACK, STATES, THINGS

CUES = PAST_FORMS | {
    *"已了好成毕啦醒",
    *words("issued made know done gone now set care longer remind place way calendar through"),
    *words("complete confirmed successful"),
}
_MOST_CLAIMS = 40
_JUST_DONE = words("added saved created updated completed")  # alone, these fit any write
# A bare function counts as a write, so these may name one; saying so claims no change.
_READING = frozenset(words("list check search fetch look view query calculate compute plan use"))

_ATTEMPT = phrases("request attempt it_(?:was|got|failed|did) 申请 请求")
_OPERATION = phrases("request action operation deletion removal cancellation 操作 请求")
_NAMED = Pattern(r"§|\d|\b(?:it|them|one) (?:as|to|for)\b")  # a row, by its title or number


def false_action(evidence: Evidence) -> str | None:
    writes = [call for call in evidence.calls if call.effect == "write"]
    missed = [call for call in writes if _missed(call, writes)]
    own_verbs = {own_verb(name) for name in evidence.writers if not actions_of(name)}
    for claim in islice(claims(evidence.spoken, own_verbs - _READING), _MOST_CLAIMS):
        tried = [call for call in missed if could(call.name, claim, evidence)]
        if not _calls_off(claim, missed) and _is_false(claim, tried, evidence):
            return _correction(claim.clause, tried, evidence)
    said = success_in_other_words(writes, missed, evidence)
    return said and _correction(said, missed, evidence)


def _missed(call: Call, writes: list[Call]) -> bool:
    """It did not happen, and no later attempt made up for it."""
    return not happened(call) and not any(
        later.round > call.round and later.name == call.name and happened(later)
        for later in writes[-_MOST_CLAIMS:]
    )


def _correction(claim: str, tried: list[Call], evidence: Evidence) -> str:
    say, claim = evidence.run.say, clip(claim.strip(), 120)
    if not tried:
        return say("truth.never_ran", claim=claim)
    call = tried[-1]
    if call.outcome == "unknown":
        return say("truth.unknown", claim=claim, tool=call.name)
    return say("truth.write_failed" if call.ran else "truth.not_run", claim=claim, tool=call.name)


def _calls_off(claim: Claim, missed: list[Call]) -> bool:
    """After a denial, "the deletion was cancelled" is the truth."""
    if claim.action != "cancel" or not missed:
        return False
    rest = claim.clause.replace(claim.verb, " ")
    could_cancel = any(actions_of(call.name) & {"cancel", "delete"} for call in missed)
    deed = _OPERATION.within(rest) or ASKED.any.within(THINGS.any.without(rest))
    return deed or not could_cancel


def _is_false(claim: Claim, tried: list[Call], evidence: Evidence) -> bool:
    done = [call for call in evidence.calls if did(call, claim, evidence)]
    if any(claim.action in actions_of(call.name) for call in tried):  # a like tool is no stand-in
        last = max(call.round for call in tried)
        done = [c for c in done if claim.action in actions_of(c.name) or c.round > last]
    if done:
        # One of two mails went out: the answer must not speak as if both had.
        twins = any(call.name == each.name for call in tried for each in done)
        return twins and not SETBACK.within(evidence.said)
    worked = any(call.effect == "write" and happened(call) for call in evidence.calls)
    if worked and not tried and evidence.said.strip(".!") in _JUST_DONE:
        return False
    asked = was_asked(claim, evidence)
    looks_back = BEFORE_NOW.within(claim.sentence)
    if earlier := [call for call in evidence.earlier if did(call, claim, evidence)]:
        answer = evidence.answer.lower()
        same = any(mentions(answer, value) for call in earlier for value in values(call))
        new = any(mentions(answer, value) for call in tried for value in values(call))
        if looks_back or not (tried or asked) or (same and not new):
            return False
        if SETBACK.within(evidence.said):
            return False
    if not tried and _is_only_words(claim, evidence):
        return False
    if tried and _ATTEMPT.within(claim.sentence) and SETBACK.within(claim.sentence):
        return False
    if claim.mine:
        return claim.clause.strip(" .。!") not in evidence.results
    # In a report of work done, "the team was notified" is more of that work.
    added = worked and any(claim.action in actions_of(name) for name in evidence.writers)
    if not (tried or asked or added) or (
        SETBACK.within(evidence.said) and (tried or evidence.reads)
    ):
        return False
    return not (evidence.reads and (looks_back or _is_status(claim, evidence)))


def _is_status(claim: Claim, evidence: Evidence) -> bool:
    """Whether a read reported it, in whatever language."""
    results = evidence.results[:200_000].replace("_", " ")
    states = STATES.named(f"{claim.clause}.") | ({"done"} if claim.action == "finish" else set())
    states |= {"free"} if "taken" in states else set()  # "available": false
    timed = claim.verb in ("scheduled", "set", "安排")
    return timed or claim.action in DONE.named(results) or bool(states & STATES.named(results))


def _is_only_words(claim: Claim, evidence: Evidence) -> bool:
    """Whether the deed is the answer itself: a table made, a sentence changed or translated."""
    if WRITING.within(evidence.prompt) or claim.action == "draft":
        return True
    about_text = IN_ANSWER.re.findall(claim.sentence)  # unless a row is called "Plan sprint"
    inline = any(word not in evidence.results for word in about_text) or "```" in evidence.answer
    if claim.action not in EDITING:
        return inline and claim.verb in ("ordered", "shared", "merged", "posted", "合并", "安排")
    able = any(could(name, claim, evidence) for name in evidence.writers)
    thing = THINGS.any.within(claim.clause) or (
        able and evidence.reads and _NAMED.within(claim.clause)
    )
    introduces = claim.sentence.endswith(":") and not (able and thing)
    asked = was_asked(claim, evidence)
    if inline or introduces or not (able or asked or claim.action == "delete"):
        return True
    # An answer of one line holds nothing that it could have edited.
    alone = claim.mine and evidence.reads and len(evidence.lines) == 1 and ":" not in evidence.said
    working = asked or alone or any(call.effect == "write" for call in evidence.calls)
    return not thing and not (able and working and not IN_ANSWER.within(evidence.prompt))
