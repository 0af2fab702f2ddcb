"""The commands that the user listed, each as a tool."""

from steadyhand.toolkits.commands.command import Command

__all__ = ["Command"]
