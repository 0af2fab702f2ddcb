"""Four processes approve each of 100 writes at the same moment."""

import tempfile
from collections import Counter
from pathlib import Path

from tests.journal.processes import paid, race
from tests.scripted import ScriptedServer

with tempfile.TemporaryDirectory() as folder, ScriptedServer() as server:
    statuses = race(Path(folder), server, 100)
    writes = paid(Path(folder))
print(f"{len(statuses)} approvals: {dict(Counter(statuses))}")
print(f"{len(writes)} writes, {len(set(writes))} distinct")
