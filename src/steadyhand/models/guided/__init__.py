"""Guided steps: tool use for a model that can be trusted only with small, constrained questions.

Code splits the request into tasks (`clauses`, `tasks`), narrows each to a tool (`choosing`), fills
in dates (`filling`) and finds ids (`lookups`). The model answers what is left. Results are reported
by code too (`reports`), and only passages and small talk are put into the model's words.
"""

from steadyhand.core.events import Reply, ToolCall
from steadyhand.core.messages import Request, TextSink, UserMessage
from steadyhand.errors import ModelError
from steadyhand.models.guided import answers, reports
from steadyhand.models.guided.asking import Asker, Client
from steadyhand.models.guided.choosing import Chooser
from steadyhand.models.guided.steps import Stepper
from steadyhand.models.guided.tasks import plan
from steadyhand.models.guided.turns import Turn, turns_of

__all__ = ["Client", "Guided"]


class Guided:
    def __init__(self, client: Client) -> None:
        self.client = client
        self._chooser = Chooser([])

    async def reply(self, request: Request, sink: TextSink | None) -> Reply:
        if any(isinstance(each, UserMessage) and each.images for each in request.messages[-1:]):
            raise ModelError("guided.no_images")
        asker, turns = Asker(self.client), turns_of(request.messages)
        turn = turns[-1]
        if not request.answer_only and (calls := await self._next_calls(asker, request, turns)):
            return turn.stored_with(Reply(calls=calls, usage=asker.usage))
        if request.output_schema is not None:
            prompt = answers.prompt(request, turns)
            typed = await asker.complete(prompt, schema=request.output_schema, sink=sink)
            return turn.stored_with(Reply(typed.text, usage=asker.usage, cut=typed.cut))
        wording = Reply()
        if reports.needs_wording(request, turn):
            wording = await asker.complete(answers.prompt(request, turns), sink=sink)
        if report := reports.report(request, turn):
            report = f"\n\n{report}" if wording.text else report
            if sink:
                sink.write(report)
        return turn.stored_with(Reply(wording.text + report, usage=asker.usage, cut=wording.cut))

    async def _next_calls(
        self, asker: Asker, request: Request, turns: list[Turn]
    ) -> list[ToolCall]:
        *earlier, turn = turns
        previous = earlier[-1] if earlier else None
        if self._chooser.tools != (tools := list(request.registered.values())):
            self._chooser = Chooser(tools)
        chooser = self._chooser
        if turn.tasks is None:
            earlier_tasks = (previous and previous.tasks) or []
            turn.tasks = await plan(asker, chooser, request, turn.text, earlier_tasks)
        stepper = Stepper(asker, chooser, request, turn, previous)
        for task in turn.tasks:
            tool = request.registered.get(task.tool)
            if tool is None or task.made or task.question:
                continue
            if chooser.changes(tool) and reports.a_write_failed(request, turn):
                task.question = reports.held_back(request, task)
            elif calls := await stepper.next_calls(task, tool):
                return calls
        return []
