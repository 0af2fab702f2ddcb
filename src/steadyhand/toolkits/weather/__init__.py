"""The weather, from Open-Meteo."""

import datetime
from itertools import zip_longest
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import StringConstraints

from steadyhand import Context, ToolError, Toolkit, tool
from steadyhand.catalogue import Language, say
from steadyhand.toolkits.weather.places import find_place
from steadyhand.toolkits.weather.service import Forecast, forecast

GEOCODING_URL = "https://geocoding-api.open-meteo.com/v1/search"
FORECAST_URL = "https://api.open-meteo.com/v1/forecast"

City = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class Weather(Toolkit):
    keywords = (
        "weather forecast rain umbrella snow temperature hot cold warm sunny cloudy storm coat "
        "天气 预报 下雨 带伞 雨伞 下雪 气温 温度 几度 冷 热 晴 阴 穿什么 "
        "wind jacket wear humid fog 雨 雪 风 刮风 雾 降温 外套 穿"
    )

    def __init__(
        self,
        home_city: str | None = None,
        geocoding_url: str = GEOCODING_URL,
        forecast_url: str = FORECAST_URL,
    ) -> None:
        self._home_city = home_city
        self._geocoding_url, self._forecast_url = geocoding_url, forecast_url

    @tool(effect="read", cache=600, keywords="check look outside 查 看看 怎么样")
    async def get_weather(
        self,
        context: Context,
        date: datetime.date,
        city: City | None = None,
        time: datetime.time | None = None,
    ) -> dict[str, Any]:
        """Get the weather forecast. Use it when the user asks about rain, temperature or umbrellas.

        Args:
            date: The day.
            city: The city that the user named. Leave it out for the user's own city.
            time: The time of day that the user asked about, if any.
        """
        return await self.look_up(date, city, time, context.language)

    async def look_up(
        self,
        date: datetime.date,
        city: str | None = None,
        time: datetime.time | None = None,
        language: Language = "en",
    ) -> dict[str, Any]:
        """What `get_weather` returns. The date and all times are those of the place."""
        if not (city := city or self._home_city):
            raise ToolError(say("weather.which_city", language))
        place = await find_place(self._geocoding_url, city, language)
        found = await forecast(self._forecast_url, place, language)
        report = {"place": place.label, "date": date.isoformat(), **_day(found, date, language)}
        hours = _hours(found, date, language)
        if time is not None:
            report["at_time"] = {
                "time": f"{time:%H:%M}",
                **(hours.get(time.hour) or {"conditions": say("weather.no_data", language)}),
            }
        chances = {f"{hour:02}:00": row.get("rain_chance_percent") for hour, row in hours.items()}
        return _known(**report, rain_chance_percent_by_hour=_known(**chances) or None)


def _day(found: Forecast, date: datetime.date, language: Language) -> dict[str, Any]:
    days, daily = {}, found.daily
    for day, code, low, high, rain in zip_longest(
        daily.time,
        daily.weather_code,
        daily.temperature_2m_min,
        daily.temperature_2m_max,
        daily.precipitation_probability_max,
    ):
        conditions = _conditions(code, language)
        row = _known(conditions=conditions, low_c=low, high_c=high, rain_chance_percent=rain)
        if day and row:  # the last days may be all nulls
            days[day] = row
    if not days:
        raise ToolError(say("weather.no_data", language))
    if date not in days:
        raise ToolError(
            say("weather.out_of_range", language, date=date, first=min(days), last=max(days))
        )
    # A model would take a missing chance for a dry day.
    days[date].setdefault("rain_chance_percent", say("weather.unknown", language))
    return days[date]


def _hours(found: Forecast, date: datetime.date, language: Language) -> dict[int, dict[str, Any]]:
    try:
        zone: datetime.tzinfo = ZoneInfo(found.timezone)
    except (KeyError, ValueError, OSError):
        zone = datetime.UTC
    # The service keeps today's offset for the whole forecast, even where the clocks change.
    offset = datetime.timezone(datetime.datetime.now(zone).utcoffset() or datetime.timedelta())
    hours, hourly = {}, found.hourly
    for moment, code, temperature, rain in zip_longest(
        hourly.time,
        hourly.weather_code,
        hourly.temperature_2m,
        hourly.precipitation_probability[1:],  # each is given for the hour before its time
    ):
        if moment and (local := moment.replace(tzinfo=offset).astimezone(zone)).date() == date:
            hours[local.hour] = _known(
                conditions=_conditions(code, language),
                temperature_c=temperature,
                rain_chance_percent=rain,
            )
    return hours


def _conditions(code: int | None, language: Language) -> str | None:
    try:
        return None if code is None else say(f"weather.code_{code}", language)
    except KeyError:
        return say("weather.other_code", language, code=code)


def _known(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
