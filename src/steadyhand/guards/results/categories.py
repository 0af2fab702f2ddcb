"""Counts by category, for rows that are too many to show."""

import re
from collections import Counter

from steadyhand.guards.results.clipping import size
from steadyhand.guards.results.lines import fields_of
from steadyhand.jsondata import Json, JsonObject, as_text

_MOST_VALUES = 20
_SAMPLE = 200
_TELLING = "(?i)status|state|type|kind|category|level|priority|状态|类[别型]|分类|级"


def counts(rows: list[Json], room: int) -> JsonObject:
    """For each field with few distinct values, how many rows have each."""
    records = list(map(fields_of, rows))
    names = dict.fromkeys(name for record in records[:_SAMPLE] for name in record)
    found: JsonObject = {}
    for name in sorted(list(names)[:_SAMPLE], key=lambda name: not re.search(_TELLING, name)):
        # The sample spares a pass over all rows for most fields.
        if _tally(records[:_SAMPLE], name) and (tally := _tally(records, name)):
            if 2 * len(tally) <= sum(tally.values()) and size({**found, name: tally}) <= room:
                found[name] = tally
            if len(found) == 5:
                break
    return found


def _tally(records: list[JsonObject], name: str) -> dict[str, int]:
    try:
        seen = Counter([record[name] for record in records if name in record])
    except TypeError:  # lists and objects are no categories
        return {}
    tally: Counter[str] = Counter()
    for value, count in seen.items() if len(seen) <= _MOST_VALUES else ():
        tally[as_text(value)] += count
    return dict(tally.most_common())
