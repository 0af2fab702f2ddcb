"""What `settings.toml` may say."""

import os
import re
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    RootModel,
    SecretStr,
    StrictInt,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from steadyhand import UsageError, now_in
from steadyhand.assistant.settings_faults import explain, refuse_escapes
from steadyhand.assistant.settings_file import language_named, read_table
from steadyhand.catalogue import say
from steadyhand.toolkits.commands import Command
from steadyhand.toolkits.http import Host

if TYPE_CHECKING:
    from steadyhand.toolkits.mail.smtp import Account

VARIABLE = re.compile(r"\$\{(\w+)\}")

ToolkitName = Literal[
    "todos",
    "calendar",
    "rooms",
    "weather",
    "mail",
    "trash",
    "calculator",
    "http",
    "commands",
    "files",
    "knowledge",
    "memory",
]


class Password(RootModel[SecretStr]):
    """The password itself, or `${VARIABLE}`, which is read only when the password is needed."""

    @property
    def variable(self) -> str | None:
        named = VARIABLE.fullmatch(self.root.get_secret_value().strip())
        return named[1] if named else None

    def get_secret_value(self) -> str:
        if self.variable is None:
            return self.root.get_secret_value()
        if value := os.environ.get(self.variable):
            return value
        raise UsageError("settings.no_variable", variable=self.variable)


def _text(value: str) -> str:
    if VARIABLE.search(value):
        raise UsageError("settings.not_a_secret")
    return value.strip()


def _url(value: str) -> str:
    from steadyhand.models.addresses import checked_url

    try:
        checked_url(value)
    except UsageError:
        raise UsageError("settings.bad_url") from None
    return value


def _host(value: str) -> str:
    if not re.fullmatch(r"[\w.-]+|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:]+", value):
        raise UsageError("settings.bad_host")
    return value


def _path(value: str | Path, info: ValidationInfo) -> Path:
    """A relative path starts at the settings file, wherever the command is run."""
    if not (text := _text(str(value))):
        raise UsageError("settings.empty_path")
    return Path((info.context or {}).get("folder", ""), os.path.expanduser(text))  # noqa: PTH111


def _zone(name: str) -> str:
    try:
        now_in(name)
    except UsageError:
        zones = {zone.lower(): zone for zone in available_timezones()}
        spelt = name.lower().replace(" ", "_")
        if spelt in zones:
            return zones[spelt]
        # Etc/GMT+8 is eight hours behind UTC: never what someone who writes GMT+8 means.
        cities = {key.rpartition("/")[2]: z for key, z in zones.items() if "gmt" not in key}
        near = get_close_matches(spelt.rpartition("/")[2], cities, 1, 0.8)
        example = cities[near[0]] if near else "Asia/Shanghai"
        raise UsageError("settings.bad_zone", example=example) from None
    return name


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


T = TypeVar("T")
Several = Annotated[list[T], BeforeValidator(lambda v: [v] if isinstance(v, str | dict) else v)]
Word = Annotated[T, BeforeValidator(_lower)]
Text = Annotated[str, AfterValidator(_text)]
Url = Annotated[Text, AfterValidator(_url)]
Location = Annotated[
    Path, BeforeValidator(lambda v, info: _path(v, info) if isinstance(v, str) else v)
]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        return {key: value for key, value in table.items() if value not in ("", {})}


class CalendarAccount(_Section):
    url: Url = Field(repr=False)  # an address may hold a key
    username: Text | None = None
    password: Password | None = None
    name: Text | None = None  # which of the account's calendars


class MailAccount(_Section):
    host: Annotated[Text, AfterValidator(_host)]
    sender: Text | None = None
    port: Annotated[StrictInt, Field(gt=0, lt=2**16)] | None = None
    security: Word[Literal["starttls", "tls", "none"]] | None = None
    username: Text | None = None
    password: Password | None = None
    ca_file: Location | None = None

    @field_validator("port", mode="before")
    @classmethod
    def _quoted_port(cls, port: object) -> object:
        return int(port) if isinstance(port, str) and re.fullmatch(r"\d{1,5}", port) else port

    @field_validator("security", mode="before")
    @classmethod
    def _ssl_is_tls(cls, name: object) -> object:
        return "tls" if _lower(name) in ("ssl", "ssl/tls") else name

    def account(self) -> "Account":
        """Raises UsageError if the password's variable is not set."""
        from steadyhand.toolkits.mail.smtp import Account

        if not (sender := self.sender or self.username):
            raise UsageError("settings.no_sender")
        password = None if self.password is None else self.password.get_secret_value()
        return Account(
            self.host, sender, self.port, self.security, self.username, password, self.ca_file
        )


class WeatherService(_Section):
    geocoding_url: Url | None = Field(None, repr=False)
    forecast_url: Url | None = Field(None, repr=False)


class Settings(_Section):
    model: Text | None = None
    base_url: Url | None = Field(None, repr=False)
    guided: bool | None = None
    fallbacks: Several[Text] = []
    instructions: str | None = None
    language: Literal["en", "zh"] | None = None
    timezone: Annotated[Text, AfterValidator(_zone)] | None = None
    city: Text | None = None
    toolkits: Several[Word[ToolkitName]] | None = None  # None: all of them
    folders: Several[Location] = []
    calendar: CalendarAccount | None = None
    mail: MailAccount | None = None
    weather: WeatherService = WeatherService.model_construct()
    http: Several[
        Annotated[Host, BeforeValidator(lambda v: {"host": v} if isinstance(v, str) else v)]
    ] = []
    commands: Several[Command] = []

    @field_validator("language", mode="before")
    @classmethod
    def _any_spelling(cls, name: object) -> object:
        return language_named(name) or name

    @field_validator("commands")
    @classmethod
    def _placed(cls, commands: list[Command], info: ValidationInfo) -> list[Command]:
        names: set[str] = set()
        for command in commands:
            if command.name in names:
                raise UsageError("settings.same_name", name=command.name)
            names.add(command.name)
        return [replace(c, folder=_path(c.folder, info)) if c.folder else c for c in commands]

    def uses(self, toolkit: ToolkitName) -> bool:
        return self.toolkits is None or toolkit in self.toolkits

    def for_demo(self) -> Self:
        """Nothing that reaches the user's accounts, files or programs."""
        nothing: dict[str, Any] = {"calendar": None, "mail": None}
        nothing |= {"folders": [], "http": [], "commands": []}
        city = self.city or say("settings.sample_city", self.language)
        return self.model_copy(update={**nothing, "city": city})


_KEYS = {
    "": list(Settings.model_fields),
    "calendar": list(CalendarAccount.model_fields),
    "mail": list(MailAccount.model_fields),
    "weather": list(WeatherService.model_fields),
    "http": list(Host.__dataclass_fields__),
    "commands": list(Command.__dataclass_fields__),
}


def load_settings(path: Path) -> Settings:
    """The defaults if there is no file. Raises UsageError, which quotes no value."""
    table = read_table(path)
    refuse_escapes(table, path)
    try:
        return Settings.model_validate(table, context={"folder": path.absolute().parent})
    except ValidationError as error:
        fault = explain(error.errors(include_input=False), path, _KEYS)
    raise fault  # outside the handler, so that it carries no error that holds the values
