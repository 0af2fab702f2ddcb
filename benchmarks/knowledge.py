"""Indexing and searching generated documents, half Chinese and half English.

python -m benchmarks.knowledge [DOCUMENTS...]
"""

import itertools
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.commands import seconds
from steadyhand.assistant.home import Home
from steadyhand.toolkits.knowledge import Knowledge

_random = random.Random(0)
_HAN = [chr(0x4E00 + n) for n in range(3000)]
_VOCABULARIES = [
    ["".join(_random.choices(_HAN, k=2)) for _ in range(30_000)],
    [
        "".join(_random.choices("abcdefghiklmnoprstu", k=_random.randint(3, 9)))
        for _ in range(30_000)
    ],
]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, 30_001)))  # as in real text


def sentence(language: int) -> str:
    chosen = _random.choices(_VOCABULARIES[language], cum_weights=_ZIPF, k=12)
    return " ".join(chosen) + ". " if language else "".join(chosen) + "。"


def timed(function, *arguments):
    began = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - began, result


def measure(count: int, scratch: Path) -> None:
    os.environ["STEADYHAND_HOME"] = str(scratch / "home")
    folder, questions, size = scratch / "documents", [], 0
    for number in range(count):
        sections = [[sentence(number % 2) for _ in range(8)] for _ in range(5)]
        text = "".join(f"## {n}\n\n{''.join(each)}\n\n" for n, each in enumerate(sections))
        path = folder / str(number // 100) / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        size += path.write_bytes(text.encode())
        questions.append(sections[2][3])

    store = Home().file("knowledge.db")
    knowledge = Knowledge(store)
    first, again = (timed(knowledge.add, [folder])[0] for _ in range(2))
    stored = sum(file.stat().st_size for file in store.parent.glob("knowledge.db*"))
    print(f"{count} documents, {size / 1e6:.1f} MB; index {stored / 1e6:.0f} MB")
    print(f"  add: {first:.2f} s; again: {again:.2f} s")
    for label, queries in {
        "a word": _VOCABULARIES[0][500:520] + _VOCABULARIES[1][500:520],
        "the commonest words": _VOCABULARIES[0][:5] + _VOCABULARIES[1][:5],
        "a sentence": questions[:40],
    }.items():
        times = [timed(knowledge.search, query)[0] * 1000 for query in queries]
        print(f"  search, {label}: {statistics.median(times):.1f} ms, at worst {max(times):.0f}")
    for arguments in (["search", questions[0]], ["list"], ["add", folder]):
        print(f"  steadyhand knowledge {arguments[0]}: {seconds('knowledge', *arguments):.2f} s")
    print(f"  remove: {timed(knowledge.remove, [folder])[0]:.2f} s")


if __name__ == "__main__":
    for documents in map(int, sys.argv[1:] or (100, 10_000)):
        with tempfile.TemporaryDirectory() as temporary:
            measure(documents, Path(temporary))
