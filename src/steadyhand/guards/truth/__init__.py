"""The answer check: counts, data and claimed actions, held against what the tools did."""

from steadyhand.core.active import ActiveRun
from steadyhand.core.guard import Correction, Guard
from steadyhand.core.state import Call
from steadyhand.guards.truth import actions, counts, invented
from steadyhand.guards.truth.abilities import happened
from steadyhand.guards.truth.evidence import Evidence, holds_nothing, reports_failure
from steadyhand.guards.truth.reading import TOKEN


class Truth(Guard):
    """Asks for a correction when the answer contradicts the calls. In doubt, it passes."""

    async def check_answer(self, text: str, run: ActiveRun) -> Correction | None:
        calls = [call for call in run.state.calls if not call.plans]
        tokens = set(TOKEN.findall(text.lower()))
        rules = []
        missed = any(call.effect == "write" and not happened(call) for call in calls)
        narrates = "i" in tokens and any(token.endswith("ed") for token in tokens)
        if missed or narrates or not tokens.isdisjoint(actions.CUES):
            rules.append(actions.false_action)
        if calls and (not tokens.isdisjoint(counts.CUES) or any(map(str.isdecimal, tokens))):
            rules.append(counts.wrong_count)
        if _nothing_came_back(calls):
            rules.append(invented.came_back_empty)
        elif calls and "\n" in text:
            rules.append(invented.extra_row)
        if rules:
            evidence = Evidence(text, run)
            for rule in rules:
                if correction := rule(evidence):
                    return Correction(correction)
        return None


def _nothing_came_back(calls: list[Call]) -> bool:
    for call in reversed(calls):
        returned = call.outcome == "ok" and not reports_failure(call.result)
        if returned and (call.effect == "write" or not holds_nothing(call.result)):
            return False
    return any(call.effect == "read" and call.ran for call in calls)
