"""What a command line says about the agent."""

from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from steadyhand import UsageError

if TYPE_CHECKING:
    from steadyhand.assistant.settings import Settings


@dataclass(frozen=True)
class Choices:
    """Stored with each run, for whoever resumes it."""

    model: str | None = None
    base_url: str | None = None
    guided: bool | None = None
    tools: list[str] = field(default_factory=list)
    mcp: list[str] = field(default_factory=list)
    folder: str | None = None  # where the MCP servers start, since their commands may be relative
    relayed: bool | None = None  # the run is one call from an MCP client, and has no model

    def under(self, settings: "Settings") -> Self:
        """These choices, completed by the settings. Another model does not inherit their server."""
        if self.model not in (None, settings.model):
            return self
        return replace(
            self,
            model=settings.model or "local",
            base_url=self.base_url or settings.base_url,
            guided=settings.guided if self.guided is None else self.guided,
        )

    def metadata(self) -> dict[str, Any]:
        stored = asdict(self)
        address = urlsplit(self.base_url or "")
        if address.query or address.username:  # it may hold a key, so it must be given again
            stored |= {"model": None, "base_url": None}
        if self.mcp:
            from steadyhand.mcp.config import may_hold_secret

            if any(map(may_hold_secret, self.mcp)):
                stored["mcp"] = None
        return {"assistant": stored}

    def resuming(self, metadata: dict[str, Any]) -> Self:
        """These choices, completed by those that a run began with."""
        stored = dict(metadata.get("assistant", {}))
        if self.model:  # another model does not inherit the first one's server
            stored |= {"base_url": None, "guided": None}
        if metadata.get("mcp_call"):
            stored |= {"model": "none", "relayed": True}
        if stored.get("mcp", []) is None and not self.mcp:
            raise UsageError("mcp.give_again")
        given = {name: value for name, value in asdict(self).items() if value not in (None, [])}
        return type(self)(**{**stored, **given})
