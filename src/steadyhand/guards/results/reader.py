"""The tool through which the model reads the rest of a long result."""

from dataclasses import replace
from functools import cache
from hashlib import blake2s

from steadyhand.catalogue import Language, say
from steadyhand.core.state import Call
from steadyhand.core.tool import Tool
from steadyhand.guards.results.pages import TOOL, Query
from steadyhand.jsondata import as_text
from steadyhand.tools import tool


def handle_of(call: Call) -> str:
    """A short name for a result. The model may never see the call's id as it is stored."""
    return f"r{blake2s(call.id.encode(), digest_size=3).hexdigest()}"


@cache
def reader(language: Language) -> Tool:
    """One object for all runs, so that its definition is encoded once. `Results` answers it."""
    made = tool(_query, effect="read", name=TOOL, description=say("results.tool", language))
    properties = {
        name: {**schema, "description": say(f"results.about_{name}", language)}
        for name, schema in made.parameters["properties"].items()
    }
    return replace(made, parameters={**made.parameters, "properties": properties})


def _query(
    handle: str,
    offset: int = 0,
    field: str = "",
    equals: str | int | float | bool = "",
    contains: str = "",
    path: str = "",
    raw: bool = False,
) -> Query:
    return Query(handle, offset, field, as_text(equals), contains, path, raw)
