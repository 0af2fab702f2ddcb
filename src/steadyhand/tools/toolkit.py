"""A group of tools that belong together."""

from collections.abc import Iterator
from dataclasses import replace

from steadyhand.core.tool import Tool


class Toolkit:
    """Subclass it and mark methods with `@tool`; pass an instance among an agent's tools."""

    # Words that people use for its subject, in any language. They help to choose among many tools.
    keywords: str = ""

    def __iter__(self) -> Iterator[Tool]:
        members = {k: v for kind in reversed(type(self).__mro__) for k, v in vars(kind).items()}
        for name, member in members.items():
            if isinstance(member, Tool):
                yield replace(
                    getattr(self, name),
                    toolkit=type(self).__name__,
                    keywords=f"{self.keywords} {member.keywords}".strip(),
                )
