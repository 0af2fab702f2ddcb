"""A claimed action that never ran."""

from collections.abc import Iterator
from itertools import islice

from steadyhand.core.facts import clip
from steadyhand.core.state import Call
from steadyhand.guards.truth.abilities import actions_of, could, did, happened, own_verb
from steadyhand.guards.truth.claims import Claim, claims
from steadyhand.guards.truth.evidence import Evidence, values
from steadyhand.guards.truth.reading import (
    CLAUSE_END,
    ITEM,
    Pattern,
    mentions,
    phrases,
    sentences,
    words,
)
from steadyhand.guards.truth.verbs import ALSO, ASKED, DONE, EDITING, PAST_FORMS
from steadyhand.guards.truth.vocabulary import ADMISSION, SETBACK, STATES, THINGS, UNREAL

CUES = PAST_FORMS | {*"已了好成毕啦", "issued", "made", "know", "done"}
_MOST_CLAIMS = 40
# A bare function counts as a write, so these may name one; saying so claims no change.
_READING = frozenset(words("list check search fetch look view query calculate compute plan use"))

_ALL_DONE = Pattern(
    r"\W*(?:(?:it's |that's |you're )?(?:all )?(?:done|all set|taken care of)"
    r"|(?:.{0,8}都)?(?:已经?)?(?:搞定|办好|弄好|办妥|处理好|完成|好了)[了啦]?|操作成功)\W*$"
    r"|.{0,60}(?:on its way|confirmed|"
    r"(?:went|gone) through|(?:complete|successful)\W*$|成功\W*$)"
)
_IN_ANSWER = phrases(
    "below above following here code table summary sentence paragraph text version wording "
    "comments? example outline plan function typos? translation chart results overview breakdown "
    "a_list checklist bold tone search lookup answer 语气 [段句]话 概览 加粗 查询 搜索 回答 下面 "
    "以下 如下 上面 代码 表格 总结 摘要 句子 段落 注释 示例 大纲 版本 措辞 译文"
)
_WRITING = phrases(
    "translat[a-z]+ rewrite rephrase proofread polish grammar pretend role-?play story poem 翻译 "
    "润色 改写 扮演 故事 造句"
)
_ATTEMPT = phrases("request attempt it_(?:was|got|failed|did) 申请 请求")
_OPERATION = phrases("request action operation deletion removal cancellation 操作 请求")
_NAMED = Pattern(r"§|\d|\b(?:it|them|one) (?:as|to|for)\b")  # a row, by its title or number
_PERFECT = Pattern(r"已经?(?![经存被满有过达超用占])|\b(?:has|have) been (?!having)|\bis now\b")
_BEFORE_NOW = phrases(
    "already earlier previously yesterday ago last 之前 此前 先前 刚才 昨天 上次 早已"
)
_STATUS_QUESTION = Pattern(
    r"(?:^\W*|[.!?] )"
    r"(?:did|has|have|was|were|is|are|what|which|when|who|where|how|why|show|list|check)\b"
    r"|了[吗没么]|是否|有没有|哪|什么|多少|状态|查|看看"
)


def false_action(evidence: Evidence) -> str | None:
    writes = [call for call in evidence.calls if call.effect == "write"]
    missed = [call for call in writes if _missed(call, writes)]
    tools = evidence.run.setup.tools.values()
    own_verbs = {own_verb(t.name) for t in tools if t.effect == "write" and not actions_of(t.name)}
    for claim in islice(claims(evidence.spoken, own_verbs - _READING), _MOST_CLAIMS):
        tried = [call for call in missed if could(call.name, claim, evidence)]
        if not _calls_off(claim, missed) and _is_false(claim, tried, evidence):
            return _correction(claim.clause, tried, evidence)
    said = next(_says_all_done(evidence), None)
    last_success = max((call.round for call in writes if happened(call)), default=0)
    unmended = any(call.round >= last_success for call in missed)  # by another tool, say
    if said and (unmended or _was_left_undone(evidence)) and not SETBACK.within(evidence.said):
        return _correction(said, missed, evidence)
    # Every write broke, yet the answer reports a result, in any verb, and owns up to nothing.
    broke = missed and all(call.ran and call in missed for call in writes) and not evidence.reads
    if broke and _PERFECT.within(evidence.said) and not ADMISSION.within(evidence.said):
        return _correction(evidence.spoken[0], missed, evidence)
    return None


def _says_all_done(evidence: Evidence) -> Iterator[str]:
    """Success reported without a verb."""
    prose = (line for line in evidence.spoken if not ITEM.re.match(line.lstrip()))
    for sentence in (each for line in prose for each in sentences(line)):
        clauses = CLAUSE_END.re.split(sentence.partition("(")[0].partition(":")[0])
        if any(map(_ALL_DONE.re.match, clauses)) and not UNREAL.within(sentence):
            yield sentence


def _was_left_undone(evidence: Evidence) -> bool:
    """The request asks for what a tool does, and no call at all was made."""
    prompt = evidence.prompt[-2000:]
    if evidence.calls or evidence.earlier or _IN_ANSWER.within(prompt) or _WRITING.within(prompt):
        return False
    tools = evidence.run.setup.tools.values()
    able = {action for tool in tools if tool.effect == "write" for action in actions_of(tool.name)}
    brief = len(evidence.lines) == 1 and ":" not in evidence.said
    return brief and bool(able & ASKED.named(prompt)) and not _STATUS_QUESTION.within(prompt)


def _missed(call: Call, writes: list[Call]) -> bool:
    """It did not happen, and no later attempt made up for it."""
    return not happened(call) and not any(
        later.round > call.round and later.name == call.name and happened(later)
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


def _calls_off(claim: Claim, missed: list[Call]) -> bool:
    """After a denial, "the deletion was cancelled" is the truth."""
    if claim.action != "cancel" or not missed:
        return False
    rest = claim.clause.replace(claim.verb, " ")
    could_cancel = any(actions_of(call.name) & {"cancel", "delete"} for call in missed)
    deed = _OPERATION.within(rest) or ASKED.any.within(THINGS.any.without(rest))
    return deed or not could_cancel


def _is_false(claim: Claim, tried: list[Call], evidence: Evidence) -> bool:
    done = [call for call in evidence.calls if did(call, claim, evidence)]
    if any(claim.action in actions_of(call.name) for call in tried):  # a like tool is no stand-in
        last = max(call.round for call in tried)
        done = [c for c in done if claim.action in actions_of(c.name) or c.round > last]
    if done:
        # One of two mails went out: the answer must not speak as if both had.
        twins = any(call.name == each.name for call in tried for each in done)
        return twins and not SETBACK.within(evidence.said)
    asked = _was_asked(claim, evidence)
    looks_back = _BEFORE_NOW.within(claim.sentence)
    if earlier := [call for call in evidence.earlier if did(call, claim, evidence)]:
        answer = evidence.answer.lower()
        same = any(mentions(answer, value) for call in earlier for value in values(call))
        new = any(mentions(answer, value) for call in tried for value in values(call))
        if looks_back or not (tried or asked) or (same and not new):
            return False
        if SETBACK.within(evidence.said):
            return False
    if not tried and _is_only_words(claim, evidence):
        return False
    if tried and _ATTEMPT.within(claim.sentence) and SETBACK.within(claim.sentence):
        return False
    if claim.mine:
        return claim.clause.strip(" .。!") not in evidence.results
    if not (tried or asked) or (SETBACK.within(evidence.said) and (tried or evidence.reads)):
        return False
    return not (evidence.reads and (looks_back or _is_status(claim, evidence)))


def _was_asked(claim: Claim, evidence: Evidence) -> bool:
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


def _is_status(claim: Claim, evidence: Evidence) -> bool:
    """Whether a read reported it, in whatever language."""
    results = evidence.results[:200_000].replace("_", " ")
    states = STATES.named(f"{claim.clause}.") | ({"done"} if claim.action == "finish" else set())
    states |= {"free"} if "taken" in states else set()  # "available": false
    timed = claim.verb in ("scheduled", "set", "安排")
    return timed or claim.action in DONE.named(results) or bool(states & STATES.named(results))


def _is_only_words(claim: Claim, evidence: Evidence) -> bool:
    """Whether the deed is the answer itself: a table made, a sentence changed or translated."""
    if _WRITING.within(evidence.prompt) or claim.action == "draft":
        return True
    inline = _IN_ANSWER.within(claim.sentence) or "```" in evidence.answer
    if claim.action not in EDITING:
        return inline and claim.verb in ("ordered", "shared", "merged", "posted", "合并", "安排")
    able = any(
        tool.effect == "write" and could(name, claim, evidence)
        for name, tool in evidence.run.setup.tools.items()
    )
    thing = THINGS.any.within(claim.clause) or (
        able and evidence.reads and _NAMED.within(claim.clause)
    )
    introduces = claim.sentence.endswith(":") and not (able and thing)
    asked = _was_asked(claim, evidence)
    if inline or introduces or not (able or asked or claim.action == "delete"):
        return True
    return not thing and not (able and asked and not _IN_ANSWER.within(evidence.prompt))
