"""`steadyhand serve`."""

import contextlib
import ipaddress
import socket
import sys

import click

from steadyhand import UsageError
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.options import agent_options
from steadyhand.cli.output import remark, show
from steadyhand.errors import missing_extra

_OPEN_FILES = 10_240


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, help=say("web.help_port"))
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help=say("web.help_host"))
@click.option(
    "--allow-host", "hosts", metavar="NAME", multiple=True, help=say("web.help_allow_host")
)
@click.option("--user", "guests", metavar="NAME", multiple=True, help=say("web.help_user"))
@agent_options
def serve(
    port: int, host: str, hosts: list[str], guests: list[str], choices: Choices, home: Home
) -> None:
    try:
        import uvicorn
    except ImportError as error:
        raise missing_extra("app", error) from error
    from steadyhand.web.assistant import assistant_app, tokens_for

    tokens = tokens_for(home, guests)
    with _listen(host, port) as listener:
        app = assistant_app(home, choices, tokens, [host, *hosts])
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        if not address.is_loopback:
            remark(say("web.unencrypted"))
        name = "localhost" if address.is_unspecified else f"[{host}]" if ":" in host else host
        for user, token in tokens.items():
            link = f"http://{name}:{port}/#token={token}"
            show(say("web.link_for", user=user, link=link) if user else say("web.link", link=link))
        sys.stdout.flush()
        _allow_more_files()
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    """Before the link is printed, so that it works at once and names the real port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        raise UsageError("web.cannot_listen", host=host, port=port, why=error) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _allow_more_files() -> None:
    """A run under way holds two sockets and a lock, and the usual limit is 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
