"""The protocol's side of a server: listing tools, and asking the client to confirm writes."""

import asyncio
import json
import os
import sys
import unicodedata
from collections.abc import Awaitable, Callable, Sequence
from contextlib import redirect_stdout, suppress
from functools import partial
from importlib.metadata import version
from weakref import WeakValueDictionary

from mcp import MCPError, stdio_server, types
from mcp.server import Server, ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from steadyhand import Agent, Call, Decisions, Pending, Run, SteadyhandError, Tool
from steadyhand.catalogue import say, user_language
from steadyhand.guards.results.reader import reader
from steadyhand.jsondata import JsonObject, too_deep
from steadyhand.mcp.relay import Proposal, Recalled, relay

Outcome = types.CallToolResult | types.InputRequiredResult

_NO_FIELDS = {"type": "object", "properties": {}}
_INVISIBLE = {"Cc", "Cf", "Zl", "Zp"}  # could hide or fake what a person confirms


class Handlers:
    """One connection. Its runs are one conversation, so they share placeholders and results."""

    def __init__(self, agent: Agent, tools: Sequence[Tool], metadata: JsonObject) -> None:
        self._agent = agent
        self._tools = {each.name: each for each in tools}
        pager = reader(user_language())
        self._tools.setdefault(pager.name, pager)
        self._metadata = {**metadata, "mcp_call": True}  # it needs no model to go on
        self._session = f"mcp-{os.urandom(6).hex()}"
        self._waiting: dict[str, str] = {}  # a call -> its run, until the client knows the outcome
        self._asked: dict[tuple[str, str | None], Pending] = {}  # by call and request state
        self._arriving: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._recalled = Recalled()
        self._running: set[asyncio.Task[tuple[Run, Call | None]]] = set()

    async def serve_stdio(self, name: str) -> None:
        server = Server(
            name, version=version("steadyhand"), on_list_tools=self._list, on_call_tool=self._call
        )
        # The SDK points descriptor 1 at standard error meanwhile, which covers child processes.
        async with stdio_server() as (incoming, outgoing):
            sys.stdout.flush()
            with redirect_stdout(sys.stderr):
                await server.run(incoming, outgoing, server.create_initialization_options())
                await asyncio.gather(*self._running, return_exceptions=True)

    async def _list(self, context: ServerRequestContext, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=each.name,
                    description=each.description,
                    input_schema=each.parameters,
                    annotations=types.ToolAnnotations(read_only_hint=each.effect == "read"),
                )
                for each in self._tools.values()
            ]
        )

    async def _call(
        self, context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> Outcome:
        if too_deep(params.arguments):
            return _result(say("mcp.too_deep"), is_error=True)
        try:
            return await self._answer(context, params)
        except SteadyhandError as error:  # such as a full disk
            return _result(str(error), is_error=True)

    async def _answer(
        self, context: ServerRequestContext, params: types.CallToolRequestParams
    ) -> Outcome:
        key = json.dumps([params.name, params.arguments or {}], sort_keys=True)
        if asked := self._asked.get((key, params.request_state)):
            answer = (params.input_responses or {}).get(asked.id)
            return self._report(key, *await self._decide(asked, answer))
        async with self._arriving.setdefault(key, asyncio.Lock()):  # it may be sent twice at once
            if run_id := self._waiting.get(key):  # a client that tries again must not write twice
                run, call = await relay(partial(self._agent.get, run_id), self._recalled)
                if run.status != "waiting":
                    return self._report(key, run, call, say("mcp.earlier"))
            else:
                prompt, session = say("mcp.prompt"), self._session
                start = partial(self._agent.run, prompt, session=session, metadata=self._metadata)
                run, call = await self._drive(start, (params.name, params.arguments or {}))
                if run.pending:
                    self._waiting[key] = run.id
        # Only someone who has checked the other system can settle an unknown outcome.
        if run.pending and run.pending[0].reason != "outcome_unknown" and _can_confirm(context):
            asked = run.pending[0]
            question = _question(asked)
            if context.protocol_version in MODERN_PROTOCOL_VERSIONS:  # the client will call again
                self._asked[key, asked.id] = asked
                form = types.ElicitRequestFormParams(message=question, requested_schema=_NO_FIELDS)
                return types.InputRequiredResult(
                    input_requests={asked.id: types.ElicitRequest(params=form)},
                    request_state=asked.id,
                )
            with suppress(MCPError):  # it could not ask after all, so the write waits
                answer = await context.session.elicit_form(question, _NO_FIELDS, context.request_id)
                run, call = await self._decide(asked, answer)
        return self._report(key, run, call)

    async def _decide(self, asked: Pending, answer: object) -> tuple[Run, Call | None]:
        """A question that was dismissed decides nothing."""
        action = answer.action if isinstance(answer, types.ElicitResult) else None
        decisions = Decisions(by="MCP client")
        if action == "accept":
            decisions["approve"] = [asked.id]
        elif action == "decline":
            decisions["deny"] = [asked.id]
        return await self._drive(partial(self._agent.resume, asked.run_id, **decisions))

    async def _drive(
        self, driving: Callable[[], Awaitable[Run]], proposed: Proposal | None = None
    ) -> tuple[Run, Call | None]:
        """A client that cancels or leaves does not cut a write in half."""
        task = asyncio.create_task(relay(driving, self._recalled, proposed))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    def _report(self, key: str, run: Run, call: Call | None, *notes: str) -> Outcome:
        if run.status in ("waiting", "running"):
            self._waiting[key] = run.id
            if not run.pending:
                return _result(say("mcp.under_way", id=run.id), is_error=True)
            pending = run.pending[0]
            text = "mcp.in_doubt" if pending.reason == "outcome_unknown" else "mcp.waits"
            return _result(say(text, id=pending.id), is_error=True)
        self._waiting.pop(key, None)
        text = "\n".join([*notes, call.shown if call else say("mcp.not_run")])
        result = _result(text, is_error=not call or call.outcome != "ok")
        result.content += map(_image, call.images if call else ())
        return result


def _can_confirm(context: ServerRequestContext) -> bool:
    capabilities = context.session.client_capabilities
    modes = capabilities.elicitation if capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


def _question(pending: Pending) -> str:
    shown = "".join(
        f"\\u{ord(c):04x}" if unicodedata.category(c) in _INVISIBLE else c for c in str(pending)
    )
    return say("mcp.confirm_repeat" if pending.reason == "repeat" else "mcp.confirm", call=shown)


def _image(url: str) -> types.ImageContent | types.ResourceLink:
    if not url.startswith("data:"):
        return types.ResourceLink(name="image", uri=url)
    kind, _, data = url.removeprefix("data:").partition(";base64,")
    return types.ImageContent(data=data, mime_type=kind)


def _result(text: str, *, is_error: bool) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
