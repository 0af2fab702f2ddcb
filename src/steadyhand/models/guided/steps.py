"""The next calls of a task: what it must look up or check first, and then its own."""

import re
from dataclasses import dataclass, replace

from steadyhand.catalogue import say
from steadyhand.core.events import ToolCall
from steadyhand.core.messages import Request
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject
from steadyhand.models.guided import lookups
from steadyhand.models.guided.asking import Asker
from steadyhand.models.guided.choosing import Chooser
from steadyhand.models.guided.filling import Missing, fill
from steadyhand.models.guided.parameters import Parameter, parameters_of
from steadyhand.models.guided.render import clipped, fields
from steadyhand.models.guided.tasks import Task
from steadyhand.models.guided.turns import Step, Turn


@dataclass(slots=True)
class Stepper:
    asker: Asker
    chooser: Chooser
    request: Request
    turn: Turn
    previous: Turn | None

    async def next_calls(self, task: Task, tool: Tool) -> list[ToolCall]:
        """None of them, once the task is made or has a question for the user."""
        try:
            calls = await self._next_calls(task, tool)
        except Missing as missing:
            about = missing.parameter.description or missing.parameter.name
            return self._ask(task, "guided.missing", name=missing.parameter.name, about=about)
        if task.question and task.alternatives:
            task.tool, task.calls, task.question = task.alternatives.pop(0), None, ""
            task.tried += 1
            return await self.next_calls(task, self.request.registered[task.tool])
        return calls

    async def _next_calls(self, task: Task, tool: Tool) -> list[ToolCall]:
        change, now = self.chooser.changes(tool), self.request.now
        sources = {
            p.name: (p, source)
            for p in parameters_of(tool)
            if (source := lookups.source_of(p, tool, task, self.chooser, now))
        }
        if task.calls is None:
            task.calls = []  # it has begun, so an answer to a question goes on with it
            own = [p for p in parameters_of(tool) if p.name not in sources and self._is_sayable(p)]
            # In "move Monday's talk to Friday", only Friday is the new value.
            new = task.text.lower().removeprefix(lookups.sought(task.text, now).lower())
            words = replace(task, text=new) if change == "change" and sources and new else task
            results = "\n".join(f"Result: {clipped(s.result.text)}" for s in self.turn.steps)
            task.calls = await fill(self.asker, self.request, words, tool, own, change, results)
        for arguments in task.calls:
            if checks := self._unmade(self._required_checks(tool, arguments)):
                return checks
            for name, (parameter, source) in sources.items():
                if name not in arguments:
                    lookup = await self._lookup(task, source, arguments, change)
                    if (step := self.turn.step_for(lookup)) is None:
                        return [lookup]
                    if (row := self._row(task, step, [tool, source], parameter, change)) is None:
                        return []
                    arguments[name] = lookups.value_in(row, parameter)
        task.made = True
        return self._unmade([ToolCall("", tool.name, arguments) for arguments in task.calls])

    def _is_sayable(self, parameter: Parameter) -> bool:
        """An optional value that only another tool knows is left out, and never guessed."""
        names = set(re.findall(r"\w+", parameter.description))
        return parameter.required or names.isdisjoint(self.request.registered)

    def _unmade(self, calls: list[ToolCall]) -> list[ToolCall]:
        return [call for call in calls if self.turn.step_for(call) is None]

    def _required_checks(self, tool: Tool, arguments: JsonObject) -> list[ToolCall]:
        return [
            ToolCall("", read.name, _shared(read, arguments))
            for read in self.chooser.tools
            if read.name in tool.requires
        ]

    async def _lookup(
        self, task: Task, source: Tool, arguments: JsonObject, change: str | None
    ) -> ToolCall:
        """With no filter that it can do without: code does the matching."""
        known = _shared(source, arguments) if change in ("book", "add") else {}
        if source.name in task.lookups:
            return ToolCall("", source.name, task.lookups[source.name] | known)
        needed = [p for p in parameters_of(source) if p.required and p.name not in known]
        finding = replace(task, text=lookups.sought(task.text, self.request.now))
        if self.previous:  # "tick off the passport", after a look at tomorrow
            finding.elsewhere = f"{task.elsewhere} {self.previous.text}"
        filled, *_ = await fill(self.asker, self.request, finding, source, needed, None)
        task.lookups[source.name] = filled
        return ToolCall("", source.name, filled | known)

    def _row(
        self, task: Task, step: Step, tools: list[Tool], parameter: Parameter, change: str | None
    ) -> Json:
        rows = lookups.rows_of(step.result.value) if step.result.outcome == "ok" else []
        rows = [row for row in rows if lookups.value_in(row, parameter) is not None]
        if not rows:
            self._ask(task, "guided.no_match" if task.tried else "guided.none_found")
            return None
        naming = lookups.naming_words(task, tools, self.request.now)
        if (row := lookups.row_meant(rows, task.text, naming)) is not None:
            return row
        if change == "book" and not lookups.names_something(task.text, naming):
            return rows[0]  # any that is free will do
        if not any(naming) and len(meant := self._just_spoken_of(rows)) == 1:
            return meant[0]
        if len(rows) == 1 and not (any(naming) or task.tried or task.alternatives):
            return rows[0]
        self._ask(task, "guided.no_match" if task.tried else "guided.which")
        return None

    def _just_spoken_of(self, rows: list[Json]) -> list[Json]:
        """What "it" means: the one row that the last call of the previous turn returned."""
        steps = self.previous.steps if self.previous else []
        shown = lookups.rows_of(steps[-1].result.value) if steps else []
        if len(shown) != 1 or not isinstance(shown[0], dict):
            return []
        return [row for row in rows if fields(row) == fields(shown[0])]

    def _ask(self, task: Task, key: str, **values: object) -> list[ToolCall]:
        task.question = say(key, self.request.language, **values)
        return []


def _shared(read: Tool, arguments: JsonObject) -> JsonObject:
    return {p.name: arguments[p.name] for p in parameters_of(read) if p.name in arguments}
