"""What differs between providers, as rows of one table."""

from dataclasses import dataclass
from typing import Literal

from steadyhand.models.schemas import Dialect, gemini, moonshot

SHORT_IDS = r"[!-~]{1,40}"


@dataclass(slots=True, frozen=True)
class Provider:
    name: str
    base_url: str
    key_variable: str
    needs_key: bool = True
    wire: Literal["chat", "anthropic", "responses"] = "chat"
    output_cap: str = "max_tokens"  # what the request calls it
    ids: str | None = None  # call ids it accepts; by default its own, and others' if short
    can_forbid_calls: bool = True  # accepts `tool_choice: none`
    stream_options: bool = True  # accepts the request for usage in a stream
    reasoning_filler: str | None = None  # stands in where a turn must have reasoning
    signature_filler: str | None = None  # likewise for a call's signature
    schemas: Dialect | None = None
    other_host: str | None = None  # the same service in another region


_NEW_CAP = "max_completion_tokens"

# fmt: off
_ROWS = (
    Provider("openai", "https://api.openai.com/v1", "OPENAI_API_KEY",
             output_cap=_NEW_CAP, ids=SHORT_IDS),
    Provider("openai-responses", "https://api.openai.com/v1", "OPENAI_API_KEY",
             wire="responses", output_cap="max_output_tokens", ids=r"[A-Za-z0-9_-]{1,64}"),
    Provider("anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY",
             wire="anthropic", ids=r"[A-Za-z0-9_-]{1,64}"),
    Provider("deepseek", "https://api.deepseek.com", "DEEPSEEK_API_KEY", reasoning_filler=""),
    Provider("qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY",
             other_host="dashscope-intl.aliyuncs.com"),
    Provider("kimi", "https://api.moonshot.ai/v1", "MOONSHOT_API_KEY",
             output_cap=_NEW_CAP, reasoning_filler=" ", schemas=moonshot,
             other_host="api.moonshot.cn"),
    Provider("glm", "https://api.z.ai/api/paas/v4", "ZAI_API_KEY",
             can_forbid_calls=False, other_host="open.bigmodel.cn"),
    Provider("doubao", "https://ark.cn-beijing.volces.com/api/v3", "ARK_API_KEY"),
    Provider("minimax", "https://api.minimax.io/v1", "MINIMAX_API_KEY",
             other_host="api.minimaxi.com"),
    Provider("gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY",
             signature_filler="skip_thought_signature_validator", schemas=gemini),
    Provider("mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY",
             ids=r"[A-Za-z0-9]{9}", stream_options=False),
    Provider("openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    Provider("groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY", output_cap=_NEW_CAP),
    Provider("ollama", "http://localhost:11434/v1", "OLLAMA_API_KEY",
             needs_key=False, can_forbid_calls=False),
    Provider("vllm", "http://localhost:8000/v1", "VLLM_API_KEY", needs_key=False),
    Provider("llamacpp", "http://localhost:8080/v1", "LLAMA_API_KEY", needs_key=False),
    Provider("lmstudio", "http://localhost:1234/v1", "LM_API_TOKEN", needs_key=False),
)
# fmt: on

PROVIDERS = {row.name: row for row in _ROWS}
COMPATIBLE = Provider("compatible", "", "STEADYHAND_API_KEY", needs_key=False)
KEY_VARIABLES = tuple(dict.fromkeys(row.key_variable for row in (COMPATIBLE, *_ROWS)))


def provider_named(name: str) -> Provider | None:
    """`llama.cpp` and `LM-Studio` find their rows too."""
    name = name.lower()
    return PROVIDERS.get(name) or PROVIDERS.get("".join(filter(str.isalnum, name)))


def provider_at(host: str | None) -> Provider:
    """Whose rules hold at a Chat Completions address that was given without a provider."""
    for row in _ROWS:
        hosts = (row.base_url.split("/")[2], row.other_host)
        if host and host in hosts and row.wire == "chat":
            return row
    return COMPATIBLE
