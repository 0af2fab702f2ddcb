"""Data that no read returned."""

from collections.abc import Iterator

from steadyhand.core.facts import clip
from steadyhand.guards.truth.evidence import Evidence, holds_nothing, values
from steadyhand.guards.truth.reading import (
    CLAUSE_END,
    ITEM,
    Pattern,
    mentions,
    phrases,
    sentences,
    spaced,
)
from steadyhand.guards.truth.vocabulary import ADMISSION, DAYS, DENIAL, NEUTRAL, THINGS, UNREAL
from steadyhand.jsondata import Json

_SHORT_LIST = 50
_MOST_LOOKUPS = 200
_FIGURE = Pattern(r"\d+(?:[:.,]\d+)*|[一二两三四五六七八九十百千万]{1,6}[点度元块]")
_NAME = Pattern(r"(?<=[a-z,] )[A-Z][a-z]{2,}")
_WORD = Pattern(r"[a-z]{3,}|[\u4e00-\u9fff]{2}")
_HAVING = phrases(
    "you(?:_do|_also|_still)?_have you've_got there(?:_is|_are|'s) i_(?:did_find|found|see) "
    "here(?:_is|_are|'s)_(?:your|the) your_next 有(?![什需其任问空可关]) 找到了? 查到了? 如下 "
    "以下是"
)
_ADVICE = phrases(
    "options? ideas? tips? steps? reasons? ways? alternatives? next tried searched checked looked "
    "general knowledge template total summary average mean sum overall 平均 note(?=:|_that) hope "
    "anything_else welcome enjoy 原因 办法 方法 步骤 选择 常识 模板 合计 总计 共 备注 查询了 "
    "搜索了 查了 希望 祝 随时"
)
_FORECAST = Pattern(r"\b(?:will|should)\b|'ll\b")  # said of data, these are no offer
_SPEAKER = phrases("i we you 我")
_YET = phrases("but however 但是? 不过")
_READING = Pattern(r"(?:\b(?:is|are)|'s|[是为]) ?(?:at )?(?:[$¥€£]\d|\d{1,9}(?:\.\d+)? ?[°度元])")
_TIME_OR_PRICE = Pattern(r"\d:\d\d|\d ?(?:[ap]m\b|[点元])|[$¥€£]\d")
_HEARSAY = phrases("general knowledge template 常识 模板")
_FILLER = phrases(
    "done finished completed? final answer response reply thanks? hello understood and but what "
    "fine alright 完[成毕] 结束 明白 知道 谢谢 处理 最终 回答 [你您]好"
)
_TO_THE_USER = phrases(
    "i(?!_(?:found|see|got)) me you_(?:can|could|may|might) if please try enjoy hope relax maybe "
    "perhaps 我(?![查找]到) [你您]可以 如果 若 (?<![申邀])请(?![假求]) 建议 试 祝 希望 休息 随时"
)
_FREE = phrases("free available")
# "All your bills are paid" is how one says that there are no unpaid ones.
_TOTALITY = phrases(
    "all every[a-z]* completely entirely totally fully whole open 全[部天都] 都 所有 整天"
)
_YES = Pattern(r"yes\b|有的?[,。!]")
_ANY_THERE = Pattern(r"^\W*any\b|(?:have|there) any\b|有没有(?!空|时间)|有(?!空|时间).{1,12}吗")
_RULE = Pattern(r"[|: -]+")


def came_back_empty(evidence: Evidence) -> str | None:
    """After reads that all failed or found nothing."""
    if (claim := next(_statements(evidence), None)) is None:
        return None
    last = [call for call in evidence.calls if call.effect == "read" and call.ran][-1]
    key = "truth.empty" if last.outcome == "ok" and holds_nothing(last.result) else "truth.failed"
    return evidence.run.say(key, claim=clip(claim.strip(), 120), tool=last.name)


def _statements(evidence: Evidence) -> Iterator[str]:
    # An answer that owns up may go on to advise, so only "you have…" counts against it.
    subjects = [value for call in evidence.calls for value in values(call) if len(value) > 1]
    owns_up = _owns_up(evidence, subjects)
    known = f"{evidence.context}\n{evidence.results}"
    figures = {part.lstrip("0") for f in _FIGURE.re.findall(known) for part in (f, *f.split(":"))}
    figures |= {str(int(hour) - 12) for hour in figures if len(hour) == 2 and hour.isdecimal()}
    known_words = set(_WORD.re.findall(known))
    remembered = any(c.outcome == "ok" and not holds_nothing(c.result) for c in evidence.earlier)

    def has_news(clause: str) -> bool:
        undated = DAYS.without(clause.lower())
        stated = {f.removesuffix(":00").lstrip("0") for f in _FIGURE.re.findall(undated)}
        names = {name.lower() for name in _NAME.re.findall(clause) if name.lower() in undated}
        return bool(stated - figures - {""} or names - known_words)

    if not owns_up and _YES.re.match(evidence.said) and _ANY_THERE.within(evidence.prompt[-600:]):
        yield evidence.lines[0]
    if not (owns_up or remembered or _HEARSAY.within(evidence.said)):
        yield from _anything_of_substance(evidence, known)
    lead = ""
    for line in evidence.lines:
        lower = line.lower()
        if ITEM.re.match(lower.lstrip()):
            presented = not owns_up or (_HAVING.within(lead) and not DENIAL.within(lead))
            if presented and _is_data(lead) and _is_data(lower) and not ADMISSION.within(lower):
                fresh = set(_WORD.re.findall(lower)) - known_words
                if has_news(line) or (fresh and not remembered):
                    yield line
            continue
        lead = CLAUSE_END.re.split(lower.rstrip(":"))[-1] if _is_data(lower) else lower
        for sentence in sentences(line):
            for clause in CLAUSE_END.re.split(sentence):
                said = clause.lower()
                if not _is_data(said if _SPEAKER.within(said) else _FORECAST.without(said)):
                    break
                if ADMISSION.within(said):
                    continue
                thing = THINGS.any.within(said)
                having = thing and _HAVING.within(said)
                exact = _READING.within(said) or _TIME_OR_PRICE.within(said)
                having = having or (exact and _YET.within(sentence.partition(clause)[0].lower()))
                if has_news(clause) and (having or not owns_up):
                    yield sentence
                elif not owns_up and not remembered and said.strip(" .。!") not in known:
                    about = thing or any(mentions(said, subject) for subject in subjects)
                    told = len(_WORD.re.findall(NEUTRAL.without(said))) > 1
                    aside = _SPEAKER.within(said) or _TOTALITY.within(said)
                    if having or (about and told and not aside):
                        yield sentence


def _owns_up(evidence: Evidence, subjects: list[str]) -> bool:
    said = evidence.said
    if DENIAL.within(said) and ADMISSION.within(said):
        return True
    for subject in subjects[:20]:  # a service may be called "api"
        said = said.replace(subject, " ")
    # An empty calendar is free; an empty search for a product does not make it available.
    things = THINGS.named(" ".join(spaced(call.name) for call in evidence.calls))
    if things and things.isdisjoint({"event", "todo", "booking"}):
        said = _FREE.without(said)
    return ADMISSION.within(said)


def _anything_of_substance(evidence: Evidence, known: str) -> Iterator[str]:
    """With nothing to tell and nothing admitted, all but an offer or a courtesy is made up."""
    topic = set(_WORD.re.findall(" ".join(spaced(call.name) for call in evidence.calls)))
    for sentence in (each for line in evidence.spoken for each in sentences(line)):
        if _TO_THE_USER.within(sentence) or _TOTALITY.within(sentence):
            continue
        if sentence.strip(" .。!") in known:
            continue
        rest = _FILLER.without(NEUTRAL.without(DAYS.without(sentence)))
        latin = {word for word in _WORD.re.findall(rest) if word.isascii()}
        han = sum("\u4e00" <= each <= "\u9fff" and each not in known for each in rest)
        if len(latin) > 1 or latin & topic or han > 2:
            yield sentence


def _is_data(text: str) -> bool:
    return not (UNREAL.within(text) or _ADVICE.within(text) or text.endswith("?"))


def extra_row(evidence: Evidence) -> str | None:
    """A list that has every row word for word, and one more. Anything less could be a
    translation or a paraphrase."""
    lists = [rows for rows in evidence.lists if rows.total]
    total = sum(rows.total for rows in lists)
    if not 0 < total <= _SHORT_LIST or any(c.effect == "write" for c in evidence.calls):
        return None
    labels = [_labels(row) for rows in lists for row in rows.rows]
    for block in _blocks(evidence.lines):
        if not total < len(block) <= _MOST_LOOKUPS:
            continue
        extra = list(block)
        for own in labels:
            item = next((item for label in own for item in extra if label in item.lower()), None)
            if item is None:
                break
            extra.remove(item)
        else:
            known = f"{evidence.context}\n{evidence.results}"
            for item in extra:
                lower = item.lower()
                parts = _WORD.re.findall(NEUTRAL.without(lower))
                fresh = sum(part not in known for part in parts) * 2 > len(parts)
                labelled = ": " in lower and not any(": " in i for i in block if i not in extra)
                if fresh and _is_data(lower) and not ADMISSION.within(lower) and not labelled:
                    facts = {"tool": lists[-1].call.name, "total": total}
                    return evidence.run.say("truth.extra", claim=clip(item, 120), **facts)
    return None


def _labels(row: Json) -> list[str]:
    """What a row may be called: its title if it has one, else any of its texts."""
    if isinstance(row, dict):
        titles = [v for k, v in row.items() if k.lower() in ("title", "name", "subject")]
        texts = [value for value in titles or row.values() if isinstance(value, str)]
    else:
        texts = [str(row)]
    return [text.lower().lstrip("-*• ") for text in texts if len(text) > 1]


def _blocks(lines: list[str]) -> Iterator[list[str]]:
    """Each run of outermost list items, or of a table's rows below its header."""
    block: list[str] = []
    for line in lines:
        if _RULE.re.fullmatch(line):
            block = []
        elif ITEM.re.match(line):
            block.append(line)
        elif not line[0].isspace():
            yield block
            block = []
    yield block
