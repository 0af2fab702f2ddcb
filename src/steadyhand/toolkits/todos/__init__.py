"""The user's todos."""

import datetime
from typing import Annotated, Literal

from pydantic import StringConstraints

from steadyhand import Context, ToolError, Toolkit, tool
from steadyhand.catalogue import say
from steadyhand.jsondata import Json, JsonObject
from steadyhand.toolkits.todos.items import LONGEST_TITLE, Status, Todo
from steadyhand.toolkits.todos.storage import TodoList, label

__all__ = ["Status", "Todo", "Todos"]

Title = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TITLE)
]
_MOST_ROWS = 1000  # in a tool's result


class Todos(TodoList, Toolkit):
    keywords = "todo todos to-do task tasks chore checklist due 待办 任务 事项 清单 要做 事情"

    @tool(effect="read", local=True, keywords="list show what plans 查看 看看 列出 有什么 哪些")
    def get_todo_items(
        self,
        context: Context,
        date: datetime.date,
        status: Status | None = None,
        until: datetime.date | None = None,
    ) -> list[JsonObject] | JsonObject:
        """List the todos of one day. Use it when the user asks about tasks or things to do.

        Args:
            date: The day.
            status: Keep only todos in this state.
            until: Only for a range, such as a week: its last day.
        """
        return self._listing(context, date=date, status=status, until=until)

    @tool(
        effect="read",
        local=True,
        keywords="search find all overdue late missed 搜索 查找 所有 全部 逾期 过期 超期 "
        "behind outstanding unfinished remaining 没做 未完成 还剩 落下",
    )
    def search_todos(
        self,
        context: Context,
        words: str | None = None,
        status: Literal["pending", "done", "overdue"] | None = None,
    ) -> list[JsonObject] | JsonObject:
        """Find todos of any day. Use it for overdue todos, or when the user names no day.

        Args:
            words: Words in the title.
            status: Keep only todos in this state.
        """
        if status == "overdue":
            return self._listing(context, words=words, overdue_on=context.now.date())
        return self._listing(context, status=status, words=words)

    def _preview_add(self, context: Context, title: str, date: datetime.date) -> str:
        return say("todos.preview_add", context.language, title=title, date=date)

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_add,
        keywords="add create new remind 添加 新增 新建 加 记一下 提醒 "
        "need must forget note jot deadline tomorrow 记 记上 记得 别忘 忘了 得 需要 截止",
    )
    def add_todo(self, context: Context, title: Title, date: datetime.date) -> JsonObject:
        """Add a todo. Use it when the user wants to remember or plan a task.

        Args:
            title: What is to be done.
            date: The day it is due.
        """
        return self.add(title, date, user=context.user, key=context.key)

    def _preview_change(
        self,
        context: Context,
        id: int,
        title: str | None = None,
        date: datetime.date | None = None,
        status: Status | None = None,
    ) -> str:
        state = status and say(f"todos.{status}", context.language)
        if not (new := [str(value) for value in (title, date, state) if value]):
            raise ToolError(say("todos.no_change", context.language))
        old = self._label(context, id)
        return say("todos.preview_change", context.language, todo=old, new=", ".join(new))

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_change,
        keywords="change rename move postpone reschedule reopen 修改 改成 改到 推迟 延期 挪到 "
        "push delay defer shift bump 改 挪 推 提前 顺延",
    )
    def change_todo(
        self,
        context: Context,
        id: int,
        title: Title | None = None,
        date: datetime.date | None = None,
        status: Status | None = None,
    ) -> JsonObject:
        """Rename a todo, move it to another day or reopen it. Use it to edit; give only changes.

        Args:
            id: The id that get_todo_items or search_todos shows.
            title: The new title.
            date: The new day.
            status: The new state.
        """
        user, key, language = context.user, context.key, context.language
        return self.change(id, title, date, status, user=user, key=key, language=language)

    def _preview_complete(self, context: Context, id: int) -> str:
        return say("todos.preview_complete", context.language, todo=self._label(context, id))

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_complete,
        keywords="complete finish finished done mark tick 完成 做完 办完 搞定 标记 勾掉 "
        "did already cross check off 完 好了 已经 过了 划掉 打勾",
    )
    def complete_todo(self, context: Context, id: int) -> JsonObject:
        """Mark a todo as done. Use it when the user has finished a task.

        Args:
            id: The id that get_todo_items or search_todos shows.
        """
        user, key, language = context.user, context.key, context.language
        return self.change(id, status="done", user=user, key=key, language=language)

    def _preview_delete(self, context: Context, id: int) -> str:
        return say("todos.preview_delete", context.language, todo=self._label(context, id))

    @tool(
        effect="write",
        idempotent=True,
        preview=_preview_delete,
        keywords="delete remove drop cancel 删除 删掉 去掉 移除 取消 "
        "rid scrap erase clear 删 不用 不要了 不用了 不做了 清掉",
    )
    def delete_todo(self, context: Context, id: int) -> JsonObject:
        """Move a todo to the trash. Use it when the user no longer wants a task.

        Args:
            id: The id that get_todo_items or search_todos shows.
        """
        return self.delete(id, user=context.user, key=context.key, language=context.language)

    def _label(self, context: Context, id: int) -> str:
        return label(self.get(id, context.user, context.language))

    def _listing(self, context: Context, **filters: Json) -> list[JsonObject] | JsonObject:
        rows, total = self.first(_MOST_ROWS, context.user, language=context.language, **filters)
        if total == len(rows):
            return rows
        note = say("todos.only_first", context.language, count=len(rows))
        return {"total": total, "note": note, "todos": rows}
