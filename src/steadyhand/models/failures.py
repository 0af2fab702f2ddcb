"""What went wrong, and whether asking again can help. Judged by shape: gateways relay errors."""

import re
import time
from collections.abc import Mapping

from steadyhand.jsondata import Json, as_text, loads
from steadyhand.models.keys import scrub_keys

_LONGEST_MESSAGE = 600
_TAG = re.compile(r"<[^<>]*>")
_THROTTLE = re.compile(r"#token-limit|per ?min|retry in \d|try again in \d|\b130[25]\b")
_NO_CREDIT = re.compile(
    r"insufficient[ _](quota|balance|credit|funds)|exceeded_current_quota|arrearage|overdue"
    r"|credit balance|billing_(hard_limit|not_active|error)|limit: 0\b|余额不足|欠费"
)
_NO_CREDIT_CODES = ("402", "1113", "1008")  # HTTP's, GLM's, MiniMax's
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|(prompt|input) (is )?too long|maximum number of tokens"
    r"|range of input length|exceeded model token limit|prompt exceeds max|request_too_large"
    r"|reduce the length|上下文长度|超长"
)
_BAD_KEY = re.compile(
    r"authentication_error|(invalid|incorrect)[ _]api[ _]key|api.key.(not.|in)valid"
)
_PASSING = re.compile(r"overloaded|server_error|\bapi_error|unavailable|timeout|timed out")
_MINIMAX_STATUS = {1000: 500, 1001: 504, 1002: 429, 1004: 401, 1013: 500, 2049: 401}


class Failure(Exception):
    """One attempt failed. `retries` caps how often this kind is worth another; None: no cap."""

    def __init__(self, code: str, detail: str = "", retries: int | None = 0) -> None:
        self.code = code
        self.detail = _readable(detail)
        self.retries = retries
        self.wait: float | None = None  # seconds, if the provider named them


def raise_if_error(body: Json) -> None:
    """Errors also come under status 200, and in the middle of a stream."""
    if isinstance(body, list) and body:
        body = body[0]
    if (
        body.get("error")
        or "error" in (body.get("type"), body.get("object"))
        or (body.get("base_resp") or {}).get("status_code")
    ):
        raise classify(200, body)


def from_response(status: int, headers: Mapping[str, str], content: bytes) -> Failure:
    if 300 <= status < 400:  # following it would hand the key to another address
        return Failure("models.redirected", headers.get("Location", "").partition("?")[0])
    try:
        body = loads(content)
    except ValueError:
        body = _TAG.sub(" ", content.decode(errors="replace"))
    failure = classify(status, body)
    failure.wait = _retry_after(headers)
    if advice := headers.get("x-should-retry"):
        failure.retries = {"true": None, "false": 0}.get(advice, failure.retries)
    return failure


def classify(status: int, body: Json) -> Failure:
    error = body[0] if isinstance(body, list) and body else body
    if isinstance(error, dict):
        error = error.get("error") or error.get("base_resp") or error
    fields = error if isinstance(error, dict) else {"message": error}
    message = as_text(
        fields.get("message") or fields.get("status_msg") or fields.get("detail") or error
    )
    if isinstance(metadata := fields.get("metadata"), dict) and metadata.get("raw"):
        message += f": {as_text(metadata['raw'])}"  # OpenRouter keeps the real reason here
    code = fields.get("code") or fields.get("status_code")
    words = f"{code} {fields.get('type')} {fields.get('status')} {message[:4000]}".lower()
    if status != 200:
        message = f"HTTP {status}: {message}"
    elif re.fullmatch(r"[45]\d\d", str(code)):
        status = int(str(code))
    elif isinstance(code, int):
        status = _MINIMAX_STATUS.get(code, status)

    throttled = _THROTTLE.search(words) and "limit: 0" not in words
    if not throttled and (
        status == 402 or str(code) in _NO_CREDIT_CODES or _NO_CREDIT.search(words)
    ):
        return Failure("models.no_credit", message)
    if status in (401, 403) or _BAD_KEY.search(words):
        return Failure("models.unauthorized", message)
    if status == 413 or (status != 429 and _TOO_LONG.search(words)):
        return Failure("models.context_length", message)
    if status == 429 or "rate_limit" in words or (throttled and status == 200):
        return Failure("models.rate_limited", message, None)
    if status in (408, 409) or status >= 500 or (status == 200 and _PASSING.search(words)):
        return Failure("models.unavailable", message, None)
    if "tool_use_failed" in words:  # Groq could not parse its own model's call
        return Failure("models.unavailable", message, None)
    return Failure("models.not_found" if status == 404 else "models.rejected", message)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        date = parsedate_tz(value)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None


def _readable(text: str) -> str:
    """One short line with no key and no terminal codes. Scrubbed first: a cut could halve a key."""
    text = " ".join(scrub_keys(text)[: 20 * _LONGEST_MESSAGE].split())
    return scrub_keys("".join(filter(str.isprintable, text)))[:_LONGEST_MESSAGE]
