"""Guided steps: tool use for a model that can only be trusted to fill in a JSON schema."""

from typing import Protocol

from steadyhand.core.events import Reply, ToolCall, Usage
from steadyhand.core.messages import Request, TextSink
from steadyhand.jsondata import JsonObject
from steadyhand.models.guided import answers, choices, intent, reports
from steadyhand.models.guided.turns import Turn, turns_of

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
        turns = turns_of(request)
        usage = Usage()
        if request.tools and not request.answer_only and not turns[-1].declined:
            call, usage = await self._choose(request, turns)
            if call and intent.is_in_doubt(request, turns[-1], call):
                verdict = await self.client.complete(
                    intent.prompt(turns[-1]), schema=intent.SCHEMA, max_tokens=_MAX_TOKENS
                )
                usage += verdict.usage
                call = call if intent.asks_for_change(verdict) else None
            if call and not turns[-1].repeats(call):
                return Reply(calls=[call], usage=usage)
        answer = Reply()
        if reports.needs_wording(turns[-1]):
            prompt = answers.prompt(request, turns)
            answer = await self.client.complete(prompt, max_tokens=_MAX_TOKENS, sink=sink)
        if report := reports.report(request, turns[-1]):
            report = f"\n\n{report}" if answer.text else report
            if sink is not None:
                sink.write(report)
        return Reply(answer.text + report, usage=usage + answer.usage, cut=answer.cut)

    async def _choose(self, request: Request, turns: list[Turn]) -> tuple[ToolCall | None, Usage]:
        """From the latest request alone if that is enough: a small model copies earlier turns."""
        *earlier, turn = turns
        call, usage = await self._ask(request, [turn], choices.schema(request.tools))
        if choices.stands_alone(request, turn, call):
            return call, usage
        if turn.has_written:  # going on with values that nobody gave is how it writes twice
            return None, usage
        if not earlier:
            return call, usage
        chosen = [tool for tool in request.tools if call and tool.name == call.name]
        schema = choices.schema(chosen or request.tools, must_call=bool(chosen))
        call, more = await self._ask(request, turns, schema)
        return call, usage + more

    async def _ask(
        self, request: Request, turns: list[Turn], schema: JsonObject
    ) -> tuple[ToolCall | None, Usage]:
        prompt = choices.prompt(request, turns)
        choice = await self.client.complete(prompt, schema=schema, max_tokens=_MAX_TOKENS)
        return choices.read(choice, request.language), choice.usage
