"""A request as a list of tasks, each for one tool."""

import re
from dataclasses import dataclass, field

from steadyhand.catalogue import say
from steadyhand.core.messages import Request
from steadyhand.jsondata import JsonObject
from steadyhand.models.guided.asking import Asker
from steadyhand.models.guided.choosing import Chooser, NoTool
from steadyhand.models.guided.clauses import Clause, clauses_of, without_dates
from steadyhand.models.guided.values import content

_LONGEST_REQUEST = 4000  # of a longer one, a small model is shown both ends
_FOLLOW_UP = re.compile(r"(?i)(?:and|what about|how about|same for)\b|那.*|.*呢\W*$")
_GIVES_UP = re.compile(r"(?i)(?:no|never ?mind|nothing|thanks?|forget it)\b|算了|不用|不要|谢谢")
_CONDITION = re.compile(
    r"(?i)^(?:if|unless|in case)\b|\b(?:unless|only if|if so|if not)\b|如果|要是|的话"
)


@dataclass(slots=True)
class Task:
    """Kept in the journal with each reply, so that a resumed run has the same plan."""

    tool: str  # empty if there is none: then the model answers, or there is a `question`
    text: str  # the user's words for it
    verb: str = ""
    elsewhere: str = ""  # the rest of the request, which may name the day
    inherited: JsonObject = field(default_factory=dict)  # from the call that this follows up
    calls: list[JsonObject] | None = None  # their arguments, once filled in
    lookups: dict[str, JsonObject] = field(default_factory=dict)  # a read -> its arguments
    alternatives: list[str] = field(default_factory=list)  # to try if no row is the one meant
    tried: int = 0  # of the alternatives
    question: str = ""  # why it cannot go on without the user
    made: bool = False


async def plan(
    asker: Asker, chooser: Chooser, request: Request, text: str, previous: list[Task]
) -> list[Task]:
    if not chooser.tools:
        return []
    if len(text) > _LONGEST_REQUEST:
        text = f"{text[: _LONGEST_REQUEST // 2]} … {text[-_LONGEST_REQUEST // 2 :]}"
    clauses = clauses_of(text, chooser.own_verbs, request.now)
    if len(clauses) == 1 and (task := _continued(clauses[0], previous, chooser, request)):
        return [task]
    if len(chooser.tools) == 1 and chooser.reads and clauses:  # nothing to tell apart
        whole = " ".join(f"{c.context} {c.text}".strip() for c in clauses)
        clauses = [Clause(whole, asks=True)]
    tasks: list[Task] = []
    for clause in clauses:
        tool = await chooser.choose(asker, clause, request.now)
        said = f"{clause.context} {clause.text}".strip()
        last = tasks[-1] if tasks else None
        if isinstance(tool, NoTool):
            if tool is NoTool.NEEDED and len(clauses) > 1:
                tasks.append(Task("", said))
            elif tool is NoTool.FOR_THIS:
                cannot = say("guided.cannot", request.language, text=said)
                tasks.append(Task("", said, question=cannot))
        elif last and last.tool == tool.name and _same_task(last, clause, chooser.changes(tool)):
            last.text += f" {said}"
        else:
            tasks.append(Task(tool.name, said, clause.verb))
            tasks[-1].alternatives = chooser.alternatives(tool, without_dates(said, request.now))
            if chooser.changes(tool) and _CONDITION.search(re.split(r":\s|：", said)[0]):
                tasks[-1].question = say("guided.conditional", request.language)
    for task in tasks:
        task.elsewhere = " ".join(other.text for other in tasks if other is not task)
    return tasks


def _same_task(task: Task, clause: Clause, change: str | None) -> bool:
    """Reads of one tool are filled in together; so is "I need a room at ten, reserve one"."""
    return not change or content(clause.text) <= content(f"{task.text} {clause.verb} one")


def _continued(
    clause: Clause, previous: list[Task], chooser: Chooser, request: Request
) -> Task | None:
    """The task that a short message goes on with: it answers our question, or varies a read."""
    if not previous or clause.change or _GIVES_UP.match(clause.text):
        return None
    asked = next((task for task in previous if task.question and task.calls is not None), None)
    if asked and not clause.asks:
        return Task(asked.tool, f"{asked.text} {clause.text}", asked.verb, asked.elsewhere)
    last = previous[-1]
    rest = without_dates(clause.text, request.now)
    is_read = any(tool.name == last.tool for tool in chooser.reads)
    names_a_tool = any(chooser.ranking.scores(rest))
    if is_read and last.calls and _FOLLOW_UP.match(clause.text) and not names_a_tool:
        inherited = last.calls[-1]
        return Task(last.tool, clause.text, inherited=inherited) if len(content(rest)) < 4 else None
    return None
