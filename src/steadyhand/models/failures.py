"""What went wrong, and whether asking again can help. Judged by shape: gateways relay errors."""

import re
import time
from collections.abc import Mapping

from steadyhand.jsondata import Json, JsonObject, as_text, loads
from steadyhand.models.keys import scrub_keys

_LONGEST_MESSAGE = 600
_TAG = re.compile(r"<[^<>]*>")
_THROTTLE = re.compile(
    r"#token-limit|per[ -]?min|retry in \d|try again in \d|retrydelay|throttl|\b130[25]\b"
)
_LASTING = re.compile(r"limit: 0(?![.\d]\d)|perday|per-day")  # no short wait lifts these
_NO_CREDIT = re.compile(
    r"insufficient[ _](\w+[ _])?(quota|balance|credit|funds)|exceeded_current_quota|arrearage"
    r"|overdue|credit balance|billing_(hard_limit|not_active|error)|(out of|available) credits"
    r"|spend(ing)? limit|usage[ _]limit|余额不足|欠费|额度(不足|已?用[尽完])"
)
_NO_CREDIT_CODES = ("402", "1113", "1308", "1310", "1008")  # HTTP's, three of GLM's, MiniMax's
_TOO_LONG = re.compile(
    r"context[ _-]?(length|size|window|limit|overflow)|max(imum)?[ _](prompt|input|model)[ _]len"
    r"|(prompt|input|messages?|conversation)[ _]((is|are)[ _])?too[ _]long|prompt exceeds max"
    r"|(input|prompt|message) (length|tokens?|token count)\b.{0,60}(exceed|too long|longer than)"
    r"|exceeds?.{0,30} (input length|(input|message|prompt) tokens)|than max tokens allowed"
    r"|range of input length|model token limit|request_too_large|tokens_limit_reached"
    r"|reduce the length|inputs. tokens \+"
    r"|上下文(长度|窗口)|超长|(输入|提示词).{0,12}(过长|超[过出])"
)
_NEVER_FITS = re.compile(r"context_length_exceeded|maximum context length|request too large")
_BAD_CALL = re.compile(r"tool_use_failed|output_parse_failed|failed_generation|malformed_function")
_WAIT = re.compile(
    r"""(?:(?:retry|try again) in |retrydelay":")(?:(\d{1,4})h)?(?:(\d{1,4})m(?!s))?"""
    r"(\d{1,6}(?:\.\d+)?) ?(m?)s"
)
_BAD_KEY = re.compile(
    r"authentication_error|(invalid|incorrect)[ _]api[ _]key|api.key.(not.|in)valid"
)
_PASSING = re.compile(
    r"overloaded|server.error|internal.?error|\bapi_error|unavailable|timeout|timed out"
    r"|upstream|disconnected|connection (reset|closed|lost)|try again|繁忙"
)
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
    if (wait := _retry_after(headers)) is not None:
        failure.wait = wait
    if advice := headers.get("x-should-retry"):
        failure.retries = {"true": None, "false": 0}.get(advice, failure.retries)
    return failure


def classify(status: int, body: Json) -> Failure:
    fields = _error_fields(body[0] if isinstance(body, list) and body else body)
    names = ("message", "msg", "status_msg", "detail")
    message = as_text(next(filter(None, map(fields.get, names)), None) or body)
    if isinstance(metadata := fields.get("metadata"), dict) and metadata.get("raw"):
        message += f": {as_text(metadata['raw'])}"  # OpenRouter keeps the real reason here
    code = fields.get("code") or fields.get("status_code") or fields.get("status")
    details = as_text(fields.get("details"))[:4000]  # Google names the quota and the wait here
    words = f"{code} {fields.get('type')} {fields.get('status')} {message[:4000]} {details}".lower()
    if status != 200:
        message = f"HTTP {status}: {message}"
    elif re.fullmatch(r"[45]\d\d", str(code)):
        status = int(str(code))
    elif isinstance(code, int):
        status = _MINIMAX_STATUS.get(code, status)

    kind = _kind(status, str(code), words)
    may_pass = kind in ("models.rate_limited", "models.unavailable")
    failure = Failure(kind, message, None if may_pass else 0)
    if named := _WAIT.search(words):
        hours, minutes, rest = (float(number or 0) for number in named.groups()[:3])
        failure.wait = hours * 3600 + minutes * 60 + rest / (1000 if named[4] else 1)
    return failure


def _error_fields(body: Json) -> JsonObject:
    if not isinstance(body, dict):
        return {"message": body}
    error = body.get("error") or body.get("base_resp") or body
    return error if isinstance(error, dict) else {"type": error, "detail": error} | body


def _kind(status: int, code: str, words: str) -> str:
    throttled = _THROTTLE.search(words)
    if status == 429 and _LASTING.search(words):
        return "models.no_credit"
    if not throttled and (status == 402 or code in _NO_CREDIT_CODES or _NO_CREDIT.search(words)):
        return "models.no_credit"
    limited = status == 429 or "rate_limit" in words or "rate limit" in words
    if status == 413 or (_NEVER_FITS if limited else _TOO_LONG).search(words):
        return "models.context_length"
    if status == 401 or (status == 403 and not limited) or _BAD_KEY.search(words):
        return "models.unauthorized"
    if limited or (throttled and status == 200):
        return "models.rate_limited"
    if status in (408, 409, 498) or status >= 500 or (status == 200 and _PASSING.search(words)):
        return "models.unavailable"
    if _BAD_CALL.search(words):  # the server could not parse its own model's call
        return "models.unavailable"
    return "models.not_found" if status == 404 else "models.rejected"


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
