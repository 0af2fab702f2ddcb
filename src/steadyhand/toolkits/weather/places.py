"""From a place's name, as people write it, to one place."""

import asyncio
import re
import unicodedata

from steadyhand import ToolError
from steadyhand.catalogue import Language, say
from steadyhand.toolkits.weather.service import Place, search

_HAN = re.compile("[\u4e00-\u9fff]")
_AFTER_REGION = re.compile(r"(?<=\w\w[省市])\s*(?=\w\w)|(?<=自治区)\s*(?=\w\w)|(?<=^中国)(?=\w\w)")
_SUFFIX = re.compile(r"(?<=\w\w)(?:特别行政区|自治区|[省市县区])$")


async def find_place(url: str, city: str, language: Language) -> Place:
    name, *regions = _parts(city)
    # The service matches names only in the language that it is asked to answer in.
    names_in: Language = "zh" if _HAN.search(name) else "en"
    # Two characters match only exactly: 北京 finds villages, and 北京市 the capital.
    spellings = dict.fromkeys(
        [name, _stem(name), f"{_stem(name)}市"] if names_in == "zh" else [name]
    )
    replies = await asyncio.gather(*(search(url, each, names_in, language) for each in spellings))
    named = [place for reply in replies for place in reply]
    found = [place for place in named if all(_lies_in(place, region) for region in regions)]
    if named and not found:  # the service knows more names for a region than its replies show
        found = await search(url, ", ".join([name, *regions]), names_in, language)
    if not found:
        raise ToolError(say("weather.no_such_place", language, city=city))
    if names_in == "en":
        return found[0]
    return max(
        found,
        key=lambda place: (
            place.name == name != _stem(name),  # 朝阳区 is not 朝阳市
            _stem(place.name) == _stem(name),
            place.population,
        ),
    )


def _parts(city: str) -> list[str]:
    """The name, then the regions around it: "Paris, Texas" and 浙江省杭州市 both have two parts."""
    text = unicodedata.normalize("NFKC", city)
    parts = text.split(",") if "," in text else reversed(_AFTER_REGION.split(text))
    return [part.strip() for part in parts if part.strip()] or [city]


def _stem(name: str) -> str:
    return _SUFFIX.sub("", name).casefold()


def _lies_in(place: Place, region: str) -> bool:
    around = (place.admin1, place.admin2, place.country, place.country_code)
    return _stem(region) in map(_stem, around)
