"""Whether a call that stands among words is being made or only shown."""

import re
from collections.abc import Iterator
from typing import Literal

from steadyhand.models.markup import Markup

Verdict = Literal["real", "quoted", "unsure"]

SENTENCE_ENDS = tuple(".!?。！？…")

_NEAR = 300  # characters after a call that may still speak of it
_SENTENCE_BREAK = re.compile(r"(?<!e\.g)[.!?]\s+|[。！？…\n]")
_EXAMPLE = re.compile(
    r"\b(examples?|sample)\b(?!\.\w)|\be\.g\.|for instance|like (this|so)\b|hypothetical"
    r"|例如|比如|示例|例子|举例|像这样",
    re.I,
)
_TALK = re.compile(
    r"\b(format|syntax|markup|template|tags|shape|looks? like|would(?! like)|could|says|said"
    r"|reads|wrote|writes?|written|emits?|contain(s|ed)|quoted?|instructions?)\b"
    r"|(\bnot|n['’]t|\bnever) (\w+ ){0,2}(run|execut|call|follow)|\bignored\b"
    r"|(没有?|未|不会|不要)(真正|实际)?(执行|调用|运行)|已忽略"
    r"|格式|语法|写法|模板|写着|写道|写成|原文|内容|包含|指令|如下|这样",
    re.I,
)
_ACTING = re.compile(
    r"\b(let me|let['’]s|i['’]ll|i will|i need to|i(['’]m| am) going to) (?!\w* ?(show|explain"
    r"|illustrate|demonstrate|quote|not|know)\b)"
    r"|^\s*((now|i('m| am)) )?(checking|fetching|looking|searching)\b"
    r"|\b(one|a) (moment|second)|hold on|please wait"
    r"|(让我|我[来先去将]|我?这就|我?[帮为][你您])(?!.{0,4}(演示|展示|解释|说明|介绍))"
    r"|[查看搜找]询?一下|正在|马上|稍[等候后]",
    re.I,
)
_SENTENCE_GOES_ON = re.compile(r"""[ \t]*+([a-z,，、)）"”'’」]|就?是)""")
_WORDS_ON_THE_LINE = re.compile(r"[ \t]*+\S")


def verdicts(blocks: list[Markup], after: str) -> Iterator[Verdict]:
    """One for each block of a reply. `after` is the text that follows the last."""
    quoting = False
    for block in blocks:
        verdict = _verdict(block, after[:_NEAR], quoting)
        quoting |= verdict == "quoted"
        yield verdict


def _verdict(block: Markup, after: str, quoting: bool) -> Verdict:
    lead = block.before.rstrip()
    introduces = not lead.endswith(SENTENCE_ENDS)
    lead = _SENTENCE_BREAK.split(lead.rstrip("。！？…"))[-1]
    around = f"{lead}\n{after}"
    acting = _ACTING.search(lead if lead and introduces else around)
    if _SENTENCE_GOES_ON.match(block.after):
        return "quoted"
    if not block.calls:  # channels that hold only words
        return "quoted" if block.inline or _EXAMPLE.search(lead) else "real"
    if _EXAMPLE.search(around) or _TALK.search(around if introduces else after):
        return "unsure" if acting else "quoted"
    if acting:
        return "real"
    if quoting or (block.inline and _WORDS_ON_THE_LINE.match(block.after)):
        return "quoted"
    # A model stops after its calls, so words on both sides leave it open what was meant.
    if block.inline or (lead and after.strip()):
        return "unsure" if block.is_runnable else "quoted"
    return "real"
