"""Taking an answer apart: its own words, its sentences, its lists and its numbers."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property


class Pattern:
    """A regular expression that is compiled at its first use, which most runs never reach."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def re(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def within(self, text: str) -> bool:
        return self.re.search(text) is not None

    def without(self, text: str) -> str:
        return self.re.sub(" ", text)


def phrases(entries: str) -> Pattern:
    """Any of the entries, which are small patterns with `_` for a space; Latin ones whole."""
    longest_first = sorted(entries.split(), key=len, reverse=True)
    latin = "|".join(entry for entry in longest_first if entry.isascii()) or "(?!)"
    chinese = "|".join(entry for entry in longest_first if not entry.isascii()) or "(?!)"
    return Pattern(f"(?:(?<![a-z])(?:{latin})(?![a-z])|{chinese})".replace("_", " "))


class Groups:
    """Phrases by what they mean, in both languages."""

    def __init__(self, groups: Mapping[str, str]) -> None:
        self.each = {name: phrases(entries) for name, entries in groups.items()}
        self.any = phrases(" ".join(groups.values()))

    def of(self, phrase: str) -> set[str]:
        return {name for name, group in self.each.items() if group.re.fullmatch(phrase)}

    def named(self, text: str) -> set[str]:
        return {name for phrase in set(self.any.re.findall(text)) for name in self.of(phrase)}


def words(text: str) -> list[str]:
    return text.split()


_SMALL = words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = words("twenty thirty forty fifty sixty seventy eighty ninety")
_VALUES = {
    **{word: n for n, word in enumerate(_SMALL)},
    **{word: 20 + 10 * n for n, word in enumerate(_TENS)},
    **{digit: n for n, digit in enumerate("零一二三四五六七八九")},
    **{"两": 2, "both": 2, "single": 1, "no": 0},
}
_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10_000}
_SCALES |= {"dozen": 12, "hundred": 100, "thousand": 1000}
NUMBER_WORDS = frozenset(_VALUES) | frozenset(_SCALES)
_WORD = "|".join([*reversed(_SMALL), *_TENS, "dozen", "hundred", "thousand"])
NUMBER = (
    r"(?:(?<![\da-z.:/#$¥€£-])(?<!\d,)(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?![.:/,-]?\d) ?万?"
    rf"|(?<![a-z-])(?:{_WORD})(?:[ -](?:{_WORD})){{0,4}}(?![a-z])"
    r"|(?<![\d零一二两三四五六七八九十百千万])[零一二两三四五六七八九十百千万]{1,12})"
)
_NUMBER = Pattern(NUMBER)
_NUMBER_PART = Pattern(r"\d+|[a-z]+|\S")
TOKEN = re.compile(r"[a-z]+|[^\sa-z]")
_QUOTED = Pattern(
    r'"[^"\n]{0,300}"|“[^“”\n]{0,300}”|「[^「」\n]{0,300}」|《[^《》\n]{0,300}》|`[^`\n]{0,300}`'
    r"|(?<![A-Za-z])'[^'\n]{1,200}'(?![A-Za-z])"
)
_LETTER = Pattern(r"(?i)(?:dear |subject:|(?:hi|hello) (?!there)\w+,$|尊敬的|亲爱的|主题:)")
ITEM = Pattern(r"(?:[-*+•] |\d{1,3}(?:[.)] |[.)、](?!\d))|\|)")
_SENTENCE = Pattern(r"(?:[^.!?。;]|\.(?=\S)){1,600}[.!?。;]?")
CLAUSE_END = Pattern(r",(?!\d{3})|:(?!\d\d)|[()|—–]| - |\b(?:and|but|so|while)\b|但是?|不过|并且?")
_EMPHASIS = Pattern(r"\*\*|__|(?<=\S)\*|\*(?=\S)")


def plain(text: str) -> str:
    """Full-width forms, curly apostrophes and emphasis made ordinary."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("‘", "'")
    return _EMPHASIS.re.sub("", text)


def own_lines(answer: str) -> list[str]:
    """The lines in which the model speaks for itself: no code, block quote or drafted letter."""
    lines = []
    for line in "\n".join(plain(answer).split("```")[::2]).splitlines():
        if _LETTER.re.match(line):
            break
        if line.strip() and not line.startswith(">"):
            lines.append(line.rstrip())
    return lines


def unquoted(line: str) -> str:
    return _QUOTED.re.sub("§", line)


def sentences(line: str) -> Iterator[str]:
    """The sentences of a line, less its list marker and any question."""
    line = line.strip()
    marker = ITEM.re.match(line)
    for match in _SENTENCE.re.finditer(line, marker.end() if marker else 0):
        sentence = match[0].strip()
        if sentence.endswith("?"):  # "I sent it, anything else?" still states something
            sentence = sentence[: max(0, *map(sentence.rfind, ",—"))]
        if sentence:
            yield sentence


def number(text: str) -> int:
    """The value of 20,000, twenty-one, 十二 or 两万."""
    total = current = 0
    for part in _NUMBER_PART.re.findall(text.replace(",", "").replace("-", " ")):
        if part in ("万", "thousand"):
            total, current = (total + current or 1) * _SCALES[part], 0
        elif part in _SCALES:
            total, current = total + (current or 1) * _SCALES[part], 0
        else:
            current += int(part) if part.isdecimal() else _VALUES.get(part, 0)
    if len(text) > 2 and text[-2] in "百千万" and text[-1] in _VALUES:  # 一百五 is 150
        current *= _SCALES[text[-2]] // 10
    return total + current


def numbers(text: str) -> set[int]:
    return set(map(number, _NUMBER.re.findall(text)))


_WORD_BREAK = Pattern(r"(?<=[a-z])(?=[A-Z])|[_.-]")


def spaced(name: str) -> str:
    """The words of an identifier such as list_todos or isRead."""
    return _WORD_BREAK.without(name).lower()


def mentions(text: str, phrase: str) -> bool:
    """Whether `phrase` occurs in `text`, other than inside a longer Latin word."""
    if not phrase or phrase not in text:
        return False
    return re.search(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z0-9])", text) is not None
