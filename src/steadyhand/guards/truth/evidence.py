"""What a run really knows, worked out only as far as a rule asks."""

from collections import Counter
from functools import cached_property

from steadyhand.core.active import ActiveRun
from steadyhand.core.messages import ModelMessage, UserMessage
from steadyhand.core.state import Call
from steadyhand.guards.results.rows import is_empty, listing
from steadyhand.guards.truth.reading import Pattern, mentions, own_lines, plain, spaced, unquoted
from steadyhand.guards.truth.vocabulary import OPPOSITE, STATES, THINGS
from steadyhand.jsondata import Json, as_text

_MOST_CATEGORIES = 60
_MOST_FIELDS = 40
_SAMPLE = 200
_SHORT_SENTENCE = 80
_DATE = Pattern(r"\d{4}-\d\d-\d\d")


def reports_failure(result: Json) -> bool:
    """Whether a tool returned its error instead of raising it."""
    if isinstance(result, dict):
        return bool(result.get("error")) or any(result.get(k) is False for k in ("ok", "success"))
    return isinstance(result, str) and result[:10].lower().startswith(
        ("error:", "failed to", "错误")
    )


def holds_nothing(result: Json) -> bool:
    """Empty, or a short sentence to that effect."""
    if isinstance(result, str) and len(result) < _SHORT_SENTENCE and "\n" not in result:
        text = result.lower()
        absent = text.startswith(("no ", "nothing ")) and ("found" in text or "result" in text)
        if absent or text.startswith(("not found", "没有找到", "未找到")):
            return True
    return is_empty(result)


def values(call: Call) -> list[str]:
    """The arguments of a call, as lower-case text."""
    given = (v if isinstance(v, list) else [v] for v in call.arguments.values() if v is not None)
    return [as_text(value).lower() for each in given for value in each]


class Rows:
    """The list that one read returned."""

    def __init__(self, call: Call, rows: list[Json], total: int, description: str) -> None:
        self.call, self.rows, self.total = call, rows, total
        keys = call.result if isinstance(call.result, dict) else {}
        lists = [key for key, value in keys.items() if isinstance(value, list)]
        self.name = spaced(" ".join([call.name, *lists]))
        self.description = description.lower().partition(".")[0]

    @cached_property
    def things(self) -> set[str]:
        return THINGS.named(self.name) or THINGS.named(self.description)

    @cached_property
    def sample(self) -> str:
        return as_text(self.rows[:_SAMPLE]).lower()

    @cached_property
    def spans_days(self) -> bool:
        dated = any(word in field for field in self.fields for word in ("day", "due", "date"))
        dates = set(_DATE.re.findall(self.sample))
        if any(self.sample.count(day) >= len(self.rows[:_SAMPLE]) for day in dates):
            return False
        return bool(dates) or (dated and not self.call.arguments)

    @cached_property
    def fields(self) -> list[str]:
        records = (row for row in self.rows[:_SAMPLE] if isinstance(row, dict))
        return list(dict.fromkeys(key for row in records for key in row))[:_MOST_FIELDS]

    @cached_property
    def categories(self) -> dict[str, Counter[str]]:
        """For each field with few different values, how often each occurs."""

        def tally(field: str, rows: list[Json]) -> Counter[str]:
            column = (row.get(field) for row in rows if isinstance(row, dict))
            found: Counter[str] = Counter()
            for value, n in Counter(v for v in column if isinstance(v, (str, bool))).items():
                found[str(value).lower().replace("_", " ")] += n
            return found

        def few(counts: Counter[str]) -> bool:
            return 0 < len(counts) <= _MOST_CATEGORIES

        likely = (field for field in self.fields if few(tally(field, self.rows[:_SAMPLE])))
        return {field: found for field in likely if few(found := tally(field, self.rows))}

    def without_values(self, text: str) -> tuple[dict[str, set[int]], str]:
        """The values of fields that `text` names, with how many rows have them, and the rest."""
        named: dict[str, set[int]] = {}
        rest = text
        for field, counts in self.categories.items():
            for value, n in counts.items():
                if len(value) > 1 and mentions(text, value) and not STATES.of(value):
                    named.setdefault(value, set()).add(n)
                    rest = rest.replace(value, " ").replace(f" {field}", " ")
        return named, rest

    def in_state(self, state: str) -> set[int]:
        """Each fair way to count the rows in a state; none if the rows do not tell."""
        found, opposite = set(), OPPOSITE.get(state, "")
        for field, counts in self.categories.items():
            by_state: Counter[str] = Counter()
            flag = STATES.named(spaced(field))
            for value, n in counts.items():
                if value in ("true", "false"):
                    by_state.update(
                        {s if value == "true" else OPPOSITE.get(s, ""): n for s in flag}
                    )
                else:
                    by_state.update(dict.fromkeys(STATES.of(value), n))
            if by_state[state]:
                found |= {by_state[state], *(n for v, n in counts.items() if state in STATES.of(v))}
            if state == "shipped" and by_state["delivered"]:
                found.add(by_state[state] + by_state["delivered"])
            if opposite and (by_state[opposite] or (state == "open" and by_state["delivered"])):
                rest = len(self.rows) - by_state[opposite]
                ended = by_state["cancelled"] + by_state["delivered"]
                if state not in ("done", "paid", "shipped") or not by_state[state]:
                    found |= {rest, rest - ended, rest - ended - by_state["shipped"]}
            if found and not by_state[state]:
                found |= {0} if state in ("done", "paid", "shipped") else set()
            if state == "open" and by_state[state]:
                found.add(by_state[state] + by_state["underway"])
        return found


class Evidence:
    def __init__(self, answer: str, run: ActiveRun) -> None:
        self.answer, self.run = answer, run
        self.calls = [call for call in run.state.calls if not call.plans]
        self.prompt = plain(run.state.start.prompt).lower()
        self.lines = own_lines(answer)
        self.spoken = [unquoted(line).lower() for line in self.lines]
        self.said = "\n".join(self.spoken)

    def description(self, name: str) -> str:
        tool = self.run.setup.tools.get(name)
        return tool.description if tool else ""

    @cached_property
    def writers(self) -> list[str]:
        """The names of the tools that can change something."""
        return [name for name, tool in self.run.setup.tools.items() if tool.effect == "write"]

    @cached_property
    def earlier(self) -> list[Call]:
        now = {call.id for call in self.calls}
        calls = self.run.state.conversation.calls.values()
        return [call for call in calls if call.id not in now and not call.plans]

    @cached_property
    def reads(self) -> list[Call]:
        """The reads of this turn that returned, with data or without."""
        return [call for call in self.calls if call.effect == "read" and call.outcome == "ok"]

    def rows(self, call: Call) -> Rows | None:
        if found := listing(call.result):
            return Rows(call, found.rows, found.total, self.description(call.name))
        return (
            Rows(call, [], 0, self.description(call.name)) if holds_nothing(call.result) else None
        )

    @cached_property
    def lists(self) -> list[Rows]:
        return [rows for call in self.reads if (rows := self.rows(call))]

    @cached_property
    def results(self) -> str:
        """Everything that reads returned in the conversation."""
        calls = (*self.earlier, *self.calls)
        return "\n".join(as_text(call.result) for call in calls if call.effect == "read").lower()

    @cached_property
    def context(self) -> str:
        """All that the model was told apart from results. A rejected answer is no source, nor
        is the correction that quotes it."""
        state, told = self.run.state, [self.run.setup.instructions]
        answers: list[str] = []
        for message in state.conversation.messages:
            if isinstance(message, ModelMessage):
                answers.append(message.reply.text)
            elif isinstance(message, UserMessage) and message.text:
                told += [*answers, message.content]
                answers = []
        told += [as_text(call.arguments) for call in (*self.earlier, *self.calls)]
        return plain("\n".join(told)).lower()
