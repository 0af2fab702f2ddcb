"""Whether a model that the settings name would answer, for `steadyhand doctor`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from steadyhand import Agent, Model, ModelError, UsageError
from steadyhand.catalogue import say
from steadyhand.errors import missing_extra

_SECONDS = 60


class _Answered(Exception):
    """Ends the run at the first reply, which the agent might otherwise ask to have corrected."""


class _OneRequest(Model):
    async def reply(self, request: Any, sink: Any) -> Any:
        await super().reply(request, sink)
        raise _Answered


def check_model(name: str, base_url: str | None = None) -> str:
    if base_url is None and name.partition(":")[0] == "local":
        return _embedded(name)
    model = _OneRequest(name, base_url=base_url, retries=0, timeout=_SECONDS)
    try:
        Agent(model).run_sync(say("doctor.question"))
    except ModelError as error:
        raise UsageError("doctor.no_answer", name=name, why=error.args[0]) from None
    except _Answered:
        pass
    return say("doctor.answers", name=name)


def _embedded(name: str) -> str:
    """Looks at the disk only: finding a model the usual way would download or convert it."""
    for package in ("xllamacpp", "huggingface_hub"):
        if not find_spec(package):
            raise missing_extra("local", ImportError(name=package))
    from steadyhand.models.embedded import files, hub

    for each in files.DEFAULTS if name == "local" else [name.removeprefix("local:")]:
        parts, path = files._HUB_NAME.fullmatch(each), Path(each).expanduser()
        is_path = each.lower().endswith(".gguf") and not (parts and parts[2])
        if not parts or is_path or path.is_file():
            return say("doctor.on_disk", name=files.find(name).path)
        cached = hub.cached_files(parts[1])
        weights = files._parts(parts[2]) if parts[2] else files._choose_gguf(list(cached))
        if (weights and all(part in cached for part in weights)) or (
            not parts[2]
            and (files._converted_path(parts[1]).is_file() or files._has_all_weights(list(cached)))
        ):
            return say("doctor.on_disk", name=each)
    return say("doctor.not_on_disk", name=name)
