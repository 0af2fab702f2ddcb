"""Searching the user's documents."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from steadyhand import Context, ToolError, Toolkit, UsageError, tool
from steadyhand.catalogue import Language, say
from steadyhand.jsondata import JsonObject, well_formed
from steadyhand.toolkits.knowledge.index import Document, Index, stamp_of

if TYPE_CHECKING:
    from steadyhand.toolkits.knowledge.indexing import Progress, Report

Paths = Iterable[str | os.PathLike[str]]


class Knowledge(Toolkit):
    """An index of documents in the SQLite file `store`. The model can only search it."""

    keywords = (
        "knowledge base document docs notes manual handbook guide policy rule procedure contract"
        " report minutes pdf 知识库 文档 资料 笔记 手册 指南 政策 制度 规定 流程 合同 报告 纪要"
    )

    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._index = Index(store)

    @tool(effect="read", local=True, keywords="find look up say according 搜索 检索 查找 查询 根据")
    def search_documents(self, context: Context, query: str) -> list[dict[str, str]]:
        """Search the user's documents. Use it for questions about their notes, policies or other
        files. Answer only from the passages, and cite the file and place of each one you use.

        Args:
            query: A question or keywords, in the language of the documents.
        """
        found = self.search(query, user=context.user, language=context.language)
        if not found and self._index.is_empty(context.user or ""):
            raise ToolError(say("knowledge.none", context.language))
        return found

    def search(
        self,
        query: str,
        limit: int = 5,
        *,
        user: str | None = None,
        language: Language | None = None,
    ) -> list[dict[str, str]]:
        """The best passages, each with `file`, `place`, `text`, and a `note` if it is outdated."""
        return [_cited(hit, language) for hit in self._index.search(user or "", query, limit)]

    def add(
        self, paths: Paths, *, user: str | None = None, progress: "Progress" = iter
    ) -> "Report":
        """Index what is new or changed in these files and folders, and drop what has vanished.

        `progress` wraps the list of files, as `tqdm` does.
        """
        from steadyhand.toolkits.knowledge.indexing import update

        return update(self._index, user or "", _resolved(paths), progress)

    def remove(self, paths: Paths, *, user: str | None = None) -> int:
        """Take these files and folders out of the index; returns the number of documents."""
        from steadyhand.toolkits.knowledge.indexing import within

        known = self._index.stamps(user or "")
        roots = _resolved(paths)
        found = within(roots, known)
        for root in roots:
            if root not in known and not within([root], found):
                raise UsageError("knowledge.not_indexed", path=root)
        self._index.drop(user or "", found)
        return len(found)

    def documents(self, user: str | None = None) -> list[JsonObject]:
        sizes = self._index.sizes(user or "")
        return [{"file": well_formed(path), "passages": size} for path, size in sizes]


def _resolved(paths: Paths) -> list[Path]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if "" in listed:  # an unset shell variable must not mean the current folder
        raise UsageError("knowledge.missing", path='""')
    # Unlike their pathlib twins, these never raise.
    return [Path(os.path.realpath(os.path.expanduser(path))) for path in listed]  # noqa: PTH111


def _cited(hit: Document, language: Language | None) -> dict[str, str]:
    (passage,) = hit.passages
    unit = passage.unit if passage.first == passage.last else f"{passage.unit}s"
    place = say(f"knowledge.{unit}", language, first=passage.first, last=passage.last)
    file = hit.path
    with suppress(ValueError, RuntimeError):  # the model need not learn the account's name
        file = "~" / file.relative_to(Path.home())
    cited = {
        "file": well_formed(str(file)),
        "place": ", ".join(filter(None, (passage.heading, place))),
        "text": passage.text,
    }
    with suppress(OSError):
        if stamp_of(hit.path) == hit.stamp:
            return cited
    return {**cited, "note": say("knowledge.outdated", language)}
