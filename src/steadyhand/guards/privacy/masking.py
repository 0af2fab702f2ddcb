"""Walking JSON data, and replacing what the detectors find."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain, repeat
from operator import is_

from steadyhand.guards.privacy.addresses import find_emails, find_streets
from steadyhand.guards.privacy.credentials import find_credentials
from steadyhand.guards.privacy.decoding import Unescaped, narrowed
from steadyhand.guards.privacy.labels import CONTACT, PART, label_of, labelled
from steadyhand.guards.privacy.numbers import find_numbers
from steadyhand.guards.privacy.pairs import find_columns, find_pairs, header_labels
from steadyhand.guards.privacy.patterns import PLAIN, SECRET, TAKEN, Span, compiled
from steadyhand.jsondata import Json, JsonObject
from steadyhand.models import scrub_keys

REDACTED = "[REDACTED]"

# Nothing is found in unlabelled text without one of these.
_CLUE = r"""[:=@>%\\\n"'_＠：＝号號弄栋棟幢座]|\d|[A-Za-z-]{15}|sk-|密码"""
_SHORTEST_NUMBER = 10**10  # of those known by shape alone


class Masker:
    """Masks one value. What does not change is returned as the same object."""

    def __init__(self, kinds: Collection[str], placeholder: Callable[[str, str], str]) -> None:
        self._kinds = kinds
        self._placeholder = placeholder
        self._seen: dict[str, str] = {}  # rows repeat their keys, and many of their values

    def mask(self, value: Json, label: str | None = None) -> Json:
        kind = type(value)
        if kind is str:
            if label:
                return self._text(value, label)
            if (masked := self._seen.get(value)) is None:
                masked = self._seen[value] = self._text(value, None)
            return value if masked == value else masked
        if kind is int or (kind is float and value.is_integer()):
            if label == PLAIN or (label is None and value < _SHORTEST_NUMBER):
                return value
            masked = self._text(digits := str(int(value)), label)
            return value if masked is digits else masked
        if isinstance(value, dict):
            return self._object(value, label)
        return self._list(value, label) if isinstance(value, list) else value

    def _object(self, value: JsonObject, parent: str | None) -> JsonObject:
        if "value" in value:  # {"name": "DB_PASSWORD", "value": ...}
            name = value.get("name") or value.get("key") or value.get("label") or value.get("type")
            parent = (isinstance(name, str) and label_of(name)) or parent
        columns = value.get("columns")
        masked: JsonObject = {}
        changed = False
        for key, item in value.items():
            label = label_of(key)
            if label == PART:
                label = parent if key != "id" or parent == PLAIN else None
            if columns and item is not columns and _is_grid(item):
                new_item = self._list(item, label, columns)
            else:
                new_item = self.mask(item, label)
            new_key = self.mask(key, CONTACT if key.isdigit() and parent != PLAIN else None)
            if new_key is not key and new_key in masked:  # two credentials, and one label
                new_key = f"{new_key} ({len(masked)})"
            masked[new_key] = new_item
            changed = changed or new_item is not item or new_key is not key
        return masked if changed else value

    def _list(self, value: list[Json], label: str | None, columns: Json = None) -> list[Json]:
        if _is_grid(value) and (labels := _column_labels(columns or value[0])):
            masked = [self.mask(row) for row in value[: 0 if columns else 1]]
            masked += [self._row(row, labels) for row in value[len(masked) :]]
        else:
            masked = [self.mask(item, label) for item in value]
        return value if all(map(is_, masked, value)) else masked

    def _row(self, row: Json, labels: list[str | None]) -> Json:
        if not isinstance(row, list):
            return self.mask(row)
        masked = list(map(self.mask, row, chain(labels, repeat(None))))
        return row if all(map(is_, masked, row)) else masked

    def _text(self, text: str, label: str | None) -> str:
        if SECRET in self._kinds:
            text = scrub_keys(text)
        if label is None and not compiled(_CLUE).search(text):
            return text
        # A replacement can uncover its neighbour, so go on until nothing is left.
        while spans := self._chosen(text, label):
            pieces, at = [], 0
            for start, end, kind in spans:
                real = text[start:end]
                stand_in = REDACTED if kind == SECRET else self._placeholder(kind, real)
                if len(real) == len(text):
                    return stand_in
                pieces += [text[at:start], stand_in]
                at = end
            text = "".join([*pieces, text[at:]])
        return text

    def _chosen(self, text: str, label: str | None) -> list[Span]:
        """What to replace now, in order and without overlap."""
        view = narrowed(text)
        if label:  # most labelled values are wholly what their label says
            for span in labelled(label, view):
                whole = span[1] - span[0] == len(view) and TAKEN not in view
                if whole and span[2] in self._kinds and span[2] != "ADDRESS":
                    return [span]
        found = _find_unescaped(view, label)
        if not found:
            return found
        plain = {start for start, _, kind in found if kind == PLAIN}
        found = [
            (start, end, kind)
            for start, end, kind in found
            if kind in self._kinds
            and (
                view[start:end].strip(TAKEN + " ")
                if kind == SECRET
                else TAKEN not in view[start:end]
            )
            and (start not in plain or kind in (SECRET, "EMAIL"))
        ]
        # Credentials go first, so that none is stored as a part of something else.
        found = [span for span in found if span[2] == SECRET] or found
        chosen: list[Span] = []
        for span in sorted(found, key=lambda span: (span[0], -span[1])):
            if not chosen or span[0] >= chosen[-1][1]:
                chosen.append(span)
            elif span[2] == SECRET:
                chosen[-1] = (chosen[-1][0], max(span[1], chosen[-1][1]), SECRET)
        return chosen


def _find_unescaped(view: str, label: str | None) -> list[Span]:
    if not ("%" in view or "\\" in view or "&" in view or ("+" in view and "?" in view)):
        return list(_find(view, label))
    unescaped = Unescaped(view)
    found = list(unescaped.in_original(_find(unescaped.text, label)))
    if unescaped.text != view:  # a password may hold what only looks like an escape
        found += [span for span in _find(view, label) if span[2] == SECRET]
    return found


def _find(text: str, label: str | None) -> Iterator[Span]:
    lowered = text.replace("İ", "I").lower()  # the one letter that grows when lowered
    if label:
        yield from labelled(label, text)
    yield from find_credentials(text, lowered)
    yield from find_pairs(text, lowered)
    if "@" in text:
        yield from find_emails(text)
    yield from find_numbers(text)
    yield from find_streets(text, lowered)
    if "\n" in text or "<tr" in text:
        yield from find_columns(text)


def _is_grid(value: Json) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], list)


def _column_labels(header: Json) -> list[str | None]:
    is_names = isinstance(header, list) and all(isinstance(cell, str) for cell in header)
    return header_labels(header) if is_names else []
