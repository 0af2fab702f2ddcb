"""Whether a value comes from what was said, or was made up."""

import re
from contextlib import suppress

from steadyhand import dates, words
from steadyhand.dates.words import EN_NUMBER, ZH_NUMBER, number
from steadyhand.jsondata import Json, JsonObject, as_text
from steadyhand.models.guided.parameters import Parameter

_DIGITS = re.compile(r"\d{1,18}(?:\.\d{1,18})?(?:e[-+]?\d{1,2})?|\.\d{1,18}")
_NUMBER_WORD = re.compile(rf"\b(?!an?\b){EN_NUMBER}\b|{ZH_NUMBER}")
_UNITS = (1, 100, 1000, 10**4, 10**6, 10**9, 60)  # percent, k, 万, million; hours as minutes
_QUOTED = re.compile(r"(?<!\w)['\"]([^'\"]{2,30})['\"](?!\w)")
# An e-mail address, a URL or a privacy placeholder: right only if it is copied exactly.
ADDRESS = re.compile(
    r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+|https?://[!-~]*[\w/]|\[[A-Z]+_\w+\]", re.ASCII
)


def content(text: str) -> set[str]:
    return {term for term in words.terms(text) if not words.is_filler(term)}


class Said:
    """The request, and what else the model may take values from."""

    def __init__(self, text: str) -> None:
        self.text = dates.plain(text)
        self.terms = set(words.terms(self.text))
        joined = re.sub(r"(?<=\d),(?=\d{3}\b)", "", self.text)
        self.numbers = {
            float(found) for each in (self.text, joined) for found in _DIGITS.findall(each)
        }
        for found in _NUMBER_WORD.findall(self.text):
            with suppress(ValueError):
                self.numbers.add(number(found))
        if re.search(r"\bhalf\b|半", self.text):
            self.numbers.add(0.5)

    def supports(self, value: Json, name: str = "") -> bool:
        if isinstance(value, bool):
            return bool(self.terms & (content(name) - {"includ", "use"}))
        if isinstance(value, (int, float)):
            return any(_same_amount(abs(value), said) for said in self.numbers)
        if isinstance(value, dict):
            return any(self.supports(item, key) for key, item in value.items())
        if isinstance(value, list):
            return any(self.supports(item, name) for item in value)
        if value is None or not (text := dates.plain(as_text(value))):
            return False
        if ADDRESS.search(value) and " " not in value:
            return text in self.text
        terms = content(text) or set(words.terms(text))
        return (len(text) > 2 and text in self.text) or 2 * len(terms & self.terms) >= len(
            terms
        ) > 0

    def speaks_of(self, parameter: Parameter) -> bool:
        """Whether its two-word name was said, or a value from its enum or its description."""
        if len(name := content(parameter.name)) > 1 and name <= self.terms:
            return True
        items = parameter.schema.get("items")
        schema = items if isinstance(items, dict) else parameter.schema
        if schema.get("type") not in ("string", None):
            return False
        choices = schema.get("enum") or _QUOTED.findall(parameter.description)
        return any(isinstance(c, str) and (t := content(c)) and t <= self.terms for c in choices)

    def could_fill(self, name: str, schema: JsonObject) -> bool:
        """Whether anything was said that this optional parameter could take."""
        if choices := schema.get("enum"):
            return any(self.supports(choice) for choice in choices)
        if schema.get("type") == "boolean":
            return self.supports(True, name)
        return bool(self.numbers) or schema.get("type") not in ("integer", "number")


def _same_amount(value: float, said: float) -> bool:
    return any(
        abs(value - scaled) <= 1e-9 * scaled
        for unit in _UNITS
        for scaled in (said * unit, said / unit)
    )
