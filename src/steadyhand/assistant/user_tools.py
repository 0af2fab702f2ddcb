"""Loading a user's file of tools."""

import importlib.machinery
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from steadyhand import Tool, Toolkit, UsageError, tool


def load_tools(path: Path) -> list[Tool]:
    """The file's `TOOLS` list; else its tools and toolkits; else its own public functions."""
    names = vars(_run_file(path))
    public = [value for name, value in names.items() if not name.startswith("_")]
    found = (
        names.get("TOOLS")
        or [value for value in public if isinstance(value, (Tool, Toolkit))]
        or [f for f in public if inspect.isfunction(f) and f.__module__ == names["__name__"]]
    )
    if not found or not isinstance(found, Iterable):
        raise UsageError("cli.no_tools_in_file", path=path)
    groups = (entry if isinstance(entry, Toolkit) else [tool(entry)] for entry in found)
    return [each for group in groups for each in group]


def _run_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise UsageError("cli.no_such_file", path=path)
    # The prefix keeps a file called calendar.py from replacing the standard module.
    name = f"steadyhand_user_{path.stem}"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))  # so that it can import the files beside it
    try:
        loader.exec_module(module)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        why = f"{type(error).__name__}: {error}"
        raise UsageError("cli.bad_tools_file", path=path, line=line, why=why) from error
    return module
