"""Putting the assistant together."""

import os
from pathlib import Path

from steadyhand import Agent, Guard, Model
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.assistant.toolkits import built_in_tools
from steadyhand.assistant.user_tools import load_tools
from steadyhand.guards import ReuseAnswers
from steadyhand.models import KEY_VARIABLES
from steadyhand.toolkits.memory import Memory


def build_agent(home: Home, choices: Choices, store: Path | None = None) -> Agent:
    settings, model = home.settings, build_model(home, choices)
    drop_keys()
    tools = {each.name: each for path in choices.tools for each in load_tools(Path(path))}
    own = set(tools)
    for each in built_in_tools(home):
        if own.isdisjoint([each.name, *each.requires]):  # the user's tool of that name wins
            tools[each.name] = each
    guards: list[Guard] = [Memory(home.data).guard] if settings.uses("memory") else []
    return Agent(
        model,
        tools.values(),
        instructions=settings.instructions,
        store=store or home.runs,
        guards=[*guards, ReuseAnswers()],
        timezone=settings.timezone,
    )


def build_model(home: Home, choices: Choices) -> Model:
    chosen = choices.under(home.settings)
    # A model that was asked for by name, local above all, must not hand over to another.
    fallbacks = home.settings.fallbacks if choices.model in (None, home.settings.model) else []
    return Model(
        chosen.model or "local", base_url=chosen.base_url, guided=chosen.guided, fallbacks=fallbacks
    )


def drop_keys() -> None:
    """Call it before any tool's code runs, or starts a child process."""
    for variable in KEY_VARIABLES:
        os.environ.pop(variable, None)
