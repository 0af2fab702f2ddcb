"""What the model reads of a result: its total, a word if it is empty, a page if it is long."""

import re
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from steadyhand.core.active import ActiveRun
from steadyhand.core.guard import Guard, Proceed, Result
from steadyhand.core.state import Call
from steadyhand.core.tool import Tool
from steadyhand.errors import ToolError, UsageError
from steadyhand.guards.results.pages import TOOL, Pager, Query
from steadyhand.guards.results.reader import handle_of, reader
from steadyhand.guards.results.rows import is_empty, listing, parsed, stated_total
from steadyhand.jsondata import Json, JsonObject, as_text

_SMALLEST_BUDGET = 1000
_LISTS = re.compile("(?i)list|search|find|inbox|[^sui]s$")  # in the name of a tool


class Results(Guard):
    """Shapes what the model reads. The whole result is stored all the same.

    Args:
        max_characters: The most that the model reads of one result at a time.
    """

    def __init__(self, max_characters: int = 8000) -> None:
        if type(max_characters) is not int or max_characters < _SMALLEST_BUDGET:
            raise UsageError(
                "results.bad_budget", least=_SMALLEST_BUDGET, value=repr(max_characters)
            )
        self._budget = max_characters
        # Only a memo of what the state says, so that no round searches the conversation again.
        self._has_long: WeakKeyDictionary[ActiveRun, bool] = WeakKeyDictionary()

    def offer(self, tools: Sequence[Tool], run: ActiveRun) -> Sequence[Tool]:
        if (has_long := self._has_long.get(run)) is None:
            calls = run.state.conversation.calls.values()
            has_long = any(TOOL in call.shown and handle_of(call) in call.shown for call in calls)
            self._has_long[run] = has_long
        if not has_long or TOOL in run.setup.tools:
            return tools
        return [*tools, reader(run.state.conversation.language or run.state.language)]

    async def run_call(self, call: Call, run: ActiveRun, proceed: Proceed) -> Result:
        if call.name == TOOL and TOOL not in run.setup.tools:
            return self._read_on(call, run)
        result = await proceed(call)
        if result.outcome != "ok":
            return result
        value = parsed(result.value)
        text = _whole(value, call, run, self._budget) if result.text is None else result.text
        if len(text) > self._budget:
            pager = Pager(Query(handle_of(call)), self._budget, run.state.language, overview=True)
            text = as_text(pager.page(value))
            self._has_long[run] = True
            result.guards.append(self.name)
        result.text = text
        return result

    def _read_on(self, call: Call, run: ActiveRun) -> Result:
        query: Query = reader(run.state.language)(**call.arguments)
        # What is stored is masked, so a real value from the user's request must be too.
        equals, contains = run.mask([query.equals, query.contains])
        query = replace(query, equals=equals, contains=contains)
        for stored in reversed(run.state.conversation.calls.values()):
            if stored.outcome == "ok" and handle_of(stored) == query.handle:
                try:
                    page = Pager(query, self._budget, run.state.language).page(stored.result)
                except ToolError as error:
                    return Result(run.mask(str(error)), "failed")
                return Result(run.vault.conceal(page))
        return Result(run.say("results.bad_handle"), "failed")


def _whole(value: Json, call: Call, run: ActiveRun, budget: int) -> str:
    if call.effect == "write":
        if value is None or value == "":
            return run.say("results.done")
    elif is_empty(value):
        shown = value if isinstance(value, dict) else {"total": 0, "items": []}
        return as_text({**shown, "hint" if "note" in shown else "note": run.say("results.empty")})
    if isinstance(value, list):
        return as_text({"total": len(value), "items": value})
    if isinstance(value, dict):
        text = as_text(value)
        return as_text(_with_counts(value)) if len(text) <= budget and "[" in text else text
    if isinstance(value, str) and len(value) <= budget:
        if found := listing(value):
            return f"{value.rstrip()}\n\n{run.say('results.total', total=found.total)}"
        # "Ann: Budget" may be an item or a field. The number of lines is true of both.
        if "\n" in value.strip() and _LISTS.search(call.name):
            total = sum(1 for line in value.splitlines() if line.strip())
            return f"{value.rstrip()}\n\n{run.say('results.lines', total=total)}"
    return as_text(value)


def _with_counts(value: JsonObject) -> JsonObject:
    """With the length of each list before it, unless the tool states a total itself."""
    counted = {}
    for key, item in value.items():
        if isinstance(item, list) and stated_total(value, key) is None:
            counted[f"{key}_count"] = value.get(f"{key}_count", len(item))
        elif isinstance(item, dict):
            # The total of a wrapped list may stand a level above it.
            inner = listing(item)
            stated = inner and stated_total({**value, key: inner.rows}, key) is not None
            item = item if stated else _with_counts(item)
        counted[key] = item
    return counted
