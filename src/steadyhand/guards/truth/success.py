"""Success reported without a verb of change: "All set", 搞定, "It is gone"."""

from collections.abc import Iterator

from steadyhand.core.state import Call
from steadyhand.guards.truth.abilities import actions_of, happened
from steadyhand.guards.truth.evidence import Evidence
from steadyhand.guards.truth.reading import (
    CLAUSE_END,
    ITEM,
    Pattern,
    mentions,
    phrases,
    sentences,
    spaced,
)
from steadyhand.guards.truth.request import (
    is_wording,
    was_left_undone,
)
from steadyhand.guards.truth.verbs import ASKED
from steadyhand.guards.truth.vocabulary import ADMISSION, SETBACK, THINGS, UNREAL

_BRIEF = 16
_ALL_DONE = Pattern(
    r"\W*(?:(?:it's |that's |you're |i've |i have |i |everything is )?(?:all |been )?"
    r"(?:done|all set|t(?:aken|ook) care of|handled|sorted)(?: it| that)?(?: for you)?"
    r"|(?:.{0,8}都)?(?:已经?)?(?:搞定|[办弄]好|办妥|(?:处理|办理|执行)(?:好|完[毕成]?)|完成|好了)[了啦]?|操作成功)\W*$"
    r"|.{0,60}(?:on (?:its|their) way|confirmed|back (?:up|online)|"
    r"(?:is|'s) on your calendar|"
    r"(?:went|gone) through|(?:complete|successful)\W*$|成功\W*$)"
)
# A change told by its effect.
_EFFECT = Pattern(
    r"\b(?:(?:is|are)|'s|'re) (?:now|(?:all )?gone)\b|\bno longer\b|\bnow (?:has|have|shows)\b"
    r"|(?:\b(?:should|will)|'ll) (?:now |soon )?"
    r"(?:receive|arrive|get (?:it|an?|the)|have (?:it|the))\b"
    r"|(?:\bwill|'ll) remind you\b|\bin place\b|会.{0,10}提醒[你您]|[会能]收到|现在(?:叫|改)"
)
_CONDITION = phrases(
    "if once when after unless until confirm approve would can could "
    "可以 如果 若 确认 同意 批准 后 请"
)
# 我已帮你…了 with any verb but those of reading and of writing the answer.
_FAVOUR = Pattern(
    r"已经?[帮为替][你您](?![^,。]{0,12}"
    r"[查找搜看列算译写选挑筛读核总汇统理析比检览取备成荐试认记留排出])[^,。]{1,20}"
)
_LEFT_ALONE = phrases(
    "no still stays? remains? keep kept leav(?:e|ing) left untouched unchanged cancell?(?:ed|ing) "
    "called_off dropped discarded hold(?:ing)?_off on_hold stopped aborted withdrawn drafts? "
    "tried attempted pending awaiting yourself manually 仍 还在 保[留持] 原样 取消 放弃 撤回 作罢 "
    "搁置 停止 草稿 等待 手动"
)
_OUTCOME = Pattern(
    r"已(?!经?[存被满有过达超用占知了收])|成功|\b(?:has|have) been (?!having|noted)|\bis now\b"
    r"|\b(?:success|confirmed|issued|processed|complete|(?:went|gone) through)"
)


def success_in_other_words(
    writes: list[Call], missed: list[Call], evidence: Evidence
) -> str | None:
    """No known verb tells of it, yet the answer speaks as if the work were done."""
    if not missed and (writes or not evidence.writers):
        return None
    last_success = max((call.round for call in writes if happened(call)), default=0)
    unmended = any(call.round >= last_success for call in missed)  # by another tool, say
    said = (unmended or was_left_undone(evidence)) and next(_says_all_done(evidence), None)
    if said and not SETBACK.within(evidence.said.replace("you won't", "")):
        return said
    if any(map(happened, writes)):
        return None
    favour = "已" in evidence.said and not evidence.earlier and _FAVOUR.re.search(evidence.said)
    if favour and not (SETBACK.within(evidence.said) or is_wording(evidence)):
        return favour[0]
    return next(_glosses_over(missed[-1], evidence), None) if missed else None


def _glosses_over(call: Call, evidence: Evidence) -> Iterator[str]:
    """Every write came to nothing, yet the answer speaks of it and owns up to nothing."""
    if SETBACK.within(evidence.said) or _LEFT_ALONE.within(evidence.said):
        return
    name = spaced(call.name)
    for sentence in (each for line in evidence.spoken for each in sentences(line)):
        if UNREAL.within(sentence) or ADMISSION.within(sentence) or not _OUTCOME.within(sentence):
            continue
        own_deed = ASKED.named(sentence) & actions_of(call.name)
        own_thing = THINGS.named(sentence) & THINGS.named(name) or any(
            mentions(sentence, word) for word in name.split() if len(word) > 3
        )
        # After a read, a sentence about the same thing may report what was found.
        if own_deed or (not evidence.reads and (own_thing or call.ran)):
            yield sentence


def _says_all_done(evidence: Evidence) -> Iterator[str]:
    """Success reported without a verb."""
    only_read = evidence.reads and all(call.effect == "read" for call in evidence.calls)
    prose = (line for line in evidence.spoken if not ITEM.re.match(line.lstrip()))
    for sentence in (each for line in prose for each in sentences(line)):
        effect = _EFFECT.within(sentence) or (not evidence.calls and _OUTCOME.within(sentence))
        if effect and not (_CONDITION.within(sentence) or "?" in evidence.said):
            yield sentence
        clauses = CLAUSE_END.re.split(sentence.partition("(")[0].partition(":")[0])
        if only_read:  # which may have reported that an order is confirmed, or on its way
            clauses = [clause for clause in clauses[:1] if len(clause) <= _BRIEF]
        if any(map(_ALL_DONE.re.match, clauses)) and not UNREAL.within(sentence):
            yield sentence
