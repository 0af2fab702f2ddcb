"""Cutting JSON data down to a size, saying at each cut where the rest is."""

from itertools import islice

from steadyhand.catalogue import Language, say
from steadyhand.jsondata import Json, dumps

Path = tuple[str, ...]


def size(value: Json) -> int:
    return len(dumps(value).decode())


def fitted(value: Json, room: int, path: Path, language: Language) -> Json:
    """`value`, with its longest parts cut until it takes at most `room` characters."""

    def rest(key: str, count: int, at: Path) -> str:
        return say(key, language, count=count, path=".".join(at))

    def cut(part: Json, limit: int, at: Path) -> Json:
        if isinstance(part, str) and len(part) > limit + 60:
            return part[:limit] + rest("results.more_text", len(part) - limit, at)
        if isinstance(part, list):
            kept = [cut(item, limit, (*at, str(n))) for n, item in enumerate(part[: limit // 20])]
            if len(kept) == len(part):
                return kept
            more = rest("results.more_items", len(part) - len(kept), at)
            return {"total": len(part), "items": kept, "…": more}
        if isinstance(part, dict):
            fields = {k: cut(v, limit, (*at, k)) for k, v in islice(part.items(), limit // 2)}
            if len(fields) < len(part):
                fields["…"] = rest("results.more_items", len(part) - len(fields), at)
            return fields
        return part

    shown, limit = value, room
    while size(shown) > room:
        if not limit:
            return "…"
        limit = limit * 2 // 3
        shown = cut(value, limit, path)
    return shown
