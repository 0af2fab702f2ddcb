"""Time one run whose tool returns many rows: python -m benchmarks.large_results"""

import time

from steadyhand import Agent, tool
from tests.scripted import ScriptedServer, call


def seconds(server, count, personal):
    rows = [
        {"id": n, "status": "open" if n % 3 else "done", "title": f"Task {n}"} for n in range(count)
    ]
    for n, row in enumerate(rows if personal else []):
        row.update(phone=f"138{n:08}", email=f"user{n}@example.com")

    def report():
        """List all rows."""
        return rows

    server.play([call("report")], "Okay.")
    agent = Agent(server.model(), [tool(report, effect="read")])
    began = time.process_time()
    agent.run_sync("Show the report")
    return time.process_time() - began


if __name__ == "__main__":
    with ScriptedServer() as server:
        seconds(server, 1000, personal=True)  # imports and patterns
        print("| Rows | Plain | With a phone and an e-mail address in each |\n|---|---|---|")
        for count in (1000, 10_000, 100_000):
            plain, personal = (seconds(server, count, each) for each in (False, True))
            print(f"| {count:,} | {plain:.2f} s | {personal:.2f} s |")
