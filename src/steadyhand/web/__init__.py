"""The web page and its API, as an ASGI app."""

from steadyhand.errors import missing_extra

try:
    from steadyhand.web.app import create_app
except ImportError as error:
    raise missing_extra("app", error) from error

__all__ = ["create_app"]
