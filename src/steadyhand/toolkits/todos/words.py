"""What people call the columns and the states of a todo list."""

import re
from functools import lru_cache

from steadyhand.errors import UsageError
from steadyhand.toolkits.store import folded
from steadyhand.toolkits.todos.items import Status

# Without spaces or punctuation. Of two columns for one field, the name listed first wins.
_COLUMNS = {
    "title": "title tasktitle todotitle taskname todo todos task tasks subject todoitem actionitem "
    "summary item name content action activity what taskdescription description text "
    "标题 標題 任务标题 待办标题 任务名称 任務名稱 任务名 待办事项 待辦事項 待办内容 任务内容 "
    "工作内容 工作事项 事项名称 待办 待辦 任务 任務 事项 事項 主题 主旨 名称 名稱 内容 內容 "
    "事情 任务描述 描述",
    "date": "duedate due dueon dueby dueat datedue deadline 截止日期 截止时间 截止日 截止 到期日期 "
    "到期日 到期时间 截至日期 期限 计划完成日期 计划完成时间 date 日期 计划日期 计划时间 待办日期 "
    "任务日期 targetdate scheduled enddate 结束日期 when day 时间 時間",
    "status": "status state taskstatus 状态 狀態 任务状态 待办状态 完成状态 完成情况 是否完成 "
    "是否已完成 done isdone completed iscompleted complete finished checked 已完成 完成 完成否 "
    "progress 进度 进展",
}
_NAMES = {
    name: (field, rank)
    for field, names in _COLUMNS.items()
    for rank, name in enumerate(names.split())
}
_STATES: dict[Status, str] = {
    "pending": "pending todo open new active notstarted notdone undone notcompleted incomplete "
    "unfinished inprogress doing started ongoing waiting onhold blocked deferred overdue planned "
    "needsaction 未完成 没完成 待办 待辦 待完成 待处理 待處理 未处理 处理中 进行中 進行中 未开始 "
    "未開始 待开始 未做 没做 未办 逾期 已逾期 延期 已延期 已推迟",
    "done": "done completed complete finished closed resolved "
    "已完成 完成 完成了 已办 已辦 已办结 办结 已处理 已處理 已做 做完 做完了 已结束 已关闭",
}
_WORDS = {word: status for status, words in _STATES.items() for word in words.split()}
_MARKS: dict[str, Status] = {
    **dict.fromkeys(("", "-", "no", "n", "false", "0", "否", "☐", "□", "✗", "×", "❌"), "pending"),
    **dict.fromkeys(("yes", "y", "true", "1", "100%", "是", "☑", "✓", "✔", "√", "✅"), "done"),
}
_NOISE = re.compile(r"[\s_.。:*?!\ufe0f\ufeff]|(?<=\w)-")


def columns_of(row: list[str]) -> dict[str, int] | None:
    """Where each field is, if the row is a header."""
    named = sorted((found, at) for at, cell in enumerate(row) if (found := _column(cell)))
    columns = {field: at for (field, _), at in reversed(named)}
    if not {"title", "date"} <= columns.keys():
        return None
    for at in columns.values():
        if [_key(cell) for cell in row].count(_key(row[at])) > 1:
            raise UsageError("todos.two_columns", name=row[at].strip())
    return columns


@lru_cache(maxsize=256)
def read_status(cell: str, x_ticks: bool) -> Status:
    key = _key(cell)
    if key == "x" and x_ticks:
        return "done"
    if status := _WORDS.get(key) or _MARKS.get(key):
        return status
    raise UsageError("todos.bad_status", value=cell.strip()[:80])


def is_state(cell: str) -> bool:
    """Whether it could hardly be anything but a status, as "yes" could."""
    return _key(cell) in _WORDS


def _column(cell: str) -> tuple[str, int] | None:
    """A heading may go on with a remark or a translation: "Due (dd/mm/yyyy)", "标题/Title"."""
    parts = re.split(r"[(/]|(?<=[a-z])(?=[一-鿿])|(?<=[一-鿿])(?=[a-z])", _key(cell[:100]))
    # "任务ID" is not the column "任务".
    translated = len(parts) == 1 or re.search("[(/（]", cell) or parts[1] in _NAMES
    return _NAMES.get(parts[0]) if translated else None


def _key(cell: str) -> str:
    return _NOISE.sub("", folded(cell))
