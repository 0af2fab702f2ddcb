"""From a Python function to a tool that a model can call."""

from steadyhand.tools.define import tool

__all__ = ["tool"]
