"""The server's process: reads a line of settings, reports a line, serves until input closes.

Run as a script, and imports nothing of ours, so that it starts at once.
"""

import json
import os
import signal
import sys
import threading
from http.client import HTTPConnection
from typing import Any


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows sends Ctrl-C to the whole console
    settings = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    report = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever llama.cpp prints stays out of the report
    server = _serve(settings)
    address = server.listening_address
    native_tools = _handles_tools(address, settings["key"])
    print(json.dumps({"address": address, "native_tools": native_tools}), file=report, flush=True)
    threading.Event().wait()


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)  # there is nothing to save, and an orderly stop would wait for the generation


def _serve(settings: dict[str, Any]) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = settings["path"]
    params.hostnames, params.port = ["127.0.0.1"], 0  # the system picks a free port
    params.api_keys = [settings["key"]]
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity = 1  # errors only
    params.n_ctx, params.n_parallel = settings["window"], 1
    params.cache_ram_mib = 1024  # for the prompts of other conversations; the default is 8 GB
    params.n_batch = params.n_ubatch = 256  # a cancelled request is noticed between batches
    params.sampling.temp = 0.0
    for cpu in (params.cpuparams, params.cpuparams_batch):
        cpu.n_threads, cpu.poll = settings["threads"], 0  # `poll` is for builds without OpenMP
    return xllamacpp.Server(params)


def _handles_tools(address: str, key: str) -> bool:
    """Whether a tool that is offered shows up in the prompt: some templates drop them silently."""
    name = "probe_tool_name"
    function = {"name": name, "description": "", "parameters": {"type": "object", "properties": {}}}
    body = {
        "messages": [{"role": "user", "content": "Hello"}],
        "tools": [{"type": "function", "function": function}],
    }
    connection = HTTPConnection(address.removeprefix("http://"))
    connection.request("POST", "/apply-template", json.dumps(body), {"X-Api-Key": key})
    response = connection.getresponse()
    return response.status == 200 and name.encode() in response.read()


if __name__ == "__main__":
    main()
