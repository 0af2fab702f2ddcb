"""Taking a request apart into the things it asks for."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from steadyhand import dates, words
from steadyhand.models.guided import actions

_MAX_CLAUSES = 12
_QUOTED = re.compile(
    r"\"[^\"\n]{1,500}\"|“[^”\n]{1,500}”|「[^」\n]{1,500}」|(?<!\w)'[^'\n]{1,500}'(?!\w)"
)
_SENTENCE_END = re.compile(r"(?<![A-Z])(?<!\b[A-Z][a-z])[.?!;]+\s+|[。？！；]+\s*|\n+")
_POLITE = (
    r"please|pls|kindly|just|also|and|then|now|next|finally|so|oh|ok(?:ay)?|hey|hi|yes|actually"
    r"|(?:can|could|would|will) (?:you|we)"
    r"|(?:i|we)(?: only| just| also)?(?: want| need| would like|'d like)(?: you)? to"
    r"|go ahead and|let's|help me|you can"
)
_POLITE_ZH = (
    "请问|请你?|麻烦你?|帮我|帮忙|给我|替我|我想要?|我要|能不能|可以|顺便|然后|另外|并且|同时|再|也"
)
_LEAD_IN = re.compile(rf"(?:(?:{_POLITE})\b|{_POLITE_ZH}|[\s,，\"“])*")
_ASKS = "what|which|who|whose|where|when|why|how|is|are|am|was|were|do|does|did|will|should|any"
_QUESTION = re.compile(
    rf"^(?:{_ASKS}|{actions.READS}|(?:have|has|can) (?:i|we)|let me know|know|remind me|anything)\b"
    r"|^[查看找搜列算]|看看|看一?下|查一?下|查查|告诉我|什么|啥|哪|多少|是否|有没有|要不要|怎么?样|几[个条点号]"
)
_QUESTION_END = re.compile(r"[?？吗呢]\W*$")
_OWN_INTENT = re.compile(r"(?i)(?:i|we) (?:need|have) to\b")
# How a statement opens, where an order opens with its verb.
_SUBJECT = re.compile(
    r"(?:i|we|you|he|she|it|they|the|an?|my|our|this|that|these|those|there|someone|no|not)\b"
    r"|\w+ (?:is|are|was|were|has|have|will|\w+ed)\b|\w+(?:ed|ing|'s)\b"
)
_FORBIDS = re.compile(
    r"(?:don't|do not|never|no need|without)\b(?! (?:let me )?forget)|不要|不用|别(?!忘)|无需"
)
_STATES_THE_DATE = re.compile(
    r"(?:today is|today's date is|the date is|今天是|现在是)(?!.*[?？吗几])"
)
# What follows one of these is text to store or send, and no request of its own.
_DICTATION = re.compile(r"(?i):\s|：|\b(?:saying|that says|to say|telling|asking)\b|内容是|说")
_REMINDER = re.compile(
    r"(?i)\b(?:remind me|remember|note|reminder|todo|task)\b.{0,40}?\bto\b|提醒我"
)
_JOINT = re.compile(r"(?i),? (?:and|but|then) |, | [-–—] |，|(?=顺便|然后|并且)")


@dataclass(slots=True)
class Clause:
    text: str
    asks: bool = False  # a question, or a request to look something up
    change: str | None = None  # the kind of change that it orders; see `actions`
    verb: str = ""
    context: str = ""  # the statements around it


def clauses_of(request: str, own_verbs: Collection[str], now: datetime) -> list[Clause]:
    """Those that ask or order something, or else the whole request as one statement."""
    found: list[Clause] = []
    statements: list[str] = []
    if request.count('"') == 2 and request[0] == request[-1] == '"':
        request = request[1:-1]
    parts = list(_parts(request.replace("’", "'"), own_verbs, now))
    for text in parts:
        opening = _opening(text, now)
        if _STATES_THE_DATE.match(text.lower()):
            continue
        clause = _read(text, opening, own_verbs)
        # "I need to call Omar. Which desk is his?" orders nothing.
        background = _OWN_INTENT.match(text) and text is not parts[-1]
        if (clause.asks or clause.change) and not background and len(found) < _MAX_CLAUSES:
            clause.context, statements = " ".join(statements), []
            found.append(clause)
        elif not (own_verbs and _FORBIDS.match(opening)):  # its words must select no write
            statements.append(text)
    if not found:
        return [Clause(" ".join(statements))] if statements else []
    found[-1].text = " ".join([found[-1].text, *statements])
    return found


def may_be_an_order(clause: Clause, now: datetime) -> bool:
    """For a clause with no verb that we know: whether it has the form of an order."""
    opening = _opening(clause.text, now)
    if opening[:1].isascii():
        return not _SUBJECT.match(opening)
    return bool(re.search("请|帮我|麻烦|^把|^给", clause.text))


def without_dates(text: str, now: datetime) -> str:
    """Lower-cased, and without the days and times that it names."""
    plain = dates.plain(text)
    for mention in dates.mentions(text, now):
        plain = plain.replace(mention.text, " ", 1)
    return plain


def own_words(clause_text: str, verb: str) -> str:
    """What the user said after the verb, or after a colon."""
    dictated = re.split(r":\s|：", clause_text, maxsplit=1)[1:]
    after_verb = re.split(re.escape(verb), clause_text, maxsplit=1, flags=re.I)[-1]
    return (dictated[0] if dictated else after_verb).strip(" .。!！")


def _parts(request: str, own_verbs: Collection[str], now: datetime) -> Iterator[str]:
    # Searched with quotations blanked out, so that nothing inside one is a boundary.
    blanked = _QUOTED.sub(lambda quote: "_" * len(quote[0]), request)
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(blanked)), len(request)]:
        for joint in _JOINT.finditer(blanked, start, end):
            before, after = blanked[start : joint.start()], request[joint.end() : end][:200]
            following = _read(after, _opening(after, now), own_verbs, by_opening=True)
            dictating = _DICTATION.search(before) or _REMINDER.search(before)
            firm = joint[0].lower() not in (" and ", ", ", "，") or after.startswith(("顺便", "再"))
            begins = following.asks or following.change
            if _opening(before, now) and begins and (firm or not dictating or following.asks):
                yield request[start : joint.start()].strip()
                start = joint.end()
        if part := request[start:end].strip():
            yield part
        start = end


def _opening(text: str, now: datetime) -> str:
    """The clause from its first word that matters."""
    plain = re.sub(r"^\s*(?:on|for|at|by)\s{2,}", "", without_dates(text[:400], now))
    lead_in = _LEAD_IN.match(plain)
    return plain[lead_in.end() if lead_in else 0 :]


def _read(text: str, opening: str, own_verbs: Collection[str], by_opening: bool = False) -> Clause:
    if _FORBIDS.match(opening):
        return Clause(text)
    first = re.match("[a-z]*", opening)
    verb = first[0] if first else ""
    ordered = actions.ordered_in_english(opening)
    if not ordered and _QUESTION.search(_DICTATION.split(opening)[0]):
        return Clause(text, asks=True)
    if not ordered and verb and words.terms(verb)[0] in own_verbs and not verb.endswith("ed"):
        ordered = "other", verb
    ends_in_question = not by_opening and _QUESTION_END.search(text)
    if not (ordered or verb) and (not ends_in_question or re.search("帮我|请你|麻烦", text)):
        ordered = actions.ordered_in_chinese(_DICTATION.split(opening)[0])
    if ordered:
        return Clause(text, change=ordered[0], verb=ordered[1])
    return Clause(text, asks=bool(ends_in_question))
