"""Open-Meteo's two endpoints, and the parts of their replies that are used."""

import datetime
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from steadyhand import ToolError
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import loads
from steadyhand.models.addresses import checked_url, proxy_for

SECONDS = 10
_MAX_BYTES = 2**21  # the longest forecast is about 20 KB


class _Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Place(_Reply):
    name: str
    latitude: float = 0  # the service leaves out empty fields, and zero counts as empty
    longitude: float = 0
    population: int = 0
    admin1: str = ""
    admin2: str = ""
    country: str = ""
    country_code: str = ""

    @property
    def label(self) -> str:
        return ", ".join(filter(None, dict.fromkeys([self.name, self.admin1, self.country])))


class Places(_Reply):
    results: list[Place] = []  # absent when nothing matches


class Days(_Reply):
    time: list[datetime.date]
    weather_code: list[int | None] = []
    temperature_2m_min: list[float | None] = []
    temperature_2m_max: list[float | None] = []
    precipitation_probability_max: list[int | None] = []


class Hours(_Reply):
    time: list[datetime.datetime]
    weather_code: list[int | None] = []
    temperature_2m: list[float | None] = []
    precipitation_probability: list[int | None] = []  # of the hour that ends at `time`


class Forecast(_Reply):
    timezone: str = "UTC"
    daily: Days
    hourly: Hours


R = TypeVar("R", bound=_Reply)


async def search(url: str, name: str, names_in: Language, language: Language) -> list[Place]:
    query = {"name": name, "language": names_in, "count": "100"}
    return (await _get(url, query, Places, language)).results


async def forecast(url: str, place: Place, language: Language) -> Forecast:
    """From yesterday at the place, which may be the user's today, to the last day there is."""
    query = {
        "latitude": str(place.latitude),
        "longitude": str(place.longitude),
        "daily": ",".join(name for name in Days.model_fields if name != "time"),
        "hourly": ",".join(name for name in Hours.model_fields if name != "time"),
        "timezone": "auto",
        "past_days": "1",
        "forecast_days": "16",
    }
    return await _get(url, query, Forecast, language)


async def _get(url: str, query: dict[str, str], shape: type[R], language: Language) -> R:
    import aiohttp

    address = checked_url(url)
    host, body = address.hostname, bytearray()
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=SECONDS)) as session,
            session.get(
                address.geturl(), params=query, proxy=proxy_for(address), allow_redirects=False
            ) as response,
        ):
            while len(body) <= _MAX_BYTES and (received := await response.content.readany()):
                body += received
    except (aiohttp.ClientError, TimeoutError) as error:
        why = type(error).__name__  # the error's text may hold a key or a proxy's password
        raise ToolError(say("weather.unreachable", language, host=host, why=why)) from None
    try:
        reply = loads(bytes(body))
        if response.status == 200 and not reply.get("error"):
            return shape.model_validate(reply)
        reason = str(reply["reason"])[:200]
    except (ValueError, LookupError, TypeError, AttributeError):
        reason = say("weather.unreadable", language)
    raise ToolError(
        say("weather.refused", language, host=host, status=response.status, reason=reason)
    )
