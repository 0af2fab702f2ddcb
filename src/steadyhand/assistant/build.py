"""Putting the assistant together."""

import os
from pathlib import Path

from steadyhand import Agent, Model
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.assistant.user_tools import load_tools
from steadyhand.guards import ReuseAnswers
from steadyhand.models import KEY_VARIABLES
from steadyhand.toolkits.todos import Todos


def build_agent(home: Home, choices: Choices, store: Path | None = None) -> Agent:
    model = Model(choices.model or "local", base_url=choices.base_url, guided=choices.guided)
    for variable in KEY_VARIABLES:  # before any tool's code runs, or starts a child process
        os.environ.pop(variable, None)
    tools = {each.name: each for path in choices.tools for each in load_tools(Path(path))}
    for each in Todos(home.data):
        tools.setdefault(each.name, each)
    return Agent(model, tools.values(), store=store or home.runs, guards=[ReuseAnswers()])
