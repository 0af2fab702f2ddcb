"""Trying out what the settings name, for `steadyhand doctor`. Nothing is sent or downloaded."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from steadyhand import Log, SteadyhandError, StoreError, ToolError, UsageError
from steadyhand.assistant.choices import Choices
from steadyhand.assistant.home import Home
from steadyhand.assistant.settings import VARIABLE, MailAccount, Settings
from steadyhand.assistant.settings_models import check_model
from steadyhand.assistant.user_tools import load_tools
from steadyhand.catalogue import say, user_language
from steadyhand.jsondata import JsonObject
from steadyhand.threads import run_blocking
from steadyhand.toolkits.commands import Command
from steadyhand.toolkits.commands.process import clean_environment
from steadyhand.toolkits.http import Host
from steadyhand.toolkits.mail import Mail
from steadyhand.toolkits.weather import Weather

Probe = Callable[[], str]  # says what it found, or raises what is to be mended


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "fail"]
    message: str


def checks(home: Home, choices: Choices) -> Iterator[Check]:
    yield (first := _run("settings", partial(_settings, home)))
    settings = home.settings if first.status == "ok" else None
    yield _run("permissions", partial(_permissions, home, settings))
    yield _run("stores", partial(_stores, home))
    if settings:
        for name, probe in _probes(home, _effective(settings, choices), choices):
            yield _run(name, probe)


def public_settings(home: Home, choices: Choices) -> JsonObject | None:
    """The settings in effect, without what may be secret; None if they cannot be read."""
    try:
        settings = _effective(home.settings, choices)
    except UsageError:
        return None
    hidden = {"calendar": {"password"}, "mail": {"password"}}
    shown = settings.model_dump(mode="json", exclude={**hidden, "http": True, "commands": True})
    for section in filter(None, (shown, shown["calendar"], shown["weather"])):
        for key, url in section.items():
            if url and key.endswith("url"):  # any part but the host may be a key
                parts = urlsplit(url)
                section[key] = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    shown["http"] = [
        {"host": each.host, "headers": list(each.headers), "allow_private": each.allow_private}
        for each in settings.http
    ]
    shown["commands"] = [
        {"name": each.name, "program": each.argv[0], "effect": each.effect}
        for each in settings.commands
    ]
    return shown | {"language": user_language(), "timezone": str(home.now.tzinfo)}


def _effective(settings: Settings, choices: Choices) -> Settings:
    chosen = choices.under(settings)
    names = ("model", "base_url", "guided")
    return settings.model_copy(update={name: getattr(chosen, name) for name in names})


def _probes(home: Home, settings: Settings, choices: Choices) -> Iterator[tuple[str, Probe]]:
    yield "model", partial(check_model, str(settings.model), settings.base_url)
    yield from (("fallback", partial(check_model, name)) for name in settings.fallbacks)
    yield from (("tools", partial(_tools, Path(path))) for path in choices.tools)
    if settings.mail:
        yield "mail", partial(_mail, settings.mail)
    if settings.calendar:
        yield "calendar", partial(_calendar, home)
    if settings.uses("files"):
        yield from (("folder", partial(_folder, folder)) for folder in settings.folders)
    if settings.uses("commands"):
        yield from (("command", partial(_command, command)) for command in settings.commands)
    if settings.uses("http"):
        yield from (("http", partial(_host, host)) for host in settings.http)
    # The demo's sample city is not the user's wish to contact the service.
    if settings.uses("weather") and Home().settings.city:
        yield "weather", partial(_weather, home, settings)


def _run(name: str, probe: Probe) -> Check:
    try:
        return Check(name, "ok", probe())
    except (SteadyhandError, ToolError, OSError) as error:
        return Check(name, "fail", str(error))


def _settings(home: Home) -> str:
    given = home.settings.model_fields_set and home.settings_file.exists()
    return say("doctor.read" if given else "doctor.defaults", path=home.settings_file)


def _permissions(home: Home, settings: Settings | None) -> str:
    folder = home.runs.parent
    if not os.access(folder, os.W_OK | os.X_OK):
        raise UsageError("doctor.not_writable", path=folder)
    if os.name != "posix":
        return say("doctor.modes_unchecked", path=folder)
    top = home.settings_file.parent
    if top.stat().st_mode & 0o011:  # else nobody gets in, whatever the files' own modes
        secret = settings is None or _holds_secrets(settings)
        forbidden = {top: 0o002, home.settings_file: 0o046 if secret else 0o002}
        for path, bits in (forbidden | dict.fromkeys(folder.glob("*.db"), 0o066)).items():
            if path.exists() and path.stat().st_mode & bits:
                raise UsageError("doctor.exposed", path=path, folder=top)
    return say("doctor.private", path=folder)


def _holds_secrets(settings: Settings) -> bool:
    passwords = [each.password for each in (settings.mail, settings.calendar) if each]
    headers = [value for host in settings.http for value in host.headers.values()]
    return any(each is not None and not each.variable for each in passwords) or not all(
        map(VARIABLE.search, headers)
    )


def _stores(home: Home) -> str:
    stores = (home.runs, home.data)
    for path in filter(Path.exists, stores):
        if not os.access(path, os.R_OK | os.W_OK):
            raise UsageError("doctor.not_writable", path=path)
        try:
            with closing(sqlite3.connect(path)) as connection:
                (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
        except sqlite3.OperationalError as error:
            raise StoreError("store.failed", path=path, why=error) from None
        except sqlite3.DatabaseError as error:
            verdict = str(error)
        if verdict != "ok":
            raise StoreError("store.damaged", path=path, why=verdict)
    # Reading refuses a store that a newer release wrote.
    next(Log(home.runs).open_runs(), None)
    Mail(home.data).find(states=("unknown",))
    return say("doctor.sound", paths=", ".join(path.name for path in stores))


def _tools(path: Path) -> str:
    return f"{path}: {', '.join(each.name for each in load_tools(path))}"


def _mail(settings: MailAccount) -> str:
    account = settings.account()
    account.check()
    return say("doctor.logged_in" if account.password else "doctor.no_login", host=account.host)


def _calendar(home: Home) -> str:
    from steadyhand.assistant.calendar import calendar_for

    if account := calendar_for(home).account:
        account.check()
    return say("doctor.calendar_found")


def _folder(folder: Path) -> str:
    if not (folder.is_dir() and os.access(folder, os.R_OK | os.X_OK)):
        raise UsageError("doctor.no_folder", path=folder)
    return str(folder)


def _command(command: Command) -> str:
    program = command.argv[0]
    folder = Path.home() / (command.folder or "")
    _folder(folder)
    named = program if Path(program).name == program else folder / Path(program).expanduser()
    if not (found := shutil.which(named, path=clean_environment()["PATH"])):
        raise UsageError("doctor.no_program", name=command.name, program=program)
    return f"{command.name}: {found}"


def _host(host: Host) -> str:
    for variable in VARIABLE.findall(" ".join(host.headers.values())):
        if not os.environ.get(variable):
            raise UsageError("settings.no_variable", variable=variable)
    return say("doctor.not_contacted", host=host.host)


def _weather(home: Home, settings: Settings) -> str:
    weather = Weather(settings.city, **settings.weather.model_dump(exclude_none=True))
    try:
        report = run_blocking(weather.look_up(home.now.date(), language=user_language()))
    except ToolError as error:
        raise UsageError("doctor.no_weather", why=error) from None
    return say("doctor.forecast", place=report["place"])
