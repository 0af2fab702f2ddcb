"""Time the Files toolkit on a small and a large folder: python -m benchmarks.files"""

import datetime
import tempfile
import time
from pathlib import Path

from steadyhand import Context
from steadyhand.toolkits.files import Files

CONTEXT = Context("run", "key", datetime.datetime.now(datetime.UTC), "en")
TEXT = "今天开会讨论预算。The meeting is about the budget.\n" * 70  # 4 KB


def measure(count: int, folder: Path) -> None:
    for number in range(count):
        file = folder / str(number // 100) / f"{number}.txt"
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"{TEXT}{number}", encoding="utf-8")
    files = Files([folder])
    for name, use, argument in [
        ("list", files.list_files, "0"),
        ("read", files.read_file, "0/0.txt"),
        ("search with no match", files.search_files, "合同"),
    ]:
        began = time.process_time()
        result = use(CONTEXT, argument)
        milliseconds = (time.process_time() - began) * 1000
        print(f"{count:>6} files, {name}: {milliseconds:.1f} ms CPU", result.get("note", ""))


if __name__ == "__main__":
    for count in (100, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            measure(count, Path(folder))
