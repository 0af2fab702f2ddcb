"""For your own tests: a model that follows a script, and stored runs played again."""

from steadyhand.testing.replays import replay
from steadyhand.testing.scripts import ScriptedModel, call, failure

__all__ = ["ScriptedModel", "call", "failure", "replay"]
