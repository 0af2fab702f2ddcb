"""Guided steps: tool use for a model that can only be trusted to fill in a JSON schema."""

from typing import Protocol

from steadyhand.core.events import Reply, Usage
from steadyhand.core.messages import Request, TextSink
from steadyhand.jsondata import JsonObject
from steadyhand.models.guided import answers, choices, reports
from steadyhand.models.guided.turns import turns_of

__all__ = ["Client", "Guided"]

_MAX_TOKENS = 1024  # a small model that starts repeating itself does not stop


class Client(Protocol):
    async def complete(
        self,
        messages: list[JsonObject],
        *,
        schema: JsonObject | None = None,
        max_tokens: int | None = None,
        sink: TextSink | None = None,
    ) -> Reply: ...


class Guided:
    """Each reply is a constrained choice of one call or none, and then, if none, an answer."""

    def __init__(self, client: Client) -> None:
        self.client = client

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        turns = turns_of(request.messages)
        usage = Usage()
        if request.tools and not request.answer_only and not turns[-1].declined:
            choice = await self.client.complete(
                choices.prompt(request, turns),
                schema=choices.schema(request.tools),
                max_tokens=_MAX_TOKENS,
            )
            usage = choice.usage
            call = choices.read(choice, request.language)
            if call and not turns[-1].repeats(call):
                return Reply(calls=[call], usage=usage)
        answer = Reply()
        if reports.needs_wording(request, turns[-1]):
            prompt = answers.prompt(request, turns)
            answer = await self.client.complete(prompt, max_tokens=_MAX_TOKENS, sink=sink)
        if report := reports.report(request, turns[-1]):
            report = f"\n\n{report}" if answer.text else report
            if sink is not None:
                sink.write(report)
        return Reply(answer.text + report, usage=usage + answer.usage, cut=answer.cut)
