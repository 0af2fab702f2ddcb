"""Verbs: which change a clause orders, and which change a tool makes."""

import re

from steadyhand import words
from steadyhand.core.tool import Tool

# A kind of change -> the English and the Chinese verbs that order it.
_CHANGES = {
    "finish": (
        r"complete|finish|mark|tick|resolve|(?:check|cross|strike)(?= (?:\S+ ){0,6}(?:off|out)\b)"
        r"|(?:set|flag)(?= .*\b(?:done|completed?|finished)\W*$)",
        "标记|标为|标成|完成|做完|办完|勾掉|划掉|打勾|勾",
    ),
    "remove": (
        r"delete|remove|cancel|drop|erase|trash|scrap|discard|clear|ditch|bin|forget|get rid of"
        r"|call off|throw (?:away|out)|take(?= (?:\S+ ){1,6}(?:off|out)\b)",
        "删除|删掉|取消|撤销|去掉|移除|清除|退订|忘掉|忘记|删",
    ),
    "add": (
        r"add|create|put|insert|save|note|jot|remind me(?! (?:wh|how))|remember|record|log|make|new"
        r"|(?:don't|do not)(?: let me)? forget|set up|schedule|plan|register"
        r"|write(?= (?:\S+ ){0,2}down\b)|set(?= an? )",
        "提醒|别忘了|添加|新增|新建|创建|加入|记下|记住|记录|安排|加|记|建",
    ),
    "book": (
        r"book|reserve|hold|grab|hire|arrange|get(?: me| us)(?= an? )|get(?= an? \S+ to )"
        r"|(?:i|we) need(?= an? )",
        "预订|预定|预约|预留|订|约",
    ),
    "change": (
        r"change|move|update|edit|rename|reschedule|postpone|push|shift|set|adjust|turn|switch",
        "修改|更改|推迟|调整|设置|设为|打开|关闭|关掉|改|挪|移|调|开|关",
    ),
    "send": (
        r"send|draft|write|e-?mail|mail|message|text|reply|compose|notify|prepare"
        r"|let(?= (?!me\b|us\b)(?:\S+ ){1,4}know\b)|tell(?= (?!me\b|us\b))",
        "发送|起草|回复|通知|发|写",
    ),
}
# Where no tool makes the change that was ordered, these may be what was meant.
AKIN = {"add": ("book", "send"), "book": ("add",), "change": ("finish",), "finish": ("change",)}

READS = (
    "get|list|find|search|show|look|check|tell|give|read|fetch|retrieve|query|view|see|count"
    "|compare|calculate|compute|convert|estimate|predict|analy[sz]e|determine|identify|provide|track"
)
ENGLISH = "|".join(english for english, _ in _CHANGES.values())
_CHINESE = re.compile("|".join(f"(?P<{kind}>{verbs})" for kind, (_, verbs) in _CHANGES.items()))
_COMPLEMENT = re.compile("[一个条间封份上下到掉了成为给]")


def ordered_in_english(clause: str) -> tuple[str, str] | None:
    """The kind of change and its verb, if the lower-cased clause opens with one."""
    for kind, (verbs, _) in _CHANGES.items():
        if match := re.match(rf"(?:{verbs})\b", clause):
            return kind, match[0]
    return None


def ordered_in_chinese(clause: str) -> tuple[str, str] | None:
    """A lone character is a verb only at the start, or with a complement; 把 puts the verb last."""
    verbs = [
        (match.lastgroup or "", match[0])
        for match in _CHINESE.finditer(clause)
        if len(match[0]) > 1 or not match.start() or _COMPLEMENT.match(clause, match.end())
    ]
    return verbs[-1 if clause.startswith(("把", "将")) else 0] if verbs else None


def own_verbs(tool: Tool) -> set[str]:
    """The stems with which a tool's name and description begin."""
    return {stem for verb in _opening_words(tool) for stem in words.terms(verb)}


def change_made_by(tool: Tool) -> str | None:
    """A kind of change; "other" for a verb we do not know; None if the tool only looks.

    A bare function counts as a write even when it is called get_something. It is chosen as a
    read would be, and still waits for its approval.
    """
    if tool.effect == "read":
        return None
    opening = _opening_words(tool)
    namespaced = len(set(opening)) > 1  # as in orders_cancel, where the verb comes last
    for word in [*opening, *name_words(tool)[-1:]] if namespaced else opening:
        if re.fullmatch(rf"(?:{READS})e?s?", word) and word not in ("check", "list", "count"):
            return None
        if ordered := ordered_in_english(word):
            return ordered[0]
    return None if opening[0] in ("list", "count") else "other"


def name_words(tool: Tool) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", tool.name)] or [tool.name]


def _opening_words(tool: Tool) -> list[str]:
    return [name_words(tool)[0], *re.findall("^[a-z]+", tool.description.lower())]
