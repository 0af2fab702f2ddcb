"""OpenTelemetry spans by the GenAI conventions, if the application has set up a provider.

They hold names, ids, counts and kinds of error. Never a message: an error can quote a prompt.
"""

import sys
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

from steadyhand.core.events import Reply, Usage
from steadyhand.core.family import total_usage
from steadyhand.core.guard import Result
from steadyhand.core.state import Call, State
from steadyhand.errors import SteadyhandError

T = TypeVar("T")

_TRACE = "opentelemetry.trace"  # never imported here: whoever sets a provider has done that
_PROVIDER_NAMES = {"gemini": "gcp.gemini", "mistral": "mistral_ai", "openai-responses": "openai"}


def invoke_agent(state: State, work: Awaitable[T], name: str | None = None) -> Awaitable[T]:
    async def traced() -> T:
        attributes = {
            "gen_ai.agent.name": name,
            "gen_ai.conversation.id": state.start.session,
            "steadyhand.run.id": state.id,
        }
        before = total_usage(state)  # a resumed run has been counted this far
        with _span("invoke_agent", name, "INTERNAL", attributes) as span:
            try:
                return await work
            finally:
                span.set_attributes(_tokens(total_usage(state), before))
                span.set_attribute("steadyhand.run.status", state.status)
                if state.end and state.end.reason:
                    span.set_attribute("steadyhand.run.reason", state.end.reason)

    return traced() if _tracer() else work


def chat(model: object, work: Awaitable[Reply]) -> Awaitable[Reply]:
    async def traced() -> Reply:
        name = getattr(model, "name", None)
        with _span("chat", name, "CLIENT", {"gen_ai.request.model": name}) as span:
            reply = await work
            finish = "length" if reply.cut else "tool_calls" if reply.calls else "stop"
            span.set_attribute("gen_ai.response.finish_reasons", [finish])
            span.set_attributes(_tokens(reply.usage, Usage()))
            provider, _, answered = reply.origin.rpartition("@")[0].partition(":")
            if answered:  # which may be a fallback
                span.update_name(f"chat {answered}")
                span.set_attribute("gen_ai.request.model", answered)
                span.set_attribute("gen_ai.provider.name", _PROVIDER_NAMES.get(provider, provider))
            return reply

    return traced() if _tracer() else work


def execute_tool(call: Call, work: Awaitable[Result]) -> Awaitable[Result]:
    async def traced() -> Result:
        attributes = {
            "gen_ai.tool.name": call.name,
            "gen_ai.tool.call.id": call.id,
            "gen_ai.tool.type": "function",
            "steadyhand.tool.effect": call.effect,
        }
        with _span("execute_tool", call.name, "INTERNAL", attributes) as span:
            result = await work
            span.set_attribute("steadyhand.tool.cached", result.cached)
            if result.outcome != "ok":
                _fail(span, result.outcome)
            return result

    return traced() if _tracer() and not call.run_id else work  # a sub-agent has its own span


def _tracer() -> Any:
    get_provider = getattr(sys.modules.get(_TRACE), "get_tracer_provider", None)
    return get_provider and _tracer_of(get_provider())


@lru_cache(maxsize=1)
def _tracer_of(provider: Any) -> Any:
    trace = sys.modules[_TRACE]
    unset = isinstance(provider, (trace.ProxyTracerProvider, trace.NoOpTracerProvider))
    return None if unset else provider.get_tracer("steadyhand")


@contextmanager
def _span(operation: str, target: str | None, kind: str, given: dict[str, Any]) -> Iterator[Any]:
    attributes = {key: value for key, value in given.items() if value is not None}
    with _tracer().start_as_current_span(
        f"{operation} {target}" if target else operation,
        kind=sys.modules[_TRACE].SpanKind[kind],
        attributes={"gen_ai.operation.name": operation, **attributes},
        record_exception=False,
        set_status_on_exception=False,
    ) as span:
        try:
            yield span
        except BaseException as error:
            _fail(span, error.code if isinstance(error, SteadyhandError) else type(error).__name__)
            raise


def _fail(span: Any, kind: str) -> None:
    span.set_attribute("error.type", kind)
    span.set_status(sys.modules[_TRACE].StatusCode.ERROR)


def _tokens(usage: Usage, before: Usage) -> dict[str, int]:
    return {
        "gen_ai.usage.input_tokens": usage.input_tokens - before.input_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens - before.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": usage.cached_tokens - before.cached_tokens,
    }
