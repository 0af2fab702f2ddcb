from __future__ import annotations

import functools
import inspect
import socket
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, NotRequired, TypedDict

import pytest
from pydantic import BaseModel, Field

from steadyhand.core.tool import Context
from steadyhand.errors import DefinitionError
from steadyhand.tools import tool
from tests.tools.support import CONTEXT, bind, defined, refusal


def send(to: str, copies: int = 1) -> Unimported:  # noqa: F821
    """Send it."""
    return to * copies


def test_forms():
    made = tool(send)
    assert (made.name, made.description, made.effect) == ("send", "Send it.", "write")
    assert made.parameters == {
        "type": "object",
        "properties": {"to": {"type": "string"}, "copies": {"type": "integer", "default": 1}},
        "required": ["to"],
        "additionalProperties": False,
    }
    assert made("a", 2) == "aa"
    assert tool(made) is made
    assert tool(made, name="post").name == "post"
    assert tool(effect="read")(send).effect == "read"
    assert tool(lambda: 1, name="one").description == ""


def test_kinds_of_callable():
    @functools.wraps(send)
    def wrapped(*args, **kwargs):
        return send(*args, **kwargs)

    class Sender:
        """Send it."""

        async def __call__(self, to: str, *, copies: int = 1): ...

    for target in (wrapped, Sender(), functools.cache(send), functools.partial(send)):
        assert tool(target).parameters == tool(send).parameters
        assert tool(target).description == "Send it."
    assert "copies: unknown" in refusal(tool(functools.partial(send, copies=2)), {"copies": 3})


async def test_methods_and_their_callbacks():
    class Box:
        label = "box"
        plain = tool(send)

        @tool(preview=lambda self, item: f"{item} in {self.label}", ask=lambda count: count > 1)
        async def put(self, item: str, count: int = 1):
            return self.label

        def take(self, item: str): ...

    put = tool(Box().put)
    arguments = bind(put, {"item": "pen"})
    assert inspect.iscoroutinefunction(put.function)
    assert await put.function(**arguments) == "box"
    assert (put.preview(**arguments), put.ask(**arguments)) == ("pen in box", False)
    assert tool(Box().take, preview=lambda self: self.label).preview(item="pen") == "box"
    assert Box().plain("a") == "a"
    for unbound in (Box.put, Box.take):
        with pytest.raises(DefinitionError, match="no instance"):
            tool(unbound)


def test_awkward_names_fields_and_context():
    @tool
    def sample(
        model_config: Annotated[int, "How many"],
        schema: Annotated[int, Field(ge=1, description="Which")],
        context: Context,
        _x: list[int] = Field(default_factory=list, description="Some"),  # noqa: B008
        json: str = Field("a", max_length=2),
    ): ...

    properties = sample.parameters["properties"]
    assert [p.get("description") for p in properties.values()] == [
        "How many",
        "Which",
        "Some",
        None,
    ]
    sent = {"model_config": 1, "schema": 2}
    assert bind(sample, sent) == sent | {"_x": [], "json": "a", "context": CONTEXT}
    assert "context: unknown" in refusal(sample, sent | {"context": {}})


def test_local_recursive_and_nested_types():
    class Tree(BaseModel):
        title: str
        children: list[Tree] = []

    class Folder(TypedDict):
        name: str
        inside: NotRequired[list[Folder]]

    @dataclass
    class Disk:
        root: Folder

    @tool
    def sample(tree: Tree, disk: Disk | None = None): ...

    assert set(sample.parameters["$defs"]) == {"Tree", "Folder"}
    assert sample.parameters["$defs"]["Tree"]["additionalProperties"] is False
    assert sample.parameters["properties"]["disk"]["anyOf"][0]["additionalProperties"] is False
    assert str(sample.parameters).count("'title'") == 2  # the property, and in "required"
    root = {"name": "a", "inside": [{"name": "b"}]}
    tree = {"title": "a", "children": [{"title": "b"}]}
    assert bind(sample, {"tree": tree, "disk": {"root": root}}) == {
        "tree": Tree(**tree),
        "disk": Disk(root),
    }


def no_hint(a): ...
def star(*a: int): ...
def stars(**a: int): ...
def opaque(fine: int, a: socket.socket): ...
def calls(a: Callable[[], int]): ...
def classes(a: type[int]): ...
def unresolved(a: Unimported): ...  # noqa: F821
def 查询(): ...
async def streams():
    yield 1


@pytest.mark.parametrize(
    ("function", "options", "code"),
    [
        (no_hint, {}, "no_hint"),
        (star, {}, "not_named"),
        (stars, {}, "not_named"),
        (opaque, {}, "not_json"),
        (calls, {}, "not_json"),
        (classes, {}, "not_json"),
        (unresolved, {}, "unresolved"),
        (查询, {}, "name"),
        (lambda: 1, {}, "name"),
        (streams, {}, "generator"),
        ("read", {}, "not_function"),
        (None, {}, "not_function"),
        (send, {"effect": "delete"}, "effect"),
        (send, {"efect": "read"}, "option"),
        (send, {"cache": 5}, "wrong_effect"),
        (send, {"effect": "read", "ask": lambda: True}, "wrong_effect"),
        (send, {"timeout": True}, "seconds"),
        (send, {"idempotent": "no"}, "flag"),
        (send, {"preview": "text"}, "callback"),
        (send, {"preview": lambda too: too}, "callback_parameter"),
        (send, {"requires": tool(send, name="other")}, "requires"),
        (send, {"requires": {"find": ["day"]}}, "requires_argument"),
        (send, {"definition": "{}"}, "layout"),
        (send, {"definition": {"required": ["to"]}}, "stray_key"),
        (send, {"definition": {"parameters": {"properties": {"to": {}}}}}, "unfilled"),
        (查询, {"definition": {"parameters": {"properties": {"to": {}}}}}, "untaken"),
        (查询, {"definition": {"parameters": {"additionalProperties": True}}}, "open"),
        (stars, {"definition": {"parameters": {"required": ["to"]}}}, "required"),
    ],
)
def test_bad_definitions(function, options, code):
    with pytest.raises(DefinitionError) as caught:
        tool(function, **options)
    assert caught.value.code == f"definitions.{code}"
    assert caught.value.values.get("parameter") != "fine, a"


@pytest.mark.parametrize(
    ("schema", "code"),
    [
        ({"type": "str"}, "schema"),
        ({"pattern": "("}, "schema"),
        ({"$ref": "other.json#/a"}, "reference"),
        ({"$ref": "#/$defs/absent"}, "reference"),
        ({"anyOf": [{"$ref": "#/properties/a"}]}, "reference"),
    ],
)
def test_bad_schemas(schema, code):
    with pytest.raises(DefinitionError) as caught:
        defined({"a": schema})
    assert caught.value.code == f"definitions.{code}"


def test_handwritten_definition():
    def weather(city, context: Context, unit="F", days=1): ...

    properties = {"city": {"type": "string"}, "unit": {"default": "C"}, "days": {}}
    flat = {"name": "w", "parameters": {"properties": properties, "required": ["city"]}}
    for definition in (flat, {"type": "function", "function": flat}):
        made = tool(weather, definition=definition, preview=lambda days: days)
        assert made.parameters["additionalProperties"] is False
        arguments = bind(made, {"city": "Oslo", "unit": "C"})
        assert arguments == {"city": "Oslo", "unit": "C", "days": 1, "context": CONTEXT}
        assert made.preview(**arguments) == 1
    assert "additionalProperties" not in flat["parameters"]


def test_requires_becomes_a_mapping():
    find = tool(send, name="find", effect="read")
    assert tool(send, requires="find").requires == {"find": ["*"]}
    assert tool(send, requires=[find, "b"]).requires == {"find": ["*"], "b": ["*"]}
    assert tool(send, requires={find: "to", "b": []}).requires == {"find": ["to"], "b": []}


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    to (str): 谁：甲（乙）\n    copies: Two\n        lines\n\nReturns:\n    x",
        "参数：\n    to（字符串）：谁：甲（乙）\n    copies：Two\n        lines\n返回：结果",
        "参数:\n- to: 谁：甲（乙）\n- copies (int): Two\n  lines\n\n返回值:\n- 结果",
        "Parameters\n----------\nto : str\n    谁：甲（乙）\ncopies : int\n    Two\n    lines",
        "参数\n----\nto：str\n    谁：甲（乙）\ncopies\n    Two\n    lines\n\n返回\n----\nstr",
        ":param str to: 谁：甲（乙）\n:param copies：Two\n    lines\n:return: x",
    ],
)
def test_docstrings(section):
    def sample(to: str, copies: int): ...

    sample.__doc__ = f"发送：一封信。\n\nMore (prose).\n\n{section}"
    made = tool(sample)
    assert made.description == "发送：一封信。\n\nMore (prose)."
    described = [p["description"] for p in made.parameters["properties"].values()]
    assert described == ["谁：甲（乙）", "Two\nlines"]


def test_prose_after_the_parameters_is_kept():
    def sample(to: str):
        """Send.

        Args:
            to: Who.

        Note:
            Never twice.
        """

    assert tool(sample).description == "Send.\n\nNote:\n    Never twice."


def test_import_is_light():
    code = (
        "import sys, steadyhand.tools;"
        "print({'pydantic.main', 'docstring_parser', 'jsonschema'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
