"""Putting the assistant together."""

import os
import sys
from pathlib import Path

from steadyhand import Agent, Guard, Model, Tool
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.assistant.toolkits import built_in_tools
from steadyhand.assistant.user_tools import load_tools
from steadyhand.guards import ReuseAnswers
from steadyhand.models import KEY_VARIABLES
from steadyhand.toolkits.memory import Memory


def build_agent(home: Home, choices: Choices, store: Path | None = None) -> Agent:
    model = None if choices.relayed else build_model(home, choices)
    drop_keys()
    return assemble(home, model, own_tools(choices), store)


def assemble(home: Home, model: Model | None, own: list[Tool], store: Path | None = None) -> Agent:
    settings, tools = home.settings, with_built_in(own, built_in_tools(home))
    if model is None:
        from steadyhand.mcp import relay_agent

        return relay_agent(tools, store or home.runs, timezone=settings.timezone)
    guards: list[Guard] = [Memory(home.data).guard] if settings.uses("memory") else []
    return Agent(
        model,
        tools,
        instructions=settings.instructions,
        store=store or home.runs,
        guards=[*guards, ReuseAnswers()],
        timezone=settings.timezone,
    )


def own_tools(choices: Choices) -> list[Tool]:
    """The tools of the user's files and MCP servers."""
    tools = {each.name: each for path in choices.tools for each in load_tools(Path(path))}
    if not choices.mcp:
        return [*tools.values()]
    from steadyhand.mcp import McpTools
    from steadyhand.mcp.config import servers_in

    servers = [each for source in choices.mcp for each in servers_in(source, choices.folder)]
    remote = McpTools(*servers, reserved=tools, on_skip=_warn)
    return [*tools.values(), *remote]


def with_built_in(own: list[Tool], built_in: list[Tool]) -> list[Tool]:
    """The user's tool of the same name wins."""
    names = {each.name for each in own}
    return [*own, *(each for each in built_in if names.isdisjoint([each.name, *each.requires]))]


def _warn(text: str) -> None:
    print("".join(c if c.isprintable() else " " for c in text), file=sys.stderr)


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
