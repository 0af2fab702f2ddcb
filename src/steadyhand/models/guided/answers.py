"""The prompt for an answer in the model's own words."""

from steadyhand.catalogue import say
from steadyhand.core.messages import Request
from steadyhand.jsondata import JsonObject
from steadyhand.models.guided.render import clipped, message
from steadyhand.models.guided.turns import Turn


def prompt(request: Request, turns: list[Turn]) -> list[JsonObject]:
    """Without tools or earlier calls: a small model that sees JSON writes JSON."""
    *earlier, turn = turns
    system = say("guided.answer", request.language)
    messages = [message("system", system, request.instructions, turns[0].note)]
    question = turn.small_talk or turn.text
    if (
        turn.steps and not turn.small_talk
    ):  # earlier answers are left out, or it would copy their stale facts
        facts = "\n".join(step.result.text for step in turn.steps if step.result.outcome == "ok")
        question = say("guided.facts", request.language, facts=facts, text=turn.text)
    else:
        for each in earlier:
            if each.answer and not each.steps:  # it would imitate a report, with no call behind it
                messages += [message("user", each.text), message("assistant", clipped(each.answer))]
    return [*messages, message("user", question, turn.correction)]
