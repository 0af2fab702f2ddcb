"""Every failure as {"error": {"code", "message"}}, in the reader's language."""

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from steadyhand import ModelError, SteadyhandError, StoreError, ToolError, UsageError
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import well_formed
from steadyhand.toolkits.wording import CodedError

_STATUS = {
    "web.no_token": 401,
    "web.bad_host": 403,
    "web.bad_origin": 403,
    "web.no_such_run": 404,
    "web.not_found": 404,
    "mail.already_sent": 409,
    "mail.may_be_sent": 409,
    "mail.not_editable": 409,
    "web.too_large": 413,
    "web.too_many": 429,
    "web.failed": 500,
    "web.other_store": 500,
}


def described(error: Exception, language: Language | None = None) -> dict[str, str]:
    if isinstance(error, SteadyhandError | CodedError):
        code, message = error.code, say(error.code, language, **error.values)
    elif isinstance(error, ToolError):  # how a toolkit says that an id is not the user's
        code, message = "web.not_found", str(error)
    else:
        code, message = "web.failed", say("web.failed", language)
    return {"code": code, "message": well_formed(message)}


def response_for(error: Exception, headers: Headers) -> JSONResponse:
    languages: dict[str, Language] = {"en": "en", "zh": "zh"}
    fault = described(error, languages.get(headers.get("accept-language", "")[:2].lower()))
    usual = 502 if isinstance(error, ModelError) else 503 if isinstance(error, StoreError) else 400
    if run_id := getattr(error, "run_id", None):
        fault["run_id"] = run_id
    response = JSONResponse({"error": fault}, _STATUS.get(fault["code"], usual))
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    elif response.status_code >= 500:  # OpenAI's clients would start the run again, writes and all
        response.headers["X-Should-Retry"] = "false"
    return response


async def handle(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, e['loc'])):.80}: {e['msg']}" for e in error.errors()[:5])
        error = UsageError("web.bad_request", why="; ".join(faults))
    elif isinstance(error, HTTPException):
        response = response_for(UsageError("web.bad_request", why=error.detail), request.headers)
        response.status_code = error.status_code
        response.headers.update(error.headers or {})
        return response
    return response_for(error, request.headers)


HANDLED = (SteadyhandError, ToolError, RequestValidationError, HTTPException, Exception)
