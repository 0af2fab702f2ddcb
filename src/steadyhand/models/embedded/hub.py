"""The Hugging Face hub, or the mirror named by HF_ENDPOINT, and its cache on this disk."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from steadyhand.catalogue import say
from steadyhand.errors import ModelError


class Unavailable(ModelError):
    """The hub refused, or could not be reached."""


def cached_files(repository: str) -> dict[str, Path]:
    """Read the cache's documented layout: the hub's own functions load an HTTP client."""
    from huggingface_hub.constants import HF_HUB_CACHE

    root = Path(HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    if not (main := root / "refs" / "main").is_file():
        return {}
    folder = root / "snapshots" / main.read_text(encoding="utf-8").strip()
    return {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}


def list_files(repository: str) -> list[str]:
    from huggingface_hub import list_repo_files

    with _asking(repository):
        return list_repo_files(repository)


def download(repository: str, files: list[str]) -> list[Path]:
    from huggingface_hub import hf_hub_download

    print(say("embedded.downloading", name=repository, files=", ".join(files)), file=sys.stderr)
    with _asking(repository):
        return [Path(hf_hub_download(repository, file)) for file in files]


@contextmanager
def _asking(repository: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's errors share no base, and its HTTP client varies
        if isinstance(error, OSError) and error.errno:
            raise  # the disk's fault, which another model would not mend
        cause = error.__cause__ or error
        status = getattr(getattr(cause, "response", None), "status_code", None)
        reason = f"HTTP {status}" if status else str(cause).partition("\n")[0] or repr(cause)
        raise Unavailable("embedded.unavailable", name=repository, reason=reason) from error
