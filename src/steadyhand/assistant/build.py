"""Putting the assistant together."""

import os
from pathlib import Path

from steadyhand import Agent, Model, Tool
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.assistant.user_tools import load_tools
from steadyhand.guards import ReuseAnswers
from steadyhand.models import KEY_VARIABLES
from steadyhand.toolkits.todos import Todos


def build_agent(home: Home, choices: Choices, store: Path | None = None) -> Agent:
    model = build_model(home, choices)
    drop_keys()
    tools = {each.name: each for path in choices.tools for each in load_tools(Path(path))}
    for each in built_in_tools(home):
        tools.setdefault(each.name, each)
    return Agent(model, tools.values(), store=store or home.runs, guards=[ReuseAnswers()])


def build_model(home: Home, choices: Choices) -> Model:
    return Model(choices.model or "local", base_url=choices.base_url, guided=choices.guided)


def drop_keys() -> None:
    """Call it before any tool's code runs, or starts a child process."""
    for variable in KEY_VARIABLES:
        os.environ.pop(variable, None)


def built_in_tools(home: Home) -> list[Tool]:
    return list(Todos(home.data))
