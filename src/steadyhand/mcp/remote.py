"""Calling a server that may die: what is known of the call, and starting the server again."""

import asyncio
import threading
from contextlib import suppress

import httpx2
from mcp import MCPError, types
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from steadyhand import Image, OutcomeUnknown, ToolError, UsageError
from steadyhand.catalogue import say
from steadyhand.jsondata import Json, JsonObject, as_text, loads
from steadyhand.mcp.config import McpServer
from steadyhand.mcp.connection import Connection, describe

# The SDK's words, under codes that real refusals share, for a shutdown and a bare HTTP error.
_STAND_INS = ("Connection closed", "Server returned an error response")


class Remote:
    def __init__(self, server: McpServer, start_seconds: float) -> None:
        self.server = server
        self._start_seconds = start_seconds
        self._lock = threading.Lock()
        self.connection = Connection(server, start_seconds)

    async def call(self, name: str, arguments: JsonObject, *, is_write: bool) -> Json:
        may_send_again = True
        while True:
            connection = self._living()
            await asyncio.wrap_future(connection.tools)
            try:
                return _value(await connection.call(name, arguments))
            except ToolError:
                raise
            except (Exception, asyncio.CancelledError) as error:
                if (task := asyncio.current_task()) and task.cancelling():
                    raise
                # A restarted HTTP server turns away the old session without reading the call.
                if isinstance(error, SessionNotFoundError) and may_send_again:
                    may_send_again = False
                    connection.stop()
                    continue
                raise self._failure(error, is_write) from None

    def _living(self) -> Connection:
        with self._lock:
            if self.connection.ended:
                self.connection = Connection(self.server, self._start_seconds)
            return self.connection

    def _failure(self, error: BaseException, is_write: bool) -> Exception:
        why, name = self.server.without_secrets(describe(error)), self.server.name
        if isinstance(error.__cause__, (httpx2.ConnectError, httpx2.ConnectTimeout)):
            return ToolError(say("mcp.not_reached", server=name, why=why))
        if _is_refusal(error):
            return ToolError(why)
        lost = say("mcp.lost", server=name, why=why)
        return OutcomeUnknown(lost) if is_write else ToolError(lost)


def _is_refusal(error: BaseException) -> bool:
    """Whether the server itself said no. A gateway's error, or a garbled reply, says nothing."""
    if not isinstance(error, MCPError) or isinstance(error, ConnectionClosedError):
        return False
    unclear = (types.PARSE_ERROR, types.INVALID_REQUEST, types.REQUEST_TIMEOUT)
    return error.code not in unclear and error.message not in _STAND_INS


def _value(result: types.CallToolResult) -> Json:
    texts = [each.text for each in result.content if isinstance(each, types.TextContent)]
    data = result.structured_content
    if result.is_error:
        raise ToolError("\n".join(texts) or as_text(data or say("mcp.unexplained")))
    blocks = [_other(each) for each in result.content if not isinstance(each, types.TextContent)]
    images = [each for each in blocks if isinstance(each, Image)]
    value = _without_images(data, texts, [each for each in blocks if isinstance(each, str)])
    if not images:
        return value
    if value == "":
        return images[0] if len(images) == 1 else images
    return {"text" if isinstance(value, str) else "data": value, "images": images}


def _without_images(data: Json, texts: list[str], others: list[str]) -> Json:
    if isinstance(data, dict) and data.keys() == {"result"}:  # how the SDKs wrap a list or string
        data = data["result"]
    if data is None:
        rows = [_parsed(text) for text in texts]
        if len(rows) > 1 and not others and all(isinstance(row, dict) for row in rows):
            return rows
        return "\n".join([*texts, *others])
    # Text usually repeats the data, whole or item by item. What does not is kept beside it.
    repeats = {as_text(each) for each in [data, *(data if isinstance(data, list) else ())]}
    said = [t for t in texts if t not in repeats and not isinstance(_parsed(t), (dict, list))]
    return {"data": data, "text": "\n".join([*said, *others])} if said or others else data


def _parsed(text: str) -> Json:
    try:
        return loads(text)
    except ValueError:
        return text


def _other(block: types.ContentBlock) -> str | Image:
    if isinstance(block, types.ResourceLink):
        return f"{block.name}: {block.uri}"
    content = block.resource if isinstance(block, types.EmbeddedResource) else block
    if isinstance(content, (types.TextResourceContents, types.TextContent)):
        return content.text
    encoded = content.blob if isinstance(content, types.BlobResourceContents) else content.data
    if (content.mime_type or "").lower().startswith("image/"):
        with suppress(UsageError):  # too large, or of a kind that no model reads
            return Image(f"data:,{encoded}")
    size = len(encoded.rstrip("=")) * 3 // 4
    return say("mcp.binary", kind=content.mime_type or block.type, size=size)
