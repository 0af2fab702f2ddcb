"""Tool calling for language models: the right call runs, once, with permission."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from steadyhand.agent import Agent as Agent
    from steadyhand.core.active import ActiveRun as ActiveRun
    from steadyhand.core.clock import now_in as now_in
    from steadyhand.core.decisions import Decisions as Decisions
    from steadyhand.core.events import Outcome as Outcome
    from steadyhand.core.events import Reply as Reply
    from steadyhand.core.events import ToolCall as ToolCall
    from steadyhand.core.events import Usage as Usage
    from steadyhand.core.guard import Correction as Correction
    from steadyhand.core.guard import Guard as Guard
    from steadyhand.core.guard import Hint as Hint
    from steadyhand.core.guard import Refusal as Refusal
    from steadyhand.core.guard import Result as Result
    from steadyhand.core.guard import Stop as Stop
    from steadyhand.core.images import Image as Image
    from steadyhand.core.limits import Limits as Limits
    from steadyhand.core.messages import CallResult as CallResult
    from steadyhand.core.messages import LanguageModel as LanguageModel
    from steadyhand.core.messages import ModelMessage as ModelMessage
    from steadyhand.core.messages import Request as Request
    from steadyhand.core.messages import ResultsMessage as ResultsMessage
    from steadyhand.core.messages import TextSink as TextSink
    from steadyhand.core.messages import UserMessage as UserMessage
    from steadyhand.core.state import Call as Call
    from steadyhand.core.stream import StreamEvent as StreamEvent
    from steadyhand.core.tool import Context as Context
    from steadyhand.core.tool import Tool as Tool
    from steadyhand.core.views import Pending as Pending
    from steadyhand.core.views import Run as Run
    from steadyhand.core.views import format_call as format_call
    from steadyhand.errors import DefinitionError as DefinitionError
    from steadyhand.errors import ModelError as ModelError
    from steadyhand.errors import OutcomeUnknown as OutcomeUnknown
    from steadyhand.errors import SteadyhandError as SteadyhandError
    from steadyhand.errors import StoreError as StoreError
    from steadyhand.errors import ToolError as ToolError
    from steadyhand.errors import UsageError as UsageError
    from steadyhand.journal.database import Database as Database
    from steadyhand.journal.log import Log as Log
    from steadyhand.models import Model as Model
    from steadyhand.tools import tool as tool
    from steadyhand.tools.lint import lint as lint
    from steadyhand.tools.toolkit import Toolkit as Toolkit

# Each name is imported on first use, so that `import steadyhand` and `--help` load nothing heavy.
_NAMES = {
    "agent": "Agent",
    "core.active": "ActiveRun",
    "core.clock": "now_in",
    "core.decisions": "Decisions",
    "core.events": "Outcome Reply ToolCall Usage",
    "core.guard": "Correction Guard Hint Refusal Result Stop",
    "core.images": "Image",
    "core.limits": "Limits",
    "core.messages": "CallResult LanguageModel ModelMessage Request ResultsMessage TextSink "
    "UserMessage",
    "core.state": "Call",
    "core.stream": "StreamEvent",
    "core.tool": "Context Tool",
    "core.views": "Pending Run format_call",
    "errors": "DefinitionError ModelError OutcomeUnknown SteadyhandError StoreError ToolError "
    "UsageError",
    "journal.database": "Database",
    "journal.log": "Log",
    "models": "Model",
    "tools": "tool",
    "tools.lint": "lint",
    "tools.toolkit": "Toolkit",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'steadyhand' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"steadyhand.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
