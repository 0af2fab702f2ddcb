"""Listing, reading and searching under the folders that the user names."""

import datetime
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from steadyhand import Context, Tool, ToolError, Toolkit, tool
from steadyhand.catalogue import say
from steadyhand.jsondata import JsonObject
from steadyhand.toolkits.files.folders import Folders, label
from steadyhand.toolkits.files.reading import read_text
from steadyhand.toolkits.files.search import Search

__all__ = ["Files"]

MAX_ENTRIES = 200
_PAGE_CHARACTERS = 6000

Query = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Files(Toolkit):
    keywords = "file files folder directory path txt csv log 文件 文件夹 目录 路径 日志"

    def __init__(self, folders: Iterable[str | os.PathLike[str]] = ()) -> None:
        listed = [folders] if isinstance(folders, (str, os.PathLike)) else folders
        self._named = label([Path(folder).expanduser().absolute() for folder in listed])

    def __iter__(self) -> Iterator[Tool]:
        if self._named:
            allowed = say("files.allowed", "en", folders=", ".join(self._named))
            for each in super().__iter__():
                yield replace(each, description=f"{each.description} {allowed}")

    @tool(effect="read", local=True, keywords="list browse show which 列出 浏览 有哪些 看看")
    def list_files(self, context: Context, folder: str = "") -> JsonObject:
        """List what is in a folder. Use it when the user asks which files there are.

        Args:
            folder: The folder's path. Leave it out to start at the top.
        """
        folders = Folders(self._named, context.language)
        if _is_top(folder) and len(folders.roots) > 1:
            return {"files": [{"path": f"{name}/"} for name in folders.roots]}
        place = folders.locate("" if _is_top(folder) else folder)
        try:
            entries = list(folders.entries(place))
        except OSError as error:
            why = error.strerror
            raise ToolError(
                say("files.unreadable", context.language, path=folders.show(place), why=why)
            ) from None
        rows: list[JsonObject] = []
        for path, real in entries[:MAX_ENTRIES]:
            with suppress(OSError):  # gone since it was listed
                rows.append(_row(folders.show(path), real.stat(), context.now.tzinfo))
        if len(entries) <= MAX_ENTRIES:
            return {"files": rows}
        note = say("files.more_entries", context.language, shown=len(rows), total=len(entries))
        return {"note": note, "files": rows}

    @tool(
        effect="read",
        local=True,
        keywords="read open view content 读取 打开 查看 内容 写了 summarise 总结",
    )
    def read_file(
        self, context: Context, path: str, start_line: Annotated[int, Field(ge=1)] = 1
    ) -> JsonObject:
        """Read a text file. Use it when the user asks what a file says.

        Args:
            path: The path that list_files or search_files shows.
            start_line: The line to start at, in a long file.
        """
        language = context.language
        folders = Folders(self._named, language)
        real = folders.locate(path)
        shown = folders.show(real)
        lines = read_text(real, shown, language).removesuffix("\n").split("\n")
        if start_line > len(lines):
            raise ToolError(say("files.past_end", language, path=shown, lines=len(lines)))
        end, size = start_line, len(lines[start_line - 1])
        while end < len(lines) and (size := size + len(lines[end]) + 1) <= _PAGE_CHARACTERS:
            end += 1
        result = {"path": shown}
        if end < len(lines):
            span = {"first": start_line, "last": end, "lines": len(lines), "next": end + 1}
            result["note"] = say("files.more_lines", language, **span)
        return result | {"text": "\n".join(lines[start_line - 1 : end])}

    @tool(effect="read", local=True, keywords="search find grep contains 搜索 查找 找 包含 提到")
    def search_files(self, context: Context, text: Query, folder: str = "") -> JsonObject:
        """Find files whose name or content holds a text. Use it when the path is not known.

        Args:
            text: The exact word or phrase, in any letter case. No wildcards.
            folder: Search only in this folder.
        """
        language = context.language
        folders = Folders(self._named, language)
        starts = list(folders.roots) if _is_top(folder) else [folder]
        search = Search(folders, text, language)
        stopped = search.run(starts)
        notes = [stopped] if stopped else []
        if search.skipped:
            notes.append(say("files.skipped", language, count=search.skipped))
        return ({"note": " ".join(notes)} if notes else {}) | {"files": search.found}


def _is_top(folder: str) -> bool:
    return folder.strip() in ("", ".", "./", "/")


def _row(shown: str, status: os.stat_result, zone: datetime.tzinfo | None) -> JsonObject:
    if stat.S_ISDIR(status.st_mode):
        return {"path": f"{shown}/"}
    changed = datetime.datetime.fromtimestamp(status.st_mtime, zone)
    return {"path": shown, "bytes": status.st_size, "modified": f"{changed:%Y-%m-%d %H:%M}"}
