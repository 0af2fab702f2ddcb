"""The measured side: probe CONTESTANT STAGE URL prints that stage's figures.

It imports as little as it can, because its start-up is part of the cold start.
"""

import asyncio
import itertools
import json
import sys
import time

from benchmarks.overhead import contestants

SHORT_ROUNDS = 5
LONG_ROUNDS = 100
CHUNKS = 2000
CONCURRENT_RUNS = 200

executed = []
serial = itertools.count()


def make_tool(name, blocks_for=0.0):
    def tool(query: str, limit: int = 10) -> str:
        """Search the records.

        Args:
            query: Words to search for.
            limit: The most records to return.
        """
        if blocks_for:
            time.sleep(blocks_for)
        executed.append(query)
        return f"Found {limit} records about {query}"

    tool.__name__ = tool.__qualname__ = name
    return tool


async def play(ask, runs=1, *, rounds=1, width=1, chunks=0, delay=0):
    """Return the CPU and wall seconds of `runs` concurrent runs, having checked their work.

    The prompt tells the server what to play: `rounds` requests, all but the last asking for
    `width` calls, each after `delay` seconds; the answer is streamed if `chunks` is set.
    """
    plan = {"rounds": rounds, "width": width, "chunks": chunks, "delay": delay}
    prompts = [
        json.dumps(plan | {"run": f"r{next(serial)}"}) for _ in range(runs)
    ]  # defeats caches
    executed.clear()
    cpu, wall = time.process_time(), time.perf_counter()
    answers = await asyncio.gather(*(ask(prompt, chunks > 0) for prompt in prompts))
    spent = time.process_time() - cpu, time.perf_counter() - wall
    assert set(answers) == {"word" * (chunks or 1)}, f"wrong answer: {answers[0]!r:.100}"
    assert len(executed) == runs * (rounds - 1) * width, f"{len(executed)} calls ran"
    return spent


def median(values):
    return sorted(values)[len(values) // 2]


async def cold(build, base_url):
    await play(build(base_url, [make_tool("search_0")]), rounds=2)
    return {"answered_at": time.time(), "cold_cpu": time.process_time() * 1e3}


async def warm(build, base_url):
    tools = [make_tool(f"search_{n}") for n in range(10)]
    ask = build(base_url, tools)
    ask_long = build(base_url, tools, LONG_ROUNDS + 1)
    ask_slow = build(base_url, [make_tool("search_0", blocks_for=0.1)])
    for each in (ask, ask_long, ask_slow):
        await play(each, rounds=2)

    short = [(await play(ask, rounds=SHORT_ROUNDS))[0] for _ in range(9)]
    long, _ = await play(ask_long, rounds=LONG_ROUNDS)
    one = [(await play(ask, chunks=1))[0] for _ in range(3)]
    many = [(await play(ask, chunks=CHUNKS))[0] for _ in range(3)]
    parallel = [(await play(ask_slow, rounds=2, width=8))[1] for _ in range(3)]
    return {
        "round_short": median(short) / SHORT_ROUNDS * 1e3,
        "round_long": long / LONG_ROUNDS * 1e3,
        "chunk": (median(many) - median(one)) / (CHUNKS - 1) * 1e6,
        "parallel": median(parallel) * 1e3,
    }


async def load(build, base_url):
    ask = build(base_url, [make_tool(f"search_{n}") for n in range(10)])
    await play(ask, rounds=3)
    cpu, wall = await play(ask, CONCURRENT_RUNS, rounds=3, delay=0.05)
    with open("/proc/self/status") as status:  # noqa: ASYNC230, PTH123  (ru_maxrss has the parent's)
        peak_kb = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    return {
        "throughput": CONCURRENT_RUNS / wall,
        "load_cpu": cpu / CONCURRENT_RUNS * 1e3,
        "rss": peak_kb / 1024,
    }


async def footprint(build, base_url):
    from importlib.metadata import distributions

    packages = list(distributions())
    files = (file for package in packages for file in package.files or [])
    return {"size": sum(file.size or 0 for file in files) / 2**20, "packages": len(packages)}


if __name__ == "__main__":
    name, stage, url = sys.argv[1:]
    measure = {"cold": cold, "warm": warm, "load": load, "footprint": footprint}[stage]
    print(json.dumps(asyncio.run(measure(getattr(contestants, name), url))))
