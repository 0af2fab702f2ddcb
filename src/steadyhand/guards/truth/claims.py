"""The actions that an answer says have happened."""

from collections.abc import Iterator
from dataclasses import dataclass

from steadyhand.guards.truth.reading import CLAUSE_END, ITEM, Pattern, phrases, sentences
from steadyhand.guards.truth.verbs import DONE
from steadyhand.guards.truth.vocabulary import DENIAL, SETBACK, UNREAL

_ADVERBS = r"(?:(?:just|now|also|already|successfully|then|all|both|gone ahead|went ahead) )*"
_BY_ME = Pattern(
    rf"\b(?:i|we)(?:'ve| have)? {_ADVERBS}$|我(?:们|也|都|刚[刚才]?|之前|已经?|成功)*$"
    r"|(?:^\W*|我|已经?|也|还)(?:也|还|又|都|成功)?[帮为替][你您].{0,30}$"
    r"|(?:^\W*|我)(?:也|还|又|都|已经?|成功)*[把将给].{0,30}$"
)
_PASSIVE = Pattern(rf"(?:\b(?:been|was|were|is|are|got)|'s|'re) {_ADVERBS}$|successfully $")
_OPENING = Pattern(rf"\W*{_ADVERBS}")
_ENDING = Pattern(r"\W*$| (?:successfully|to|for)\b")
_COMPLETED_BEFORE = Pattern(r"(?:已|成功)[^,。]{0,30}$")
_COMPLETED_AFTER = Pattern(r"[^,。]{0,20}?(?:了|啦|成功|完毕)|好|完成")
_DESCRIBES = Pattern(
    r"[了好]?的|过(?![去来])|时(?!间)| (?:by|out|that|up with|together|attention)\b"
    r"|[^,。]{0,6}(?:之?后|时)\W*$"
)
# Before a Chinese verb, these make it a plan, a noun, or the object of a search.
_NOT_YET = Pattern(
    r"我[会来]|将[为在]|这就|马上|正在|准备|[需想]要|要我|[查找搜看]|列出|整理|汇总|"
    r"统计|获取|放弃|保留|(?:的|[这那本][次个条])$"
)
_ALSO_MINE = phrases("i_went_ahead i've_gone_ahead")
_I_DID = Pattern(r"\W*i(?:'ve)? ")
_KIND_OF = Pattern(r"\W*$| (?:[a-z]+s|ones?|mail)\b(?<!this)")  # "open and closed tickets"
_REGULAR_PAST = Pattern(r"\b[a-z]{2,20}ed\b")


@dataclass(slots=True)
class Claim:
    action: str  # a key of the verb table, or a tool's own verb
    verb: str
    clause: str
    sentence: str
    mine: bool  # "I sent it"; "it was sent" may be a status that a read returned


def claims(lines: list[str], own_verbs: set[str]) -> Iterator[Claim]:
    """`own_verbs` are those of tools that the verb table lacks: "lock" for lock_door."""
    for line in lines:
        listed = ITEM.re.match(line.lstrip()) is not None
        for sentence in sentences(line):
            mine = done = False  # both carry over "and"
            for clause in CLAUSE_END.re.split(sentence):
                verbs = sorted(_verbs(clause, own_verbs))
                if UNREAL.within(clause[: verbs[0][0]] if verbs else clause):
                    break
                mine = mine or _ALSO_MINE.within(clause)
                for at, verb, action in verbs:
                    before, after = clause[:at], clause[at + len(verb) :]
                    denied = DENIAL.within(
                        before.rpartition("的")[2]
                    )  # 未读的已删除 denies nothing
                    if denied or UNREAL.within(before) or _DESCRIBES.re.match(after):
                        continue
                    opens = _OPENING.re.fullmatch(before) is not None
                    by_me = _BY_ME.within(before[-60:])
                    if opens and f"and{clause}" in sentence and _I_DID.re.match(sentence):
                        by_me = not _KIND_OF.re.match(after)  # "I looked and booked it"
                    if verb.isascii():
                        stated = _is_past(before, after, by_me or opens)
                    else:
                        stated = _is_completed(before, after, done and opens)
                    if stated:
                        mine, done = by_me or (mine and opens), True
                        yield Claim(action, verb, clause, sentence, mine and not listed)
                        break  # a later verb of the clause is its object: 已添加提交报告的待办


def _verbs(clause: str, own_verbs: set[str]) -> Iterator[tuple[int, str, str]]:
    for verb in DONE.any.re.finditer(clause):
        yield verb.start(), verb[0], min(DONE.of(verb[0]))
    for verb in _REGULAR_PAST.re.finditer(clause) if own_verbs else ():
        for stem in own_verbs & {verb[0][:-1], verb[0][:-2], verb[0][:-3], f"{verb[0][:-3]}y"}:
            yield verb.start(), verb[0], stem


def _is_past(before: str, after: str, active: bool) -> bool:
    terse = len(before.split()) <= 3 and _ENDING.re.match(after) is not None  # "Email sent."
    stated = active or terse or _PASSIVE.within(before[-60:])
    return stated and not after.startswith((" nothing", " no "))


def _is_completed(before: str, after: str, continues: bool) -> bool:
    if _NOT_YET.within(before) or SETBACK.within(after[:8]):
        return False
    return continues or _COMPLETED_BEFORE.within(before) or bool(_COMPLETED_AFTER.re.match(after))
