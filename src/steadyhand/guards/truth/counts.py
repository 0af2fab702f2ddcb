"""A count that contradicts the result."""

from itertools import combinations, islice

from steadyhand.core.facts import clip
from steadyhand.guards.truth.evidence import Evidence, Rows, values
from steadyhand.guards.truth.reading import (
    NUMBER,
    NUMBER_WORDS,
    TOKEN,
    Pattern,
    mentions,
    number,
    numbers,
    phrases,
    sentences,
    words,
)
from steadyhand.guards.truth.tallies import (
    AMONG,
    FRAME,
    MEASURE,
    WORDS,
    Tally,
    qualifiers,
    residue,
    tallies,
    without_things,
)
from steadyhand.guards.truth.vocabulary import DAYS, NARROWING, STATES, THINGS, UNREAL
from steadyhand.guards.truth.writes import miscounted_writes
from steadyhand.jsondata import as_text

CUES = NUMBER_WORDS | {*"0123456789没无未空", *words("any anything nothing none empty clear")}
_MOST_TALLIES = 60
_MOST_LISTS = 12
_SHORT_LIST = 20

# The counts that a clause may state. A range stands for a subset that cannot be verified.
Fair = set[int] | range

_FURTHER = phrases("also another plus other others as_well additionally 还有(?!什么|其他) 另 此外")
_ROUGH = phrases("around roughly nearly almost approximately up_to 约 近 左右 大概 不到")
_SAMPLE = phrases("here 以下 下面 如下")
_OF_WHOLE = Pattern(rf"# +(?:out )?of (?:your |the )?({NUMBER})")
_PART_OF = Pattern(rf"(?:{NUMBER}|none) ?(?:out )?of (?:your |the )?$")
_VERB = Pattern(r" (?:is|are|was|were|ha(?:s|ve))\b")
_APPOSITION = Pattern(r" ?[,(—][^.]{1,80}[,)—] ?(?:is|are|was|were|ha(?:s|ve)|needs?)\b")
_NO_COUNT = Pattern(r"\d{1,2} ?(?:[ap]m|点)|[这那哪每]一|一[下共些起]|\d[a-z]")
_QUANTITY = phrases("count total quantity qty stock size number num")
_PLACE = Pattern(r"([\u4e00-\u9fff]{2})里")
_PERIOD = Pattern("week|month|[周期月]$")
_TO_DO = Pattern("什么事|做什么")
_CHORE = Pattern("to (?:do|complete|finish|handle)|要(?:处理|完成|做)")  # said of any task
_KIND_ASKED = Pattern(
    r"(?:how many|which|any|my) ([a-z-]+) (?!does\b|has\b|was\b)[a-z]{3,}s\b"
    r"|(?:how many|which)[a-z ]{1,30}? (?:are|is|were) ([a-z ]{1,40})"
    rf"|(?:几|多少|哪些){MEASURE}?是?([\u4e00-\u9fff]{{1,8}})的"
    r"|([\u4e00-\u9fff][^\W我你a-z\d])的|有(?![哪什几多啥没的])([\u4e00-\u9fff]{1,10})"
    r"|(?:have|there) (?:an?|any) ([a-z ]{1,30})|s (?:in|for|at|on) (?:the |my )?([a-z]+)"
)


def wrong_count(evidence: Evidence) -> str | None:
    if not evidence.reads:
        return miscounted_writes(evidence)
    stated = list(islice(tallies(evidence.spoken), _MOST_TALLIES))
    changed = max((c.number for c in evidence.calls if c.effect == "write" and c.ran), default=0)
    for tally in stated:
        lists = evidence.lists[-_MOST_LISTS:]
        about = {rows: rest for rows in lists if (rest := qualifiers(tally, rows, evidence.prompt))}
        if not about or any(rows.call.number < changed for rows in about):
            continue
        fair = [_fair_counts(tally, rest, rows, stated, evidence) for rows, rest in about.items()]
        if any(tally.count in counts for counts in fair) or _adds_up(tally.count, fair):
            continue
        if _stands_elsewhere(tally, list(about), evidence):
            continue
        rows, counts = list(about)[-1], fair[-1]
        facts = {"claim": clip(tally.clause, 120), "tool": rows.call.name, "total": rows.total}
        if isinstance(counts, set) and rows.total not in counts:
            return evidence.run.say("truth.subset", count=min(counts), **facts)
        return evidence.run.say("truth.count", **facts)
    return None


def _fair_counts(
    tally: Tally, rest: str, rows: Rows, stated: list[Tally], evidence: Evidence
) -> Fair:
    any_part = range(rows.total + 1)
    if _PART_OF.within(tally.before):  # the 5 in "2 of the 5 tasks are done" is a total
        noun, *verb = _VERB.re.split(tally.after)
        known = any(other.count == tally.count for other in stated if other is not tally)
        if known or not verb or not noun.strip() or tally.lead.strip():
            return any_part
        rest, stated = f"have # {_VERB.re.split(rest.partition('#')[2])[0]}", []
    if whole := _OF_WHOLE.re.search(rest):  # "2 of 3 are done"
        if number(whole[1]) != rows.total or not STATES.any.within(rest):
            return any_part
        rest = _OF_WHOLE.without(rest)
    if tally.clause.startswith("both"):  # "both tasks are open" says that there are two
        rest = rest.partition(" are ")[0]
    if whole_first := rows.total in numbers(tally.lead):
        rest = AMONG.without(rest)
    if tally.count == rows.total and not STATES.any.within(rest):
        return {rows.total}  # the usual case, settled without looking at a row
    subsets, unread = _subsets(rest, rows)
    unread = _less_arguments(DAYS.without(unread), rows, evidence)
    if residue(unread):
        # A part cannot exceed the whole, but "about 50" or another noun's count can.
        framed = FRAME.within(tally.before) or not tally.before.strip()
        loose = _ROUGH.within(unread) or not (
            framed or THINGS.named(tally.after[:12]) & rows.things
        )
        return range(tally.count + 1) if loose else any_part
    if _is_about_other_days(tally, rows, evidence):
        return any_part
    scope = _less_arguments(DAYS.without(without_things(tally.scope, rows)), rows, evidence)
    lead = _less_arguments(tally.lead, rows, evidence)
    if not whole_first and (residue(scope) or NARROWING.within(lead)):
        return any_part
    asked, led = _asked_of(rows, evidence), _subsets(tally.lead, rows)[0]
    if subsets == [set()] and _CHORE.within(rest):
        subsets = []
    if subsets:
        if not subsets[0] or any(part != subsets[0] for part in [*subsets, *asked, *led]):
            return any_part
        return subsets[0] | ({rows.total} if _CHORE.within(rest) else set())
    if len(asked) > 1 or led or not all(asked) or _is_part(tally, rows, stated, evidence):
        return any_part
    return {rows.total}.union(*asked)


def _is_about_other_days(tally: Tally, rows: Rows, evidence: Evidence) -> bool:
    """Whether the days that the answer names may be other than those the call covered."""
    days = DAYS.re.findall(f"{evidence.said.partition(tally.clause)[0][-200:]} {tally.clause}")
    asked = all(day in evidence.prompt or day in ("today", "今天", "今日") for day in days)
    if days and rows.spans_days:
        return not (asked and rows.call.arguments and all(map(_PERIOD.within, days)))
    elsewhen = days and not rows.call.arguments and DAYS.within(rows.sample)
    return not tally.count and bool(not asked or elsewhen)


def _subsets(text: str, rows: Rows) -> tuple[list[set[int]], str]:
    """The fair counts of each subset that `text` names (none if it cannot be verified), and
    the text without those names."""
    flags = (key.replace("_", " ") for key, value in rows.call.arguments.items() if value is True)
    given = " ".join([rows.name, *values(rows.call), *flags])
    named, text = rows.without_values(text)
    # The full stop keeps the noun "todo" from being read as the state of that name.
    states = STATES.named(f"{text}.") - STATES.named(f"{given}.")
    if rows.name.startswith(("find", "search")) and not rows.in_state("free"):
        states.discard("free")  # what a search offers is available
    subsets = [counts for value, counts in named.items() if value not in given]
    subsets += map(rows.in_state, sorted(states))
    whole = len(rows.rows) == rows.total
    return [counts if whole else set() for counts in subsets], STATES.any.without(f"{text}.")


def _less_arguments(text: str, rows: Rows, evidence: Evidence) -> str:
    """What the call itself asked for narrows nothing: "from Ann" after sender="Ann"."""
    given, prompt = values(rows.call), evidence.prompt[-600:]
    known = {*TOKEN.findall(" ".join([rows.name, *given, *rows.call.arguments]))}
    if any(
        v.islower() and v not in prompt and not STATES.of(v) and not DAYS.within(v) for v in given
    ):
        known |= {c for c in NARROWING.without(prompt) if not c.isascii()}  # 北京 for Beijing
    if given:  # 部门里 is the place that the call looked in
        known |= set("".join(_PLACE.re.findall(prompt)))
    if any(mentions(text, value) or value in prompt for value in given):
        known |= {"from", "about", "with", "by", "under", *"关于来自发"}
    stems = {word[:6] for word in known}  # "assigned" for assignee
    return WORDS.re.sub(lambda word: " " if word[0][:6] in stems else word[0], text)


def _asked_of(rows: Rows, evidence: Evidence) -> list[set[int]]:
    """The subsets that the request names and the call did not select."""
    subsets, rest = _subsets(_TO_DO.re.sub("要做", evidence.prompt[-600:]), rows)
    periods = rows.call.arguments and all(map(_PERIOD.within, DAYS.re.findall(rest)))
    undated = DAYS.within(rest) and rows.spans_days and not periods
    if subsets == [set()] and _CHORE.within(_TO_DO.re.sub("要做", evidence.prompt)):
        subsets = []
    rest = _less_arguments(DAYS.without(rest), rows, evidence)
    kinds = (kind[kind.lastindex or 0] for kind in _KIND_ASKED.re.finditer(rest))
    described = any(residue(without_things(kind, rows)) for kind in kinds)
    return [*subsets, set()] if undated or described or NARROWING.within(rest) else subsets


def _is_part(tally: Tally, rows: Rows, stated: list[Tally], evidence: Evidence) -> bool:
    """Whether the rest of the answer shows that a bare count was not meant as the total."""
    others = [other.count for other in stated if other is not tally]
    long = rows.total > _SHORT_LIST or tally.count == len(rows.rows)
    if rows.total in others or (long and _SAMPLE.within(tally.before)):
        return True
    if not tally.count:  # a search may return rows that are beside the point
        sought = (v for k, v in rows.call.arguments.items() if k in ("q", "query", "question"))
        return any(as_text(value).lower() not in rows.sample for value in sought)
    later, rest = evidence.said.partition(tally.clause)[2][:2000], rows.total - tally.count
    if _APPOSITION.re.match(later):  # "One book, Emma, is on loan"
        return True
    adds_up = (rest in others or rest == sum(others)) and not AMONG.within(later)
    return adds_up or any(_FURTHER.within(s) and not UNREAL.within(s) for s in sentences(later))


def _adds_up(count: int, fair: list[Fair]) -> bool:
    if len(fair) < 2:
        return False
    most = [counts[-1] if isinstance(counts, range) else max(counts) for counts in fair]
    if any(isinstance(counts, range) for counts in fair):
        return count <= sum(most)
    return count == sum(most) or any(count == a + b for a, b in combinations(most, 2))


def _stands_elsewhere(tally: Tally, about: list[Rows], evidence: Evidence) -> bool:
    """Whether the request, an earlier turn or a result has the number, other than as a row's id."""
    count, total = tally.count, about[-1].total
    if not count and any(c.effect == "read" and c.outcome != "ok" for c in evidence.calls):
        return True
    if count in numbers(_NO_COUNT.without(DAYS.without(evidence.prompt))):
        return True
    for call in evidence.earlier[-_MOST_LISTS:]:
        rows = evidence.rows(call) if call.outcome == "ok" else None
        if rows and count in (rows.total, rows.total + total):
            return True
    listed = {rows.call.id for rows in evidence.lists}
    for call in evidence.calls:
        result = call.result
        if call.id in listed:  # only what stands beside the rows
            fields = result if isinstance(result, dict) else {}
            beside = (v for k, v in fields.items() if "page" not in k and k != "limit")
            result = [value for value in beside if not isinstance(value, list) and value != total]
        if call.outcome == "ok" and count in numbers(as_text(result)[:20_000].lower()):
            return True
    return any(_stands_in_a_row(tally, rows) for rows in about)


def _stands_in_a_row(tally: Tally, rows: Rows) -> bool:
    if len(tally.clause) > 3 and tally.clause.strip(".。") in rows.sample:
        return True
    # "5 products" counts the rows, or their sum; only "keyboards: 5" is one row's quantity.
    of_all = THINGS.named(tally.after[:20]) & rows.things and not residue(tally.lead)
    for field in rows.fields:
        if _QUANTITY.within(field) or (len(field) > 3 and field[:-1] in tally.after):
            column = (row.get(field) for row in rows.rows if isinstance(row, dict))
            amounts = [value for value in column if type(value) is int]
            if amounts and tally.count in [sum(amounts), *([] if of_all else amounts)]:
                return True
    return False
