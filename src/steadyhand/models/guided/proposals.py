"""Asking the model for arguments, and checking how many calls it made of the request."""

import re

from steadyhand import dates
from steadyhand.core.messages import Request
from steadyhand.core.tool import Tool
from steadyhand.jsondata import Json, JsonObject, as_text
from steadyhand.models.guided.asking import Asker, closed
from steadyhand.models.guided.parameters import Parameter
from steadyhand.models.guided.render import described, summary
from steadyhand.models.guided.values import Said

MOST_CALLS = 8
_SEVERAL = re.compile(
    r"(?i)\b(?:and|or|also|both|each|then|vs|versus|than|compared?)\b|[,;?.] \w|[和与跟及、]|还是"
)
_JOINT = re.compile(r"(?i)\b(?:and|or|also|then|vs|versus|than|compared?)\b|[?;]|\. ")
_STANDS_OUT = re.compile(r"(?<=[a-z,] )[A-Z][\w-]+|(?<![\w.])\d[\d,]*(?:\.\d+)?(?![\w.]\w)")
# Servers refuse a whole schema over some values of these. The driver checks them afterwards.
_LEFT_OUT = {"pattern", "minLength", "maxLength", "maxItems", "description", "default"}


async def propose(
    asker: Asker, request: Request, text: str, tool: Tool, open_: list[Parameter], results: str
) -> list[JsonObject]:
    said = Said(text)
    lines = [f"Tool: {summary(tool)}", *map(described, open_), request.instructions, results]
    legend = "; ".join(f"{m.text} = {m.value}" for m in dates.mentions(text, request.now))
    asked = f"{text} ({legend})" if any(p.moment for p in open_) else text
    question = "\n".join(filter(None, [*lines, f"Request: {asked}"]))
    # Left to choose, a small model skips an optional parameter even when its value was named.
    required = [p.name for p in open_ if p.required or said.speaks_of(p)]
    most = MOST_CALLS if _SEVERAL.search(text) else 1

    async def ask(least: int, required: list[str]) -> list[JsonObject]:
        one = closed({p.name: _plain_schema(p.schema) for p in open_}, required)
        if definitions := tool.parameters.get("$defs"):
            one["$defs"] = _plain_schema(definitions)
        schema = {"type": "array", "items": one, "minItems": least, "maxItems": most}
        calls = await asker.value("fill", question, "calls", schema)
        listed = calls if isinstance(calls, list) else []
        return _called_for([each for each in listed if isinstance(each, dict)], said)

    def better(calls: list[JsonObject], others: list[JsonObject]) -> list[JsonObject]:
        return min(calls, others, key=lambda each: len(_unused(text, each, tool)))

    calls = await ask(1, required)
    # A name or number that no call holds means that it stopped halfway, or skipped a parameter.
    joint = _JOINT.search(text)
    if joint and len(calls) < most and _unused(text[joint.start() :], calls, tool):
        more = await ask(len(calls) + 1, required)
        calls = better(calls, more) if len(more) > len(calls) else calls
    skipped = [p.name for p in open_ if p.is_text and all(p.name not in call for call in calls)]
    if len(skipped) == 1 and (unused := [w for w in _unused(text, calls, tool) if w[0].isalpha()]):
        fuller = await ask(len(calls), [*required, *skipped])
        values = [call.get(skipped[0]) for call in fuller]
        if len(fuller) == len(calls) and all(Said(" ".join(unused)).supports(v) for v in values):
            calls = [call | {skipped[0]: value} for call, value in zip(calls, values, strict=True)]
    return _merged(_with_shared_options(calls, open_, text))


def _called_for(calls: list[JsonObject], said: Said) -> list[JsonObject]:
    """Without further calls that only shuffle the first one's values, or add made-up ones."""
    first, *others = calls or [{}]
    known = list(first.values())
    others = [
        call
        for call in others
        if all(said.supports(v, k) for k, v in call.items() if k in first and v != first[k])
    ]
    news = [value for call in others for value in call.values() if value not in known]
    return [first, *others] if any(said.supports(v) or v is True for v in news) else [first]


def _unused(text: str, calls: list[JsonObject], tool: Tool) -> list[str]:
    """The names and numbers of the text that no call holds."""
    used = Said(f"{as_text(calls)} {tool.name} {tool.description}")
    return [
        word
        for word in _STANDS_OUT.findall(text)
        if not used.supports(float(word.replace(",", "")) if word[0].isdigit() else word)
    ]


def _with_shared_options(
    calls: list[JsonObject], open_: list[Parameter], text: str
) -> list[JsonObject]:
    """An option that the first call took from the end of the request was said for them all."""
    ending = Said(_JOINT.split(text.rstrip("?. "))[-1])
    optional = [p.name for p in open_ if not p.required]
    shared = {k: v for k, v in calls[0].items() if k in optional and ending.supports(v, k)}
    return [shared | call for call in calls]


def _merged(calls: list[JsonObject]) -> list[JsonObject]:
    """Calls that differ only in the one item of a list are one call with a longer list."""
    first = calls[0]
    varied = {key for call in calls for key in first | call if call.get(key) != first.get(key)}
    if len(varied) != 1:
        return calls
    (key,) = varied
    lists = [call.get(key) for call in calls]
    items = [each[0] for each in lists if isinstance(each, list) and len(each) == 1]
    return [first | {key: items}] if len(items) == len(calls) else calls


def _plain_schema(node: Json) -> Json:
    if isinstance(node, list):
        return [_plain_schema(item) for item in node]
    if not isinstance(node, dict):
        return node
    copy = {
        key: _plain_schema(value)
        for key, value in node.items()
        if key not in _LEFT_OUT or isinstance(value, dict)  # a property may have such a name
    }
    if isinstance(target := node.get("$ref"), str):
        copy["$ref"] = f"#/properties/calls/items{target[1:]}"
    return copy
