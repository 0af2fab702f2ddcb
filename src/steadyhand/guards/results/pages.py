"""One page of a stored result, within a budget of characters."""

import re
from dataclasses import dataclass
from itertools import islice

from steadyhand.catalogue import Language, say
from steadyhand.errors import ToolError
from steadyhand.guards.results.categories import counts
from steadyhand.guards.results.clipping import Path, fitted, size
from steadyhand.guards.results.lines import fields_of
from steadyhand.guards.results.rows import Listing, listing, parsed
from steadyhand.jsondata import Json, JsonObject, as_text

TOOL = "read_stored_result"

_SAMPLE_ROWS = 20
_AROUND_MATCH = 100
_FRAME = 120  # kept free for the totals and offsets


@dataclass(slots=True, frozen=True)
class Query:
    handle: str
    offset: int = 0
    field: str = ""
    equals: str = ""
    contains: str = ""
    path: str = ""
    raw: bool = False


@dataclass(slots=True, frozen=True)
class Pager:
    query: Query
    budget: int
    language: Language
    overview: bool = False  # the first sight of the result, which shows only a sample

    def page(self, stored: Json) -> Json:
        """Raises ToolError for a query that fits nothing in the result."""
        query = self.query
        if query.offset < 0 or bool(query.field) != bool(
            query.equals or (query.field and query.contains)
        ):
            raise ToolError(say("results.bad_query", self.language))
        value, path = self._opened(stored)
        found = None if query.raw else listing(value)
        if found:
            return self._rows(value, found, path)
        if isinstance(value, dict) and not query.raw:
            return self._fields(value, path)
        if query.field:
            raise ToolError(say("results.no_fields", self.language))
        return self._matches(as_text(value)) if query.contains else self._text(as_text(value))

    def _opened(self, value: Json) -> tuple[Json, Path]:
        path = tuple(self.query.path.split(".")) if self.query.path else ()
        try:
            return parsed(_at(value, path)), path
        except LookupError:
            raise ToolError(say("results.bad_path", self.language, path=self.query.path)) from None

    def _rows(self, value: Json, found: Listing, path: Path) -> JsonObject:
        rows = found.rows
        places = self._kept(rows)
        filtered = bool(self.query.field or self.query.contains)
        page: JsonObject = {"total": len(places) if filtered else found.total}
        if filtered or found.total > len(rows):
            page["stored_rows"] = len(rows)
        if not self.query.offset:
            if tallies := counts([rows[n] for n in places], self.budget // 4):
                page["counts"] = tallies
            if self.overview and (around := _around(value, found)):
                page["context"] = fitted(around, self.budget // 5, path, self.language)
        note = self._note("results.more_rows", found.total > len(rows), isinstance(value, str))
        room = self._room(page, note)
        wanted = places[self.query.offset :][: _SAMPLE_ROWS if self.overview else room]
        items: list[Json] = []
        each = max(room // min(len(wanted) or 1, 5), min(room, 300))
        for n in wanted:
            item = fitted(rows[n], each - 1, (*path, *found.path, str(n)), self.language)
            if (room := room - size(item) - 1) < 0 and items:
                break
            items.append(item)
        return self._finished(page, "items", items, len(places), note)

    def _fields(self, value: JsonObject, path: Path) -> JsonObject:
        keys = list(value)
        places = self._kept(list(value.values()), keys)
        page: JsonObject = {"total_fields": len(places)}
        note = self._note("results.more_fields")
        room = self._room(page, note)
        wanted = [keys[n] for n in places[self.query.offset :][:room]]
        large = sum(size(value[key]) > 200 for key in wanted[:20])
        each = room // min(large + 1, 10)
        fields: JsonObject = {}
        for key in wanted:
            name, item = key[:each], fitted(value[key], each, (*path, key), self.language)
            if (room := room - size(name) - size(item) - 2) < 0 and fields:
                break
            fields[name] = item
        return self._finished(page, "fields", fields, len(places), note)

    def _matches(self, text: str) -> JsonObject:
        starts = [m.start() for m in re.finditer(re.escape(self.query.contains), text, re.I)]
        page: JsonObject = {"total": len(starts)}
        note = self._note("results.more_matches")
        room = self._room(page, note)
        items: list[Json] = []
        for at in islice(starts, min(self.query.offset, len(starts)), None):
            begin = _boundary(text, max(0, at - _AROUND_MATCH))
            item = {"offset": begin, "text": text[begin : _boundary(text, at + _AROUND_MATCH)]}
            if (room := room - size(item) - 1) < 0 and items:
                break
            items.append(item)
        return self._finished(page, "items", items, len(starts), note)

    def _text(self, text: str) -> str:
        start = min(self.query.offset, len(text))
        end = min(start + self.budget - len(self._note("results.next_text")) - _FRAME, len(text))
        end = _boundary(text, end)
        note = say("results.text_span", self.language, start=start, end=end, total=len(text))
        if end < len(text):
            note = f"{note} {self._note('results.next_text', offset=end)}"
        return f"{text[start:end]}\n\n{note}"

    def _kept(self, rows: list[Json], keys: list[str] | None = None) -> list[int]:
        """The places of the rows that the query's filters let through."""
        query, places = self.query, list(range(len(rows)))
        if query.field:
            path = tuple(query.field.split("."))
            cells = [_cell(row, path) for row in rows]
            if not any(cell is not None for cell in cells):
                names = {name: 0 for row in rows[:50] for name in fields_of(row)}
                known = ", ".join(names)
                raise ToolError(
                    say("results.bad_field", self.language, field=query.field, known=known)
                )
            rows, keys = cells, None
            places = [n for n in places if cells[n] is not None]
            if wanted := query.equals.casefold():
                forms = (wanted, f"{wanted}.0", wanted.removesuffix(".0"))
                places = [n for n in places if rows[n] in forms]
        if part := query.contains.casefold():
            places = [
                n for n in places if _holds(rows[n], part) or (keys and _holds(keys[n], part))
            ]
        return places

    def _note(self, key: str, partial: bool = False, is_text: bool = False, offset: int = 0) -> str:
        note = say(key, self.language, tool=TOOL, handle=self.query.handle, offset=offset)
        extras = {"results.partial": partial, "results.from_text": is_text and self.overview}
        return " ".join([note, *(say(key, self.language) for key in extras if extras[key])])

    def _room(self, page: JsonObject, note: str) -> int:
        return self.budget - size(page) - size(note) - _FRAME

    def _finished(
        self, page: JsonObject, key: str, shown: Json, count: int, note: str
    ) -> JsonObject:
        page[key] = shown
        if (end := self.query.offset + len(shown)) < count:
            page["next_offset"] = end
        if not shown:
            note = say("results.past_end" if count else "results.no_match", self.language)
        return page | {"note": note}


def _at(value: Json, path: Path) -> Json:
    while path:
        value = parsed(value)
        if isinstance(value, dict):  # a key may itself hold dots
            steps = next((n for n in range(1, len(path) + 1) if ".".join(path[:n]) in value), 1)
            value, path = value[".".join(path[:steps])], path[steps:]
        elif path[0].isdecimal() and len(path[0]) < 10 and (found := listing(value)):
            value, path = found.rows[int(path[0])], path[1:]
        else:
            raise LookupError(path[0])
    return value


def _cell(row: Json, path: Path) -> str | None:
    try:
        is_whole = path == ("value",) and not isinstance(row, dict)
        return as_text(
            row if is_whole else _at(row if isinstance(row, list) else fields_of(row), path)
        ).casefold()
    except LookupError:
        return None


def _holds(value: Json, part: str) -> bool:
    if isinstance(value, (dict, list)):
        items = value.values() if isinstance(value, dict) else value
        return any(_holds(item, part) for item in items)
    return part in as_text(value).casefold()


def _around(value: Json, found: Listing) -> Json:
    """What a result holds besides its rows."""
    if isinstance(value, str):
        title = value.lstrip()[:200].partition("\n")[0].rstrip()
        return None if found.rows[:1] == [title] else title

    def without(holder: JsonObject, path: Path) -> JsonObject:
        rest = {key: item for key, item in holder.items() if key != path[0]}
        return rest | {path[0]: without(holder[path[0]], path[1:])} if path[1:] else rest

    return without(value, found.path) if found.path else None


def _boundary(text: str, at: int) -> int:
    """`at`, or just before it if a placeholder would be cut in two."""
    bracket = text.rfind("[", max(0, at - 20), at)
    return bracket if at < len(text) and bracket >= 0 and "]" not in text[bracket:at] else at
