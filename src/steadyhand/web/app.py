"""Putting the app together."""

import os
import re
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI
from fastapi.staticfiles import StaticFiles

from steadyhand import Agent, Log, UsageError, now_in
from steadyhand.catalogue import Language, sentences, user_language
from steadyhand.web import completions, faults, records, runs
from steadyhand.web.accounts import Account, Caller
from steadyhand.web.gate import BODY_BYTES, REQUESTS_PER_MINUTE, Gate
from steadyhand.web.shapes import Failure, Health, Me
from steadyhand.web.stretches import Stretches

_SHORTEST_TOKEN = 16
TOKEN = re.compile(f"[!-~]{{{_SHORTEST_TOKEN},}}")

_router = APIRouter(prefix="/api")


def create_app(
    agent: Agent,
    *,
    store: str | os.PathLike[str],
    tokens: Mapping[str, str | None],
    hosts: Iterable[str] = (),
    model: str = "",
    body_bytes: int = BODY_BYTES,
    requests_per_minute: int = REQUESTS_PER_MINUTE,
) -> FastAPI:
    """The page and the API for an agent, to serve or to mount.

    Args:
        agent: It answers every user.
        store: The agent's own `store`.
        tokens: Each token with the name of its user, or None for the default user.
        hosts: The names it is reached by, other than "localhost" and IP addresses.
        model: What the page calls the model.
        body_bytes: The largest request.
        requests_per_minute: For each user.
    """
    usable = isinstance(tokens, Mapping) and tokens
    if not (usable and all(isinstance(each, str) and TOKEN.fullmatch(each) for each in tokens)):
        raise UsageError("web.bad_tokens", length=_SHORTEST_TOKEN)
    log = Log(store)
    accounts = {token: Account(user, agent, log, model) for token, user in tokens.items()}
    hosts = [hosts] if isinstance(hosts, str) else hosts
    return app_for(accounts, hosts, [], body_bytes, requests_per_minute)


def app_for(
    accounts: Mapping[str, Account],
    hosts: Iterable[str],
    routers: Iterable[APIRouter],
    body_bytes: int = BODY_BYTES,
    requests_per_minute: int = REQUESTS_PER_MINUTE,
) -> FastAPI:
    app = FastAPI(
        title="Steadyhand",
        version=version("steadyhand"),
        docs_url=None,  # both pages load scripts from elsewhere
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
        exception_handlers=dict.fromkeys(faults.HANDLED, faults.handle),
    )
    app.state.stretches = Stretches()
    for router in (_router, runs.router, records.router, completions.router, *routers):
        app.include_router(router)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Gate, accounts, list(hosts), body_bytes, requests_per_minute)
    return app


@_router.get("/health")
async def get_health() -> Health:
    return Health()


@_router.get("/words")
async def get_words(language: Language | None = None) -> dict[str, str]:
    """The page's sentences."""
    language = language or user_language()
    return {key: texts[language] for key, texts in sentences("page").items()}


@_router.get("/me")
async def get_me(account: Caller) -> Me:
    return Me(
        user=account.user,
        language=user_language(),
        model=account.model,
        today=now_in(account.timezone).date(),
        views=account.data.views if account.data else [],
    )
