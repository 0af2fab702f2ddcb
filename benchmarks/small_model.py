"""The server for the benchmarks that need SmolLM2."""

from steadyhand.models.embedded import start
from steadyhand.threads import run_blocking

REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


def server(base_url):
    """`base_url` and `api_key` of the given server, or else of the embedded one."""
    if base_url:
        return {"base_url": base_url, "api_key": "none"}
    endpoint = run_blocking(start(f"local:{REPOSITORY}"))
    return {"base_url": endpoint.base_url, "api_key": endpoint.api_key}
