"""The counts that an answer states, and which result each is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from steadyhand.guards.truth.evidence import Rows, values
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

MEASURE = "[条项个件封份场笔张位名间篇本台家款趟班单门首部辆种套则节处]"
WORDS = Pattern(r"[a-z]+|\d+|[\u4e00-\u9fff]")
FRAME = phrases(
    "have has got are is 's found see count(?:ed)? returned shows? lists? holds? includes? "
    "contains? turned_up total exact 有 共 到"
)
AMONG = phrases("of_which of_them of_these of_those including 其中")
_COUNT = Pattern(
    r"(?P<none>\b(?:no|nothing|none|empty)\b|(?<=is )clear\b"
    r"|(?:\b(?:do|does|did|could|is|are)(?:n't| not)) (?:have |find |see )?any(?:thing)?\b"
    r"|[没未]有?(?:找到|查到|查询到|搜到|发现)|没有|暂无|是空的|为空)"
    rf"|(?P<number>{NUMBER}|\bboth\b|\bsingle\b)"
    rf"(?: ?(?P<measure>{MEASURE})|(?![^\W人]|[%°-])|(?<= ))"
)
_LABEL = Pattern(
    r"([^,:()|]{1,30})(?:: |(?<!\d):| ?\()(\d[\d,]{0,12} ?[条项个件封]?)(?=[).。]|, |,?$)"
)
# The noun comes first in "the number of orders is 3" and 订单总数为3.
_NUMBER_OF = Pattern(rf"\b(?:number|count) of ([a-z -]{{1,40}}?) (?:is|was|comes to) ({NUMBER})")
_AMOUNT_OF = Pattern(
    rf"的?(?:总数量?|数量|[条个]数|总?(人)数)(?:[为是:]|共有?) ?(\d+)(?:{MEASURE}|人)?"
)
_NOT_ONE = Pattern(r"一\w(\w{0,6}?)[都也]没有?|\b(?:not|n't)(?: [a-z]+)? (?:a single|even one)\b")
# 张三 is a name, and in "jobs 7, 9 and 12" the numbers are names too.
_IN_A_NAME = Pattern(r"(?![有共是了到剩计为])[\u4e00-\u9fff]$")
_ENUMERATION = Pattern(r"(?:[a-z]s|\d) +#?\d+ *$")
_NEW_MAIL = Pattern(r"\bnew(?= (?:e-?)?mail| message)|新(?=邮件|消息)")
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
        for sentence in sentences(_number_first(line)):
            lead, scope = heading, heading if _is_label(heading) else ""
            for clause in CLAUSE_END.re.split(sentence):
                if UNREAL.within(clause.replace("can see", "").replace("could not", "")):
                    break
                for match in _COUNT.re.finditer(clause):
                    before, after = clause[: match.start()], clause[match.end() :]
                    if _RANGE.within(match[0]) or _names_a_thing(match, lead):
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


def _number_first(line: str) -> str:
    line = _NOT_ONE.re.sub(lambda match: " no " if match[1] is None else f"没有{match[1]}", line)
    if "数" in line:
        line = _AMOUNT_OF.re.sub(lambda match: f"共{match[2]}{match[1] or '个'}", line)
    if " of " in line:
        line = _NUMBER_OF.re.sub(r"total \2 \1", line)
    return _LABEL.re.sub(r" \2 \1 ", line) if ":" in line or "(" in line else line


def _names_a_thing(match: re.Match[str], lead: str) -> bool:
    if not match["number"] or match["measure"]:
        return False
    before, after = match.string[: match.start()], match.string[match.end() :]
    if not match["number"].isascii():
        return _IN_A_NAME.within(before[-1:]) and not after.startswith("人")
    return not before.strip() and _ENUMERATION.within(lead[-30:]) and not FRAME.within(lead[-30:])


def _is_label(text: str) -> bool:
    return len(WORDS.re.findall(text)) <= (3 if text.isascii() else 5)


def qualifiers(tally: Tally, rows: Rows, prompt: str) -> str | None:
    """The clause less its noun, with # for the number; None if it does not count these rows."""
    text, head = f"{tally.before} # {_NEW_MAIL.re.sub(' unread ', tally.after)}", tally.after[:40]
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
    if len(head) > 1 and f"有哪些{head[:2]}" in prompt:
        return text.replace(head[:2], " ")
    if (
        not noun
        and tally.measured
        and THINGS.named(tally.before) & rows.things
        and not residue(head)
    ):
        return without_things(text, rows)  # 航班共有三趟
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
    for given in filter(None, values(rows.call)):  # what the call asked for narrows nothing
        rest = rest.replace(given, " ") if mentions(rest, given) else rest
    return not residue(rest) or not residue(rows.without_values(rest)[1])


def without_things(text: str, rows: Rows) -> str:
    text = THINGS.any.re.sub(lambda m: " " if THINGS.of(m[0]) & rows.things else m[0], text)
    return ANY_THING.without(text)


def residue(text: str) -> list[str]:
    """The words of `text` that could change what is counted."""
    return WORDS.re.findall(NEUTRAL.without(text))
