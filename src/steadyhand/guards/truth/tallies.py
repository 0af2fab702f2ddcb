"""The counts that an answer states, and which result each is about."""

from collections.abc import Iterator
from dataclasses import dataclass

from steadyhand.guards.truth.evidence import Rows
from steadyhand.guards.truth.reading import (
    CLAUSE_END,
    ITEM,
    NUMBER,
    Pattern,
    mentions,
    number,
    phrases,
    sentences,
)
from steadyhand.guards.truth.vocabulary import ANY_THING, DAYS, NEUTRAL, STATES, THINGS, UNREAL

MEASURE = "[条项个件封份场笔张位名间篇本台家款趟班单门首部辆种]"
WORDS = Pattern(r"[a-z]+|\d+|[\u4e00-\u9fff]")
FRAME = phrases("have has got are is found see returned shows? includes? contains? total 有 共 到")
AMONG = phrases("of_which of_them of_these of_those including 其中")
_COUNT = Pattern(
    r"(?P<none>\b(?:no|nothing|none|empty)\b|(?<=is )clear\b"
    r"|(?:\b(?:do|does|did|could|is|are)(?:n't| not)) (?:have |find |see )?any(?:thing)?\b"
    r"|[没未]有?(?:找到|查到|查询到|搜到|发现)|没有|暂无|是空的|为空)"
    rf"|(?P<number>{NUMBER}|\bboth\b|\bsingle\b)(?: ?(?P<measure>{MEASURE})|(?![\w%°-])|(?<= ))"
)
_LABEL = Pattern(r"([^,:()|]{1,30})(?:: ?| ?\()(\d[\d,]{0,12} ?[条项个件封]?)(?=[).。]|, |,?$)")
_OWN_THINGS = phrases(
    "suggestions? options? ways? tips? ideas? steps? reasons? questions? choices? points? times? "
    "(?:second|minute|hour|day|night|week|month|year|dollar|degree)s? [ap]m o'clock 建议 办法 方法 "
    "方案 选择 步骤 原因 小时 月 星期 钟头 问题"
)
_NOUN = Pattern(r" ?((?:[a-z-]+ ){0,2}?[a-z-]{2,}s\b|[a-z-]+|[\u4e00-\u9fff]{1,4})")
_RANGE = Pattern("[一二两三四五六七八九]{2}")  # 两三条 is "two or three"
_SCOPE = Pattern(r"^ ?(?:for|in|on|at|among|as for|在|关于|至于)(?![a-z])|(?:方面|[里中类内]) ?$")
_HEADING = Pattern(r"#.*|[^.!?。]{1,30}|.*:")


@dataclass(slots=True)
class Tally:
    count: int
    clause: str
    before: str  # the clause up to the number
    after: str
    lead: str  # the heading above, and the sentence before the clause
    scope: str  # the part of `lead` that may name a group: "Work:", "For Acme,"
    measured: bool  # 三条 needs no noun
    bare: bool  # nor does "nothing"


def tallies(lines: list[str]) -> Iterator[Tally]:
    heading = ""
    for line in lines:
        for sentence in sentences(_LABEL.re.sub(r" \2 \1 ", line)):
            lead, scope = heading, heading if _is_label(heading) else ""
            for clause in CLAUSE_END.re.split(sentence):
                if UNREAL.within(clause.replace("can see", "").replace("could not", "")):
                    break
                for match in _COUNT.re.finditer(clause):
                    before, after = clause[: match.start()], clause[match.end() :]
                    if _RANGE.within(match[0]):
                        continue
                    none = match["none"]
                    if none in ("empty", "clear", "是空的", "为空"):  # the noun comes first
                        before, after = "", f"{before} {after}"
                    count = 0 if none else number(match["number"])
                    measured = match["measure"] not in (None, "种")
                    bare = none not in (None, "no", "没有")
                    yield Tally(count, clause.strip(), before, after, lead, scope, measured, bare)
                lead += f" {clause}"
                if _SCOPE.within(clause) or (f"{clause}:" in sentence and _is_label(clause)):
                    scope += f" {clause}"
        if not ITEM.re.match(line.lstrip()) and _HEADING.re.fullmatch(line):
            heading = line[:200]


def _is_label(text: str) -> bool:
    return len(WORDS.re.findall(text)) <= (3 if text.isascii() else 5)


def qualifiers(tally: Tally, rows: Rows, prompt: str) -> str | None:
    """The clause less its noun, with # for the number; None if it does not count these rows."""
    text, head = f"{tally.before} # {tally.after}", tally.after[:40]
    if (own := _OWN_THINGS.re.search(head)) and own.start() < 3 and own[0] not in rows.name:
        return None
    if noun := THINGS.any.re.search(head):
        if THINGS.of(noun[0]) & rows.things:
            return without_things(text, rows)
        if rows.things and not NEUTRAL.re.fullmatch(noun[0]):
            return None
    for word in WORDS.re.findall(head)[:3]:
        stem = word.removesuffix("s").removesuffix("ie").removesuffix("e")
        if len(stem) > 2 and stem in rows.name and residue(STATES.any.without(word)):
            return text.replace(word, " ")
    if ANY_THING.within(head):
        nested = any(ANY_THING.within(field) for field in rows.fields)
        return None if nested else without_things(text, rows)
    if not rows.things and (tally.count > 1 or tally.bare) and (found := _NOUN.re.match(head)):
        word = found[1].split()[-1]
        for name in (word,) if word.isascii() else (word, word[:3], word[:2], word[:1]):
            known = mentions(f"{prompt} {rows.description}", name)
            field = any(name.removesuffix("s") in field for field in rows.fields)
            if known and not field and residue(STATES.any.without(name)):
                return text.replace(name, " ")
    return without_things(text, rows) if not noun and _needs_no_noun(tally, text, rows) else None


def _needs_no_noun(tally: Tally, text: str, rows: Rows) -> bool:
    """共三条, "2 are pending", "you have 4", "nothing was found"; but not "order 3"."""
    last_word = tally.before.rstrip()[-12:].rpartition(" ")[2]
    stated = tally.count and (STATES.any.within(text) or FRAME.within(text))
    absent = tally.bare and tally.clause.strip(".!") not in ("none", "nothing")
    if not (absent or tally.measured or (stated and not THINGS.any.within(last_word))):
        return False
    rest = AMONG.without(DAYS.without(STATES.any.without(without_things(text, rows))))
    return not residue(rest) or not residue(rows.without_values(rest)[1])


def without_things(text: str, rows: Rows) -> str:
    text = THINGS.any.re.sub(lambda m: " " if THINGS.of(m[0]) & rows.things else m[0], text)
    return ANY_THING.without(text)


def residue(text: str) -> list[str]:
    """The words of `text` that could change what is counted."""
    return WORDS.re.findall(NEUTRAL.without(text))
