"""Arithmetic and calendar sums, which a model should not do in its head."""

import datetime
import re
from typing import Literal

from steadyhand import Context, ToolError, Toolkit, tool
from steadyhand.catalogue import say
from steadyhand.dates.days import add_months
from steadyhand.jsondata import JsonObject
from steadyhand.toolkits.calculator.expressions import evaluate
from steadyhand.toolkits.wording import worded_in

__all__ = ["Calculator", "evaluate"]


class Calculator(Toolkit):
    keywords = "calculator calculate compute math 计算 计算器 算一下 算算"

    # Not local: arithmetic on a masked number would show the model its digits.
    @tool(
        effect="read",
        keywords="sum total plus minus times multiply divide percent average square root "
        "加 减 乘 除以 等于 多少 合计 总共 平均 百分之 平方 次方 打折",
    )
    def calculate(self, context: Context, expression: str) -> JsonObject:
        """Work out arithmetic exactly. Use it for any sum, product or percentage.

        Args:
            expression: Numbers with + - * / ^ % ( ) sqrt abs round, such as (12.5 + 3) * 15%.
        """
        with worded_in(context.language):
            result, rounded = evaluate(expression)
        note = {"note": say("calculator.rounded", context.language)} if rounded else {}
        return {"result": _grouped(result), **note}

    @tool(
        effect="read",
        local=True,
        keywords="date days weeks months years after before ago 日期 天后 天前 个月 之后 之前 哪天",
    )
    def add_to_date(
        self,
        context: Context,
        date: datetime.date,
        amount: int,
        unit: Literal["days", "weeks", "months", "years"],
    ) -> JsonObject:
        """Find the date some time after or before a date. Use it to count forward or back.

        Args:
            date: The day to start from.
            amount: How many units later; negative for earlier.
            unit: What the amount counts.
        """
        try:
            if unit in ("days", "weeks"):
                return _with_weekday(context, date + datetime.timedelta(**{unit: amount}))
            later = add_months(date, amount * 12 if unit == "years" else amount)
        except (OverflowError, ValueError):
            raise ToolError(say("calculator.year_range", context.language)) from None
        result = _with_weekday(context, later)
        if later.day != date.day:
            result["note"] = say("calculator.short_month", context.language, day=date.day)
        return result

    @tool(
        effect="read",
        local=True,
        keywords="how many days between until since left 多少天 几天 相差 相隔 距离 还有",
    )
    def count_days(self, start: datetime.date, end: datetime.date) -> JsonObject:
        """Count the days from one date to another. Use it for how many days; tomorrow is 1.

        Args:
            start: The first date.
            end: The second date.
        """
        return {"start": start, "end": end, "days": (end - start).days}

    @tool(effect="read", local=True, keywords="weekday day of the week 星期几 周几 礼拜几")
    def get_weekday(self, context: Context, date: datetime.date) -> JsonObject:
        """Find the day of the week of a date. Use it when asked which weekday.

        Args:
            date: The date.
        """
        return _with_weekday(context, date)


def _grouped(number: str) -> str:
    """Without commas, a long result may pass for a phone or card number, and be masked."""
    return re.sub(r"(?<![.\d])\d{10,}", lambda whole: f"{int(whole[0]):,}", number)


def _with_weekday(context: Context, date: datetime.date) -> JsonObject:
    names = say("model.weekdays", context.language).split()
    return {"date": date, "weekday": names[date.weekday()]}
