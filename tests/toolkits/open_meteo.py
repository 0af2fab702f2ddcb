"""Open-Meteo's geocoding and forecast endpoints on a loopback socket, as its docs describe them."""

import datetime
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from zoneinfo import ZoneInfo

# Name, region and country in English and in Chinese; then country code, zone and population.
# A place's latitude is its position here, from 1.
PLACES = [
    ("Beijing|Beijing|China", "北京市|北京市|中国", "CN", "Asia/Shanghai", 18_000_000),
    ("Beijing|Chongqing|China", "北京|重庆市|中国", "CN", "Asia/Shanghai", 0),
    ("Shanghai|Shanghai|China", "上海|上海市|中国", "CN", "Asia/Shanghai", 24_000_000),
    ("Hangzhou|Zhejiang|China", "杭州|浙江|中国", "CN", "Asia/Shanghai", 9_000_000),
    ("Chaoyang|Liaoning|China", "朝阳市|辽宁|中国", "CN", "Asia/Shanghai", 400_000),
    ("Chaoyang|Beijing|China", "朝阳区|北京市|中国", "CN", "Asia/Shanghai", 0),
    ("Paris|Île-de-France|France", "巴黎|法兰西岛|法国", "FR", "Europe/Paris", 2_000_000),
    ("Paris|Texas|United States", "帕里斯|得克萨斯州|美国", "US", "America/Chicago", 25_000),
    ("London|England|United Kingdom", "伦敦|英格兰|英国", "GB", "Europe/London", 9_000_000),
]
_ALIASES = {"tx": "texas", "usa": "united states"}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.requests.append((url.path, query))
        answer = self.server.search if url.path == "/v1/search" else self.server.forecast
        status, body = self.server.failure or (200, answer(query))
        self.send_response(status)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())


class OpenMeteo(ThreadingHTTPServer):
    """Every day is 12 to 19 °C, with an 80% chance of rain from 15:00 to 18:00 and 10% otherwise.

    Use it in a `with` block, and pass `**server.urls` to `Weather`. Set `failure` to a status and
    a body to answer with, or `change` to a function that edits each forecast.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.base = f"http://127.0.0.1:{self.server_port}"
        self.urls = {
            "geocoding_url": f"{self.base}/v1/search",
            "forecast_url": f"{self.base}/v1/forecast",
        }
        self.requests, self.failure, self.change = [], None, lambda forecast: None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    @property
    def settings(self):
        """The section of a settings file that points here."""
        return "[weather]\n" + "".join(f'{key} = "{url}"\n' for key, url in self.urls.items())

    def search(self, query):
        wanted, region, *_ = (part.strip().lower() for part in f"{query['name']},".split(","))
        results = []
        for number, (english, chinese, code, zone, population) in enumerate(PLACES, 1):
            name, admin1, country = (chinese if query["language"] == "zh" else english).split("|")
            matches = name.lower().startswith(wanted) if len(wanted) > 2 else name.lower() == wanted
            if matches and _ALIASES.get(region, region) in ("", admin1.lower(), country.lower()):
                place = {"name": name, "latitude": number, "longitude": 1.5, "timezone": zone}
                place |= {"admin1": admin1, "country": country, "country_code": code}
                results.append(place | ({"population": population} if population else {}))
        return {"generationtime_ms": 0.5, **({"results": results} if results else {})}

    def forecast(self, query):
        place = PLACES[int(float(query["latitude"])) - 1]
        zone = place[3] if query.get("timezone") == "auto" else "GMT"
        now = datetime.datetime.now(ZoneInfo(zone))
        span = range(-int(query.get("past_days", 0)), int(query.get("forecast_days", 7)))
        days = [str(now.date() + datetime.timedelta(n)) for n in span]
        daily = {
            "weather_code": [61],
            "temperature_2m_min": [12.0],
            "temperature_2m_max": [19.0],
            "precipitation_probability_max": [80],
        }
        hourly = {
            "weather_code": [61 if 15 <= hour <= 18 else 3 for hour in range(24)],
            "temperature_2m": [max(12.0, 19.0 - abs(hour - 14)) for hour in range(24)],
            "precipitation_probability": [80 if 15 < hour <= 18 else 10 for hour in range(24)],
        }
        forecast = {
            "timezone": zone,
            "utc_offset_seconds": int(now.utcoffset().total_seconds()),
            "daily": {"time": days},
            "hourly": {"time": [f"{day}T{hour:02}:00" for day in days for hour in range(24)]},
        }
        for part, values in (("daily", daily), ("hourly", hourly)):
            forecast[part] |= {name: values[name] * len(days) for name in query[part].split(",")}
        self.change(forecast)
        return forecast
