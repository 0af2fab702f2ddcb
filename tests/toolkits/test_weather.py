import datetime
import json
from zoneinfo import ZoneInfo

import pytest

from steadyhand import Agent, ToolError
from steadyhand.toolkits.weather import Weather
from tests.scripted import call
from tests.toolkits.open_meteo import OpenMeteo

TODAY = datetime.datetime.now(ZoneInfo("Asia/Shanghai")).date()
TOMORROW = TODAY + datetime.timedelta(1)


@pytest.fixture
def meteo():
    with OpenMeteo() as running:
        yield running


@pytest.fixture
def weather(meteo):
    return Weather("上海", **meteo.urls)


async def test_an_agent_reads_the_home_citys_weather_and_caches_it(server, meteo, weather):
    agent = Agent(server.model(), [weather])
    asked = []
    for request in ("明天下午3点要带伞吗", "再看看明天下午的天气"):
        server.play([call("get_weather", date=str(TOMORROW), time="15:00")], "要带伞。")
        await agent.run(request)
        asked.append(len(meteo.requests))
        assert "小雨" in server.results[0]
    assert asked[0] == asked[1] > 0


async def test_the_chance_of_an_hour_is_that_of_the_hour_which_starts_then(weather):
    report = await weather.look_up(TOMORROW, "Shanghai", datetime.time(15, 30))
    hours = report.pop("rain_chance_percent_by_hour")
    assert len(hours) == 24 and [h for h in hours if hours[h] == 80] == ["15:00", "16:00", "17:00"]
    wet = {"conditions": "light rain", "rain_chance_percent": 80}
    assert report == {
        **{"place": "Shanghai, China", "date": str(TOMORROW), "low_c": 12, "high_c": 19, **wet},
        "at_time": {"time": "15:30", "temperature_c": 18, **wet},
    }


@pytest.mark.parametrize(
    ("city", "place"),
    [
        ("北京", "北京市, 中国"),
        ("北京市", "北京市, 中国"),
        ("中国北京", "北京市, 中国"),
        ("上海市", "上海, 上海市, 中国"),
        ("浙江省杭州市", "杭州, 浙江, 中国"),
        ("杭州，浙江省", "杭州, 浙江, 中国"),
        ("朝阳区", "朝阳区, 北京市, 中国"),
        ("北京市朝阳区", "朝阳区, 北京市, 中国"),
        ("paris", "Paris, Île-de-France, France"),
        ("Paris, Texas", "Paris, Texas, United States"),
        ("Paris, TX", "Paris, Texas, United States"),
        ("Paris, Texas, USA", "Paris, Texas, United States"),
    ],
)
async def test_places_as_people_write_them(weather, city, place):
    assert (await weather.look_up(TOMORROW, city))["place"] == place


@pytest.mark.parametrize("city", ["Atlantis", "Paris, Japan", "京", ",", "x&name=Paris"])
async def test_no_other_place_stands_in_for_an_unknown_one(weather, city):
    with pytest.raises(ToolError, match="No place called"):
        await weather.look_up(TOMORROW, city)


async def test_without_a_city_the_model_is_told_to_ask(meteo):
    with pytest.raises(ToolError, match="Ask the user"):
        await Weather(**meteo.urls).look_up(TOMORROW)
    assert meteo.requests == []


async def test_the_range_is_sixteen_days(weather):
    last = TODAY + datetime.timedelta(15)
    assert (await weather.look_up(last))["high_c"] == 19
    with pytest.raises(ToolError, match=f"covers .* to {last}"):
        await weather.look_up(last + datetime.timedelta(1))


async def test_nulls_are_not_read_as_dry(meteo, weather):
    def forget(forecast):
        forecast["daily"] |= {"precipitation_probability_max": [None] * 17}
        forecast["daily"] |= {"weather_code": [4] * 17}
        forecast["hourly"] |= {"precipitation_probability": [None] * 17 * 24}

    meteo.change = forget
    report = await weather.look_up(TOMORROW, time=datetime.time(9))
    assert report["rain_chance_percent"] == "unknown" and "code 4" in report["conditions"]
    assert json.dumps(report).count("rain_chance") == 1


async def test_hours_follow_a_change_of_the_clocks(meteo, weather):
    in_summer = datetime.datetime.now(ZoneInfo("Europe/London")).dst()
    day = datetime.date(TODAY.year, 1 if in_summer else 7, 15)

    def move(forecast):
        forecast["daily"]["time"] = [str(day)]
        forecast["hourly"]["time"] = [f"{day}T{hour:02}:00" for hour in range(24)]

    meteo.change = move
    hours = (await weather.look_up(day, "London"))["rain_chance_percent_by_hour"]
    assert min(h for h in hours if hours[h] == 80) == ("14:00" if in_summer else "16:00")


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ((429, {"error": True, "reason": "Daily limit exceeded"}), "429: Daily limit exceeded"),
        ((502, "<html>Bad gateway</html>"), "502: its reply could not be read"),
        ((200, [1]), "could not be read"),
        ((200, {"results": [{"name": 5}]}), "could not be read"),
    ],
)
async def test_a_failing_service_is_named(meteo, weather, failure, words):
    meteo.failure = failure
    with pytest.raises(ToolError, match=words):
        await weather.look_up(TOMORROW)


async def test_unreachable_says_so():
    with OpenMeteo() as stopped:
        weather = Weather("Paris", **stopped.urls)
    with pytest.raises(ToolError, match="无法连接天气服务"):
        await weather.look_up(TOMORROW, language="zh")


async def test_a_proxy_is_used_but_never_for_loopback(meteo, weather, monkeypatch):
    with OpenMeteo() as proxy:
        monkeypatch.setenv("http_proxy", proxy.base)
        monkeypatch.setenv("no_proxy", "other.invalid")
        await weather.look_up(TOMORROW)
        assert proxy.requests == []
        urls = [f"http://weather.invalid/v1/{path}" for path in ("search", "forecast")]
        assert (await Weather("Shanghai", *urls).look_up(TOMORROW))["high_c"] == 19
        assert len(proxy.requests) == 2
