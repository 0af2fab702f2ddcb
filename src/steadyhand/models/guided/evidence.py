"""What a tool's own words and parameters say about whether a text is meant for it."""

import re

from steadyhand.core.tool import Tool
from steadyhand.models.guided import actions
from steadyhand.models.guided.parameters import parameters_of
from steadyhand.models.guided.values import content


def describes(text: str, tool: Tool) -> bool:
    """Whether the text holds half of the tool's name, and one more of its words or all the name."""
    said = content(text)
    verbless = [w for w in actions.name_words(tool) if not re.fullmatch(actions.READS, w)]
    name = content(" ".join(verbless))
    if not text.isascii() and said & content(tool.keywords):
        return True
    needed = [content(p.name) for p in parameters_of(tool) if p.required]
    if len(needed) > 1 and all(terms & said for terms in needed) and name & said:
        return True
    return 2 * len(name & said) >= len(name) > 0 and (
        name <= said or len(said & words_of(tool)) > 1
    )


def subject_of(tool: Tool) -> set[str]:
    """What it is about: its words without the verbs."""
    said = [*actions.name_words(tool), *tool.keywords.split()]
    nouns = [
        w for w in said if not (actions.ordered_in_english(w) or actions.ordered_in_chinese(w))
    ]
    return content(" ".join(nouns))


def days_needed(tool: Tool) -> int:
    return sum(p.required and p.moment == "date" for p in parameters_of(tool))


def kinds_taken(tool: Tool) -> set[str]:
    kinds = (p.moment or ("text" if p.is_text else "") for p in parameters_of(tool))
    return {part for kind in kinds for part in kind.split("-")}


def words_of(tool: Tool) -> set[str]:
    return content(f"{tool.name} {tool.description} {tool.keywords}")
