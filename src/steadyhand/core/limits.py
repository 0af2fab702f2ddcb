"""How far one run may go."""

from dataclasses import dataclass, fields

from steadyhand.errors import UsageError

DEFAULT_WINDOW = 128_000
EMBEDDED_WINDOW = 8192  # the embedded model's server is started with it
MAX_PROMPT_CHARACTERS = 4_000_000
MAX_RESULT_BYTES = 64 * 2**20
MAX_CALLS_PER_REPLY = 100


@dataclass(slots=True, frozen=True, kw_only=True)
class Limits:
    """At `rounds`, `calls`, `tokens` or `seconds` the model is asked once more, for an answer."""

    rounds: int = 12
    calls: int | None = None
    tokens: int | None = None
    seconds: float | None = None  # spent on the model and tools; waiting for a person is free
    call_seconds: float = 60  # for a tool without a `timeout` of its own
    approval_seconds: float | None = None  # how long a write waits before it expires
    window: int | None = None  # the tokens that the model can read; near them, history is shortened

    def __post_init__(self) -> None:
        for limit in fields(self):
            value = getattr(self, limit.name)
            if value is None and limit.default is None:
                continue
            if isinstance(value, bool) or not isinstance(value, (int, float)) or not value > 0:
                raise UsageError("run.bad_limit", name=limit.name, value=repr(value))
