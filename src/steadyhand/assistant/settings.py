"""What `settings.toml` may say."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, SecretStr

from steadyhand.textfiles import decode


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class CalendarAccount(_Section):
    url: str
    username: str | None = None
    password: SecretStr | None = None
    name: str | None = None  # which of the account's calendars


class Settings(_Section):
    model: str | None = None
    base_url: str | None = None
    language: Literal["en", "zh"] | None = None
    timezone: str | None = None
    city: str | None = None
    calendar: CalendarAccount | None = None

    def for_demo(self) -> "Settings":
        return self.model_copy(update={"calendar": None})


def load_settings(path: Path) -> Settings:
    text = decode(path.read_bytes()) if path.exists() else ""
    return Settings.model_validate(tomllib.loads(text or ""))
