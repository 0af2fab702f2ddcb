"""An agent as another agent's tool, and toolkits as specialists."""

import re
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from steadyhand.catalogue import language_of, say
from steadyhand.core.active import Setup
from steadyhand.core.facts import clip
from steadyhand.core.tool import Tool
from steadyhand.errors import DefinitionError, UsageError
from steadyhand.tools import tool

MAX_DEPTH = 5


def agent_tool(setup: Setup, name: str, description: str) -> Tool:
    def stand_in(task: Annotated[str, Field(pattern=r"\S")]) -> None:
        raise UsageError("agents.called_directly", name=name)

    made = tool(stand_in, name=name, description=description)
    if _depth(setup) >= MAX_DEPTH:
        raise DefinitionError("agents.too_deep", name=name, limit=MAX_DEPTH)
    writes = any(each.effect == "write" for each in setup.tools.values())
    task = {"type": "string", "description": say("agents.task", language_of(description))}
    return replace(
        made,
        parameters={**made.parameters, "properties": {"task": task}},
        agent=setup,
        effect="write" if writes else "read",
        repeatable=writes,  # the same task may be a question; a repeated write is caught inside
        local=not writes,  # placeholders work in it
        keywords=" ".join(f"{each.name} {each.keywords}" for each in setup.tools.values()),
    )


def specialists(setup: Setup) -> list[Tool]:
    """One sub-agent for each toolkit. Tools outside any stay as they are."""
    groups: dict[str | None, dict[str, Tool]] = {}
    for each in setup.tools.values():
        groups.setdefault(each.toolkit, {})[each.name] = each
    loose = list(_with_required(groups.pop(None, {}), setup).values())
    if not groups:
        raise UsageError("agents.no_toolkits")
    return [*(_specialist(setup, str(name), tools) for name, tools in groups.items()), *loose]


def _specialist(setup: Setup, toolkit: str, tools: dict[str, Tool]) -> Tool:
    first_sentences = (re.split(r"(?<=\.)\s|(?<=。)|\n", t.description)[0] for t in tools.values())
    able = " ".join(clip(sentence, 120) for sentence in first_sentences)
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", toolkit).lower()
    name = words if words.isascii() else next(iter(tools))
    description = say("agents.specialist", language_of(able), name=toolkit, able=clip(able, 900))
    own = replace(setup, tools=_with_required(tools, setup), output=None)
    return agent_tool(own, f"ask_{name.strip('_')}"[:64], description)


def _with_required(tools: dict[str, Tool], setup: Setup) -> dict[str, Tool]:
    """A required read counts only within one run, so it goes with the tool that needs it."""
    needed = {name: setup.tools[name] for each in tools.values() for name in each.requires}
    return tools if needed.keys() <= tools.keys() else _with_required(tools | needed, setup)


def _depth(setup: Setup) -> int:
    return max((1 + _depth(each.agent) for each in setup.tools.values() if each.agent), default=0)
