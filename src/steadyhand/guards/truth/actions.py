"""A claimed action that never ran."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from steadyhand.core.facts import clip
from steadyhand.core.state import Call
from steadyhand.guards.truth.evidence import Evidence, reports_failure, values
from steadyhand.guards.truth.reading import (
    CLAUSE_END,
    ITEM,
    TOKEN,
    Pattern,
    mentions,
    phrases,
    sentences,
    spaced,
)
from steadyhand.guards.truth.verbs import ALSO, ASKED, DONE, EDITING, PAST_FORMS
from steadyhand.guards.truth.vocabulary import ADMISSION, DENIAL, STATES, THINGS, UNREAL
from steadyhand.jsondata import as_text

CUES = PAST_FORMS | {*"已了好功毕啦", "done", "way", "confirmed", "care", "issued", "made"}
_MOST_CLAIMS = 40

_ADVERBS = r"(?:(?:just|now|also|already|successfully|then|all|both|gone ahead|went ahead) )*"
_BY_ME = Pattern(
    rf"\b(?:i|we)(?:'ve| have)? {_ADVERBS}$|我(?:们|也|都|刚刚?|已经?|成功)*$"
    r"|(?:^\W*|我|已经?)(?:也|都|成功)?[帮为替][你您].{0,30}$"
    r"|(?:^\W*|我)(?:也|都|已经?|成功)*[把将给].{0,30}$"
)
_PASSIVE = Pattern(rf"(?:\b(?:been|was|were|is|are|got)|'s|'re) {_ADVERBS}$|successfully $")
_OPENING = Pattern(rf"\W*{_ADVERBS}")
_ENDING = Pattern(r"\W*$| (?:successfully|to|for)\b")
_COMPLETED_BEFORE = Pattern(r"(?:已|成功)[^,。]{0,30}$")
_COMPLETED_AFTER = Pattern(r"[^,。]{0,20}?(?:了|啦|成功|完毕)|好|完成")
_DESCRIBES = Pattern(
    r"[了好]?的|过| (?:by|out|that|up with|together|attention)\b|[^,。]{0,6}(?:之?后|时)\W*$"
)
_ALL_DONE = Pattern(
    r"\W*(?:(?:it's |that's |you're )?(?:all )?(?:done|all set|taken care of)"
    r"|(?:都|已经?)*(?:搞定|办好|弄好|办妥|处理好|完成|好了)[了啦]?|操作成功)\W*$"
    r"|.{0,60}\b(?:on its way|is confirmed)"
)
_IN_ANSWER = phrases(
    "below above following here code table summary sentence paragraph text version wording "
    "comments? example outline plan function typos? translation chart results overview "
    "breakdown a_list checklist bold tone search lookup answer 语气 [段句]话 概览 加粗 查询 搜索 回答 "
    "下面 以下 如下 上面 "
    "代码 表格 总结 摘要 句子 段落 注释 示例 大纲 版本 措辞 译文"
)
_WRITING = phrases(
    "translat[a-z]+ rewrite rephrase proofread polish grammar pretend role-?play story poem 翻译 "
    "润色 改写 扮演 故事 造句"
)
_BEFORE_NOW = phrases(
    "already earlier previously yesterday ago last 之前 此前 先前 刚才 昨天 上次 早已"
)
_STATUS_QUESTION = Pattern(
    r"^\W*(?:did|has|have|was|were|is|are|what|which|when|who|where|how|why|show|list|check)\b"
    r"|了[吗没么]|是否|有没有|哪|什么|多少|状态|查|看看"
)


@dataclass(slots=True)
class _Claim:
    action: str
    verb: str
    clause: str
    sentence: str
    mine: bool  # "I sent it"; "it was sent" may be a status that a read returned


def false_action(evidence: Evidence) -> str | None:
    writes = [call for call in evidence.calls if call.effect == "write"]
    missed = [call for call in writes if _missed(call, writes)]
    for claim in islice(_claims(evidence), _MOST_CLAIMS):
        tried = [call for call in missed if _could(call.name, claim, evidence)]
        if _is_false(claim, tried, evidence):
            return _correction(claim.clause, tried, evidence)
    if missed and not ADMISSION.within(evidence.said):
        for sentence in (each for line in evidence.spoken for each in sentences(line)):
            if any(map(_ALL_DONE.re.match, CLAUSE_END.re.split(sentence))):
                return None if UNREAL.within(sentence) else _correction(sentence, missed, evidence)
    return None


def _happened(call: Call) -> bool:
    return call.outcome in ("ok", "duplicate") and not reports_failure(call.result)


def _missed(call: Call, writes: list[Call]) -> bool:
    """It did not happen, and no later attempt made up for it."""
    return not _happened(call) and not any(
        later.round > call.round and later.name == call.name and _happened(later)
        for later in writes[-_MOST_CLAIMS:]
    )


def _correction(claim: str, tried: list[Call], evidence: Evidence) -> str:
    say, claim = evidence.run.say, clip(claim.strip(), 120)
    if not tried:
        return say("truth.never_ran", claim=claim)
    call = tried[-1]
    if call.outcome == "unknown":
        return say("truth.unknown", claim=claim, tool=call.name)
    return say("truth.write_failed" if call.ran else "truth.not_run", claim=claim, tool=call.name)


def _claims(evidence: Evidence) -> Iterator[_Claim]:
    for line in evidence.spoken:
        listed = ITEM.re.match(line.lstrip()) is not None
        for sentence in sentences(line):
            mine = done = False  # both carry over "and"
            for clause in CLAUSE_END.re.split(sentence):
                verbs = list(DONE.any.re.finditer(clause))
                if UNREAL.within(clause[: verbs[0].start()] if verbs else clause):
                    break
                mine = mine or clause.strip() in ("i went ahead", "i've gone ahead")
                for verb in verbs:
                    before, after = clause[: verb.start()], clause[verb.end() :]
                    if DENIAL.within(before) or UNREAL.within(before) or _DESCRIBES.re.match(after):
                        continue
                    opens = _OPENING.re.fullmatch(before) is not None
                    by_me = _BY_ME.within(before[-60:])
                    if verb[0].isascii():
                        terse = len(before.split()) <= 3 and _ENDING.re.match(after)
                        stated = by_me or opens or terse or _PASSIVE.within(before[-60:])
                        stated = stated and not after.startswith((" nothing", " no "))
                    else:
                        stated = _COMPLETED_BEFORE.within(before) or (done and opens)
                        stated = stated or _COMPLETED_AFTER.re.match(after)
                        stated = stated and not DENIAL.within(after[:3])
                    if stated:
                        mine, done = by_me or (mine and opens), True
                        action = min(DONE.of(verb[0]) or {"add"})
                        yield _Claim(action, verb[0], clause, sentence, mine and not listed)
                        break  # a later verb of the clause is its object: 已添加提交报告的待办


def _actions(name: str) -> set[str]:
    """What a tool does, by the first verb of its name; empty if it could be anything."""
    name = spaced(name)
    if "draft" in name and "send" not in name:
        return {"draft"}
    verbs = ASKED.any.re.findall(name)
    # In `cancel_order` and `file_delete`, the order and the file are things.
    verbs = [verb for verb in verbs if not THINGS.of(verb)] or [
        v for v in verbs if name.startswith(v)
    ]
    return {action for verb in verbs for action in ASKED.of(verb)}


def _could(name: str, claim: _Claim, evidence: Evidence) -> bool:
    """Whether a tool of this name can do what is claimed."""
    own = _actions(name)
    if not own or claim.action in own or any(claim.action in ALSO[action] for action in own):
        return True
    if own == {"draft"}:
        return False
    told = f"{spaced(name)} {evidence.description(name).lower()}"
    verbs = " ".join(word.removesuffix("s") for word in TOKEN.findall(THINGS.any.without(told)))
    return claim.action in ASKED.named(f"{verbs} {THINGS.any.without(told)}") and not DENIAL.within(
        told
    )


def _did(call: Call, claim: _Claim, evidence: Evidence) -> bool:
    if call.effect != "write" or not _happened(call):
        return False
    if _could(call.name, claim, evidence):
        return not _is_about_another(call, claim, evidence)
    # Its result may report more than its name says; its arguments may hold the verb as a title.
    result = as_text(call.result)[:2000].lower()
    reported = claim.action in DONE.named(result) and not DENIAL.within(result)
    titled = claim.verb in as_text(call.arguments).lower()
    return _actions(call.name) != {"draft"} and (reported or titled)


def _is_about_another(call: Call, claim: _Claim, evidence: Evidence) -> bool:
    """`add_todo` ran, but the clause is about an event, which another tool adds."""
    own, named = THINGS.named(spaced(call.name)), THINGS.named(claim.clause)
    if not own or own & named or any(mentions(claim.clause, value) for value in values(call)):
        return False
    return any(
        tool.effect == "write"
        and claim.action in _actions(name)
        and THINGS.named(spaced(name)) & named
        for name, tool in evidence.run.setup.tools.items()
    )


def _is_false(claim: _Claim, tried: list[Call], evidence: Evidence) -> bool:
    if done := [call for call in evidence.calls if _did(call, claim, evidence)]:
        # One of two mails went out: the answer must not speak as if both had.
        twins = any(call.name == each.name for call in tried for each in done)
        return twins and not ADMISSION.within(evidence.said)
    asked = _was_asked(claim, evidence)
    looks_back = _BEFORE_NOW.within(claim.sentence)
    if earlier := [call for call in evidence.earlier if _did(call, claim, evidence)]:
        answer = evidence.answer.lower()
        same = any(mentions(answer, value) for call in earlier for value in values(call))
        new = any(mentions(answer, value) for call in tried for value in values(call))
        if looks_back or not (tried or asked) or (same and not new):
            return False
        if ADMISSION.within(evidence.said):
            return False
    if not tried and _is_only_words(claim, evidence):
        return False
    if claim.mine:
        return claim.clause.strip(" .。!") not in evidence.results
    if not (tried or asked) or (ADMISSION.within(evidence.said) and (tried or evidence.reads)):
        return False
    return not (evidence.reads and (looks_back or _is_status(claim, evidence)))


def _was_asked(claim: _Claim, evidence: Evidence) -> bool:
    prompt = evidence.prompt[-2000:]
    if _STATUS_QUESTION.within(prompt) and not any(
        c in prompt for c in (" and ", "然后", "并", "把")
    ):
        return False
    wanted = ASKED.named(prompt) | ({"add"} if "remind" in prompt or "提醒" in prompt else set())
    return claim.action in wanted or (
        claim.action in EDITING | {"book"}
        and any(claim.action in ALSO[each] for each in wanted)
        and not evidence.reads
    )


def _is_status(claim: _Claim, evidence: Evidence) -> bool:
    """Whether a read reported it, in whatever language."""
    results = evidence.results[:200_000].replace("_", " ")
    states = STATES.named(f"{claim.clause}.") | ({"done"} if claim.action == "finish" else set())
    timed = claim.verb in ("scheduled", "set", "安排")
    return timed or claim.action in DONE.named(results) or bool(states & STATES.named(results))


def _is_only_words(claim: _Claim, evidence: Evidence) -> bool:
    """Whether the deed is the answer itself: a table made, a sentence changed or translated."""
    if _WRITING.within(evidence.prompt) or claim.action == "draft":
        return True
    inline = _IN_ANSWER.within(claim.sentence) or "```" in evidence.answer
    if claim.action not in EDITING:
        return inline and claim.verb in ("ordered", "shared", "merged", "posted", "合并", "安排")
    able = any(
        tool.effect == "write" and _could(name, claim, evidence)
        for name, tool in evidence.run.setup.tools.items()
    )
    thing = THINGS.any.within(claim.clause)
    introduces = claim.sentence.endswith(":") and not (able and thing)
    asked = _was_asked(claim, evidence)
    if inline or introduces or not (able or asked or claim.action == "delete"):
        return True
    return not thing and not (able and asked and not _IN_ANSWER.within(evidence.prompt))
