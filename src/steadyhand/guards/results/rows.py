"""What the rows and the total of a result are."""

import re
from contextlib import suppress
from dataclasses import dataclass

from steadyhand.guards.results.lines import rows_of_text
from steadyhand.jsondata import Json, JsonObject, loads, too_deep


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ROWS = _names(
    "items results result data rows records list entries hits matches value values content "
    "objects edges nodes 列表 结果 数据 记录"
)
_TOTALS = _names(
    "total count totalcount totalresults totalitems totalrows totalrecords totalelements totalsize "
    "totalhits totalnum numfound numresults resultcount rowcount odatacount 总数 总条数 条数"
)
_PAGING = _names("meta metadata pagination paging pageinfo page")
# Fields that describe the reply or repeat the request, and so are not data that was found.
_ENVELOPE = (
    _TOTALS
    | _PAGING
    | _names(
        "ok success code errcode status message msg query q keyword filter filters date limit "
        "offset size pages pagesize perpage totalpages hasmore next previous cursor nextcursor "
        "nextpagetoken object took requestid 日期 状态"
    )
)
_BILL = _names("currency subtotal tax discount shipping orderid orderno invoice invoiceid 币种")
_AMOUNT = re.compile("price|amount|cost|价|金额")
# Masking a number within JSON text leaves a placeholder without quotes.
_MASK = r"\[[A-Z]{2,12}(?:_[0-9a-f]{6})?\]"
_BARE_MASK = re.compile(rf"[:,\[\s]{_MASK}\s*[,}}\]]")
_STRING_OR_MASK = re.compile(rf'"(?:[^"\\]|\\.)*+"?|({_MASK})')


@dataclass(slots=True, frozen=True)
class Listing:
    rows: list[Json]
    total: int  # above len(rows) if the tool says that it returned only a part
    path: tuple[str, ...] = ()  # the keys that lead to the rows


def listing(value: Json) -> Listing | None:
    """The rows of a list, of a dict that wraps one, or of text that is one; else None."""
    value = parsed(value)
    if isinstance(value, list):
        return Listing(value, len(value))
    if isinstance(value, dict):
        return _wrapped(value)
    found = rows_of_text(value) if isinstance(value, str) else None
    return Listing(*found) if found else None


def is_empty(value: Json) -> bool:
    """Whether a read found nothing. 0 and False are findings."""
    value = parsed(value)
    if isinstance(value, str):
        return value.strip() in ("", "null", "None")
    if not isinstance(value, dict):
        return value is None or value == []
    if value.get("error") or value.get("ok") is False or value.get("success") is False:
        return False
    if found := _wrapped(value):
        return found.total == 0
    data = [item for key, item in value.items() if _plain(key) not in _ENVELOPE]
    return all(map(is_empty, data)) if data else not value


def parsed(value: Json) -> Json:
    """The list or dict that a string holds as JSON; anything else as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        with suppress(ValueError):
            data = loads(_STRING_OR_MASK.sub(_quoted, value) if _BARE_MASK.search(value) else value)
            return value if too_deep(data) else data
    return value


def stated_total(holder: JsonObject, key: str) -> int | None:
    """The total that a tool gives beside its list `holder[key]`."""
    rows, name = holder[key], _plain(key)
    own = {f"{name}count", f"{name}total", f"total{name}", f"num{name}", f"{name[:-1]}count"}
    # A bare "total" belongs to the only list, or to the one with the usual name.
    alone = name in _ROWS or sum(isinstance(item, list) for item in holder.values()) == 1
    fields = {_plain(field): item for field, item in holder.items()}
    if fields.get("total") != len(rows) and _is_bill(fields, rows):
        fields.pop("total", None)
    for part in [fields[field] for field in _PAGING & fields.keys()]:
        if isinstance(part, dict):
            fields |= {_plain(field): item for field, item in part.items()}
    counts = [_count(fields[field]) for field in fields.keys() & (own | _TOTALS if alone else own)]
    return max((count for count in counts if count >= len(rows)), default=None)


def _wrapped(value: JsonObject) -> Listing | None:
    lists = [key for key, item in value.items() if isinstance(item, list)]
    if len(lists) > 1:
        lists = [key for key in lists if _plain(key) in _ROWS]
    if len(lists) == 1:
        key = lists[0]
        rows, total = value[key], stated_total(value, key)
        others = sum(_plain(field) not in _ENVELOPE for field in value) - 1
        records = bool(rows) and isinstance(rows[0], dict)
        # A customer with a list of tags is a record, not a list.
        if total is not None or records or others <= (2 if _plain(key) in _ROWS else 0):
            return Listing(rows, total or len(rows), (key,))
        return None
    for key, item in value.items():
        if isinstance(item, dict) and _plain(key) in _ROWS and (inner := _wrapped(item)):
            outer = stated_total({**value, key: inner.rows}, key)
            return Listing(inner.rows, max(inner.total, outer or 0), (key, *inner.path))
    return None


def _is_bill(fields: JsonObject, rows: list[Json]) -> bool:
    """Whether "total" is a sum of money."""
    if fields.keys() & _BILL:
        return True
    if "total" not in fields or not rows or not isinstance(rows[0], dict):
        return False
    paged = fields.keys() & (_PAGING | {"limit", "offset", "hasmore", "next", "pagesize"})
    for column in () if paged else filter(_AMOUNT.search, rows[0]):
        with suppress(TypeError, LookupError, ValueError, OverflowError):
            prices = [row[column] for row in rows]
            counts = [row.get("quantity", row.get("qty", row.get("数量", 1))) for row in rows]
            bill = sum(float(p) * float(n) for p, n in zip(prices, counts, strict=True))
            if fields["total"] in (sum(prices), round(bill)):
                return True
    return False


def _quoted(match: re.Match[str]) -> str:
    return f'"{match[1]}"' if match[1] else match[0]


def _count(value: Json) -> int:
    if isinstance(value, dict):  # {"value": 120, "relation": "eq"}
        value = value.get("value")
    if isinstance(value, str) and value.isdecimal() and len(value) < 16:
        return int(value)
    return value if type(value) is int else -1


def _plain(key: str) -> str:
    return "".join(filter(str.isalnum, key.lower()))
