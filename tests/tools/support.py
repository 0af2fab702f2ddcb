from dataclasses import replace
from datetime import UTC, datetime

import pytest

from steadyhand.core.tool import Context, InvalidArguments
from steadyhand.tools import tool

CONTEXT = Context("run", "key", datetime(2027, 1, 4, tzinfo=UTC), "en")


def normalize(tool, arguments):
    return tool.signature.normalize(arguments, CONTEXT)


def bind(tool, arguments):
    return tool.signature.bind(normalize(tool, arguments), CONTEXT)


def refusal(tool, arguments, language="en"):
    with pytest.raises(InvalidArguments) as caught:
        tool.signature.bind(normalize(tool, arguments), replace(CONTEXT, language=language))
    return str(caught.value)


def defined(properties, function=lambda **arguments: arguments, **schema):
    parameters = {"type": "object", "properties": properties, **schema}
    return tool(function, definition={"name": "sample", "parameters": parameters})
