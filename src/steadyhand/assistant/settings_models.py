"""Whether a model that the settings name would answer, for `steadyhand doctor`."""

from importlib.util import find_spec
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
    from steadyhand.models.embedded import files

    if files.is_on_disk(name):
        return say("doctor.on_disk", name=name)
    if files.names_a_file(name):
        return say("doctor.on_disk", name=files.find(name).path)
    return say("doctor.not_on_disk", name=name)
