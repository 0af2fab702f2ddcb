"""Time Steadyhand beside its peers on a scripted server, and print a table of medians (Linux)."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.overhead.contestants import NO_TELEMETRY, REQUIREMENTS
from tests.scripted import Raw, ScriptedServer, call, chunk

PLAN = re.compile(r'\{"rounds".*?\}')
ROWS = {
    "round_short": "CPU per round, 5 rounds (ms)",
    "round_long": "CPU per round, 100 rounds (ms)",
    "chunk": "CPU per streamed chunk (µs)",
    "load_cpu": "CPU per run, 200 at once (ms)",
    "cold_wall": "Process start to first answer (ms)",
    "rss": "Peak memory, 200 at once (MB)",
    "parallel": "Eight blocking 100 ms tools (ms)",
    "size": "Installed (MB)",
}


def respond(request):
    """Play the plan that the prompt holds; see `probe.play`."""
    messages = request["messages"]
    content = next(message["content"] for message in messages if message["role"] == "user")
    plan = json.loads(PLAN.search(content if isinstance(content, str) else content[0]["text"])[0])
    turn = sum(message["role"] == "assistant" for message in messages) + 1
    time.sleep(plan["delay"])
    if turn < plan["rounds"]:
        offered = [tool["function"]["name"] for tool in request["tools"]]
        name = offered[turn % len(offered)]
        return [call(name, query=f"topic {turn}_{n}", limit=5) for n in range(plan["width"])]
    if not plan["chunks"]:
        return "word"
    words = [chunk({"content": "word"})] * plan["chunks"]
    opening = chunk({"role": "assistant", "content": ""})
    return Raw(pieces=[opening, *words, chunk({}, "stop"), b"data: [DONE]\n\n"])


def environment(folder, name):
    """The interpreter of the contestant's own environment. Ours is installed afresh."""
    home = folder / name.removesuffix("_sqlite")
    python = home / "bin" / "python"
    if not python.exists() or name == "steadyhand":
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
        install = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet"]
        subprocess.run([*install, *REQUIREMENTS[name]], check=True)
    return python


def probe(python, name, stage, url):
    with tempfile.TemporaryDirectory() as scratch:
        variables = {**os.environ, **NO_TELEMETRY, "BENCHMARK_STORE": f"{scratch}/runs.db"}
        variables.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile
        command = [python, "-m", "benchmarks.overhead.probe", name, stage, url]
        started = time.time()
        done = subprocess.run(command, capture_output=True, text=True, env=variables)
    if done.returncode:
        sys.exit(f"{name} failed at {stage}:\n{done.stderr[-2000:]}")
    figures = json.loads(done.stdout.splitlines()[-1])
    if "answered_at" in figures:
        figures["cold_wall"] = (figures["answered_at"] - started) * 1e3
    return figures


def print_table(samples):
    peers = [name for name in samples if not name.startswith(("steadyhand", "bare"))]
    print("| |", " | ".join(samples), "| Lead over the best peer |")
    print("|---|" + "--:|" * (len(samples) + 1))
    for metric, title in ROWS.items():
        row = {name: statistics.median(figures[metric]) for name, figures in samples.items()}
        cells = [f"{value:.0f}" if value >= 100 else f"{value:.3g}" for value in row.values()]
        lead = f"{min(map(row.get, peers)) / row['steadyhand']:.1f}x" if peers else ""
        print(f"| {title} |", " | ".join(cells), f"| {lead} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", nargs="*", help=f"default: {' '.join(list(REQUIREMENTS)[1:])}")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--environments", type=Path, default=Path(".venv-peers"))
    options = parser.parse_args()
    names = ["steadyhand", *options.others] if options.others else list(REQUIREMENTS)
    pythons = {name: environment(options.environments, name) for name in names}
    samples = {name: defaultdict(list) for name in names}
    with ScriptedServer() as server:
        for stage in ["footprint", *["cold", "warm", "load"] * options.repeats]:
            for name, python in pythons.items():  # interleaved, so that noise hits all alike
                server.play(then=respond)
                for metric, value in probe(python, name, stage, server.url).items():
                    samples[name][metric].append(value)
    print_table(samples)


main()
