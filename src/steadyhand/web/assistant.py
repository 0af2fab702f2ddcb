"""The assistant as an app, for its owner and their guests."""

import secrets
from collections.abc import Iterable, Sequence

from fastapi import FastAPI
from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from steadyhand import Agent, Log, UsageError
from steadyhand.assistant.build import assemble, build_model, drop_keys, own_tools
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.guests import GuestHome
from steadyhand.assistant.home import Home
from steadyhand.jsondata import JsonObject, dumps
from steadyhand.web import data
from steadyhand.web.accounts import Account, check_name
from steadyhand.web.app import TOKEN, app_for


def assistant_app(
    home: Home, choices: Choices, tokens: dict[str | None, str], hosts: Iterable[str]
) -> FastAPI:
    model, chosen = build_model(home, choices), choices.under(home.settings)
    drop_keys()
    tools, accounts = own_tools(choices), {}
    agent, name = assemble(home, model, tools), chosen.model or "local"

    def resumer(metadata: JsonObject) -> Agent:
        """The owner's runs may have begun elsewhere, and must reach no model but their own."""
        if metadata.get("mcp_call"):
            return assemble(home, None, tools)
        if (began_with := metadata.get("assistant", {}).get("model") or name) != name:
            raise UsageError("web.other_model", model=began_with)
        return agent

    for user, token in tokens.items():
        theirs = home if user is None else GuestHome(home.demo)
        accounts[token] = Account(
            user,
            agent if user is None else assemble(theirs, model, tools),
            Log(theirs.runs),
            name,
            theirs.settings.timezone,
            chosen.metadata(),
            data.Data(theirs),
            resumer if user is None else None,
        )
    return app_for(accounts, hosts, [data.router])


def tokens_for(home: Home, guests: Sequence[str]) -> dict[str | None, str]:
    """The owner's token and these guests', made on first use and then kept."""
    for name in guests:
        check_name(name)
    path, names = home.file("tokens.json"), ["", *guests]
    try:
        with FileLock(home.file("tokens.lock"), mode=0o600):
            stored = path.read_bytes() if path.exists() else b"{}"
            kept = TypeAdapter(dict[str, str]).validate_json(stored)
            if new := [name for name in names if not TOKEN.fullmatch(kept.get(name, ""))]:
                kept |= {name: secrets.token_urlsafe(24) for name in new}
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_bytes(dumps(kept))
                draft.replace(path)
    except (OSError, ValidationError) as error:  # a ValidationError's text would quote tokens
        why = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise UsageError("web.bad_token_file", path=path, why=why) from None
    return {name or None: kept[name] for name in names}
