"""What a command line says about the agent."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Choices:
    """Stored with each run, for whoever resumes it."""

    model: str | None = None
    base_url: str | None = None
    guided: bool | None = None
    tools: list[str] = field(default_factory=list)

    def metadata(self) -> dict[str, Any]:
        stored = {**asdict(self), "model": self.model or "local"}
        address = urlsplit(self.base_url or "")
        if address.query or address.username:  # it may hold a key, so it must be given again
            stored |= {"model": None, "base_url": None}
        return {"assistant": stored}

    def resuming(self, metadata: dict[str, Any]) -> Self:
        """These choices, completed by those that a run began with."""
        stored = dict(metadata.get("assistant", {}))
        if self.model:  # another model does not inherit the first one's server
            stored = {"tools": stored.get("tools", [])}
        given = {name: value for name, value in asdict(self).items() if value not in (None, [])}
        return type(self)(**{**stored, **given})
