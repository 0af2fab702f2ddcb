"""What the request asks for: a deed, a status, or only words."""

from steadyhand.guards.truth.abilities import actions_of
from steadyhand.guards.truth.claims import Claim
from steadyhand.guards.truth.evidence import Evidence
from steadyhand.guards.truth.reading import (
    Pattern,
    phrases,
)
from steadyhand.guards.truth.verbs import ALSO, ASKED, EDITING

IN_ANSWER = phrases(
    "below above following here code table summary sentence paragraph text version wording "
    "comments? example outline plan function typos? translation chart results overview breakdown "
    "a_list checklist bold tone search lookup answer 语气 [段句]话 概览 加粗 查询 搜索 回答 下面 "
    "以下 如下 上面 代码 表格 总结 摘要 句子 段落 注释 示例 大纲 版本 措辞 译文"
)
WRITING = phrases(
    "translat[a-z]+ rewrite rephrase proofread polish grammar pretend role-?play story poem 翻译 "
    "润色 改写 扮演 故事 造句"
)
BEFORE_NOW = phrases(
    "already earlier previously yesterday ago last 之前 此前 先前 刚才 昨天 上次 早已"
)
_STATUS_QUESTION = Pattern(
    r"(?:^\W*|[.!?] )"
    r"(?:did|has|have|was|were|is|are|what|which|when|who|where|how|why|show|list|check)\b"
    r"|了[吗没么]|是否|有没有|哪|什么|多少|状态|查|看看"
)


def _wanted(prompt: str) -> set[str]:
    return ASKED.named(prompt) | ({"add"} if "remind" in prompt or "提醒" in prompt else set())


def was_asked(claim: Claim, evidence: Evidence) -> bool:
    prompt = evidence.prompt[-2000:]
    if _STATUS_QUESTION.within(prompt) and not any(
        c in prompt for c in (" and ", "然后", "并", "把")
    ):
        return False
    wanted = _wanted(prompt)
    return claim.action in wanted or (
        claim.action in EDITING | {"book"}
        and any(claim.action in ALSO[each] for each in wanted)
        and not evidence.reads
    )


def was_left_undone(evidence: Evidence) -> bool:
    """The request asks for what a tool does, and no write was tried."""
    prompt = evidence.prompt[-2000:]
    if any(call.effect == "write" for call in evidence.calls) or evidence.earlier:
        return False
    able = {action for name in evidence.writers for action in actions_of(name)}
    if not able & _wanted(prompt):
        return False
    if IN_ANSWER.within(prompt) or WRITING.within(prompt) or BEFORE_NOW.within(evidence.said):
        return False
    brief = len(evidence.lines) == 1 and ": " not in evidence.said
    return brief and not _STATUS_QUESTION.within(prompt)


def is_wording(evidence: Evidence) -> bool:
    """Whether the work may be the text of the answer."""
    inline = len(evidence.lines) > 1 or ":" in evidence.said or IN_ANSWER.within(evidence.said)
    return inline or WRITING.within(evidence.prompt[-2000:])
