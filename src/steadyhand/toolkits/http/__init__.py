"""Requests to the hosts that the user allowed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Literal
from urllib.parse import urlencode

from steadyhand import Context, Tool, ToolError, Toolkit, jsondata, tool
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import JsonObject
from steadyhand.toolkits.http.exchange import Exchange
from steadyhand.toolkits.http.hosts import Host

__all__ = ["Host", "Http"]

Body = str | dict[str, Any]
BodyType = Literal["json", "form", "text"]
_CONTENT_TYPES = {
    "json": "application/json",
    "form": "application/x-www-form-urlencoded",
    "text": "text/plain; charset=utf-8",
}


class Http(Toolkit):
    keywords = "http https url link web website page api webhook 网址 链接 网页 网站 接口"

    def __init__(self, hosts: Iterable[Host | str] = (), *, timeout: float = 20) -> None:
        """`timeout` is the seconds for one whole request, with its redirects."""
        listed = [hosts] if isinstance(hosts, (str, Host)) else hosts
        self._hosts = [Host(host) if isinstance(host, str) else host for host in listed]
        self._timeout = timeout

    def __iter__(self) -> Iterator[Tool]:
        if not self._hosts:
            return
        names = " ".join(host.host for host in self._hosts)
        allowed = say("http.allowed", "en", hosts=", ".join(host.host for host in self._hosts))
        for each in super().__iter__():
            yield replace(
                each,
                description=f"{each.description} {allowed}",
                keywords=f"{each.keywords} {names}",
                timeout=self._timeout + 10,  # ours comes first: it knows if anything was sent
            )

    @tool(effect="read", keywords="get fetch open read visit download 打开 访问 读取 获取 抓取")
    async def fetch_url(self, context: Context, url: str) -> JsonObject:
        """Read a web page or an API with GET. Use it when the user gives or needs a URL.

        Args:
            url: The full address, with any query.
        """
        return await Exchange(self._hosts, self._timeout, context.language).get(url)

    def _preview(
        self, context: Context, method: str, url: str, body: Body, body_type: BodyType
    ) -> str:
        target, _ = Exchange(self._hosts, self._timeout, context.language).admit(url)
        line = say("http.preview", context.language, method=method, url=target)
        text = _written(body, body_type, context.language)
        return f"{line} ({body_type}): {text}" if text else line

    @tool(
        effect="write",
        preview=_preview,
        keywords="post put patch delete send submit call 发送 提交 调用 请求 推送",
    )
    async def send_http_request(
        self,
        context: Context,
        method: Literal["POST", "PUT", "PATCH", "DELETE"],
        url: str,
        body: Body = "",
        body_type: BodyType = "json",
    ) -> JsonObject:
        """Change something through a web API. Use it to create, update or delete on a server.

        Args:
            method: The HTTP method.
            url: The full address, with any query.
            body: What to send: an object with the fields, or text.
            body_type: The format of the body.
        """
        headers = {"Idempotency-Key": context.key}
        if text := _written(body, body_type, context.language):
            headers["Content-Type"] = _CONTENT_TYPES[body_type]
        exchange = Exchange(self._hosts, self._timeout, context.language)
        return await exchange.send(method, url, headers, text.encode())


def _written(body: Body, body_type: BodyType, language: Language) -> str:
    """The body exactly as it is sent."""
    if isinstance(body, dict):
        if body_type == "form":
            return urlencode({key: jsondata.as_text(value) for key, value in body.items()})
        return jsondata.as_text(body)
    if body and body_type == "json":
        try:
            jsondata.loads(body)
        except ValueError as error:
            raise ToolError(say("http.bad_json", language, why=error)) from None
    return body
