"""A model that runs on this machine, with no key, server or compiler to set up."""

import sys
import threading
from dataclasses import dataclass, field
from importlib.util import find_spec

from steadyhand.catalogue import say
from steadyhand.errors import ModelError, missing_extra
from steadyhand.jsondata import JsonObject
from steadyhand.models.embedded import files
from steadyhand.models.embedded.process import ServerProcess
from steadyhand.threads import in_thread

__all__ = ["Endpoint", "start"]


@dataclass(slots=True, frozen=True)
class Endpoint:
    """Where a running model speaks Chat Completions."""

    name: str  # the model really in use
    base_url: str
    api_key: str = field(repr=False)
    native_tools: bool  # whether its chat template handles tools
    extra_body: JsonObject  # belongs in every request


_lock = threading.Lock()
_found: dict[str, files.ModelFile] = {}
_servers: dict[str, ServerProcess] = {}  # by file, as several names can mean one model


async def start(name: str) -> Endpoint:
    """Serve `local`, `local:HUB/REPO[/FILE.gguf]` or `local:FILE.gguf` until this process ends.

    Later calls return the same endpoint, or a new one if the server has died.
    """
    return await in_thread(_start, name)


def _start(name: str) -> Endpoint:
    with _lock:
        try:
            if not find_spec("xllamacpp"):  # known before gigabytes are downloaded
                raise ImportError(name="xllamacpp")
            model = _found.get(name) or files.find(name)
            key = str(model.path.resolve())
            if key not in _servers or not _servers[key].running:
                using = say("embedded.using", name=model.name)
                print(f"{using} {model.remark}".rstrip(), file=sys.stderr)
                _servers[key] = ServerProcess(model.path)
        except ImportError as error:
            raise missing_extra("local", error) from None
        except OSError as error:
            raise ModelError("embedded.disk", error=error) from error
        _found[name], server = model, _servers[key]
    no_thinking = {"chat_template_kwargs": {"enable_thinking": False}}
    return Endpoint(model.name, server.base_url, server.api_key, server.native_tools, no_thinking)
