"""Guided steps against the model card's own prompt, on 100 even-numbered BFCL cases."""

import argparse
import contextlib
import json
import random
import re
import time
import urllib.request
from collections import Counter
from pathlib import Path

from benchmarks.bfcl_data import cases
from benchmarks.small_model import REPOSITORY, server
from steadyhand import Agent, Model, tool

CATEGORIES = ["simple_python", "multiple", "parallel", "irrelevance"]


def sample(seed, each):
    for category in CATEGORIES:
        even = [case for case in cases(category) if case.number % 2 == 0]
        yield from ((category, case) for case in random.Random(seed).sample(even, each))


def by_card(case, base_url, api_key):
    from huggingface_hub import hf_hub_download

    card = Path(hf_hub_download(REPOSITORY, "README.md")).read_text(encoding="utf-8")
    template = re.search(r'system_prompt = Template\("""(.*?)"""\)', card, re.S)[1]
    tools = json.dumps([{"type": "function", "function": each} for each in case.functions])
    messages = [
        {"role": "system", "content": template.replace("{{ tools }}", tools)},
        {"role": "user", "content": case.question},
    ]
    body = json.dumps({"messages": messages, "temperature": 0, "max_tokens": 512}).encode()
    headers = {"Authorization": f"Bearer {api_key}"}
    request = urllib.request.Request(f"{base_url}/chat/completions", body, headers)
    with urllib.request.urlopen(request) as response:
        text = json.load(response)["choices"][0]["message"]["content"]
    with contextlib.suppress(ValueError, TypeError, KeyError):  # unreadable counts as no call
        calls = json.loads(re.search(r"\[.*\]", text.partition("</tool_call>")[0], re.S)[0])
        return [(call["name"], dict(call["arguments"])) for call in calls]
    return []


def by_guided(case, **address):
    tools = [tool(lambda **_: None, definition=each, effect="read") for each in case.functions]
    run = Agent(Model("model", guided=True, **address), tools).run_sync(case.question)
    return [(call.name, call.arguments) for call in run.calls]


def fits(value, accepted):
    """As BFCL compares: text ignores case, spaces and some punctuation."""
    if isinstance(accepted, dict):
        return isinstance(value, dict) and arguments_fit(value, accepted, {})
    if isinstance(accepted, list):
        same_length = isinstance(value, list) and len(value) == len(accepted)
        return same_length and all(map(fits, value, accepted))
    if isinstance(accepted, str) and isinstance(value, str):
        plain = [re.sub(r"[ ,./\-_*^]", "", text).lower() for text in (value, accepted)]
        return plain[0].replace("'", '"') == plain[1].replace("'", '"')
    return value == accepted and isinstance(value, bool) == isinstance(accepted, bool)


def arguments_fit(given, expected, properties):
    """An argument that is left out has its default."""

    def argument_fits(name, accepted):
        accepted = accepted if isinstance(accepted, list) else [accepted]
        if name not in given and "" in accepted:
            return True
        value = given.get(name, properties.get(name, {}).get("default", ...))
        return any(fits(value, each) for each in accepted)

    return given.keys() <= expected.keys() and all(map(argument_fits, expected, expected.values()))


def is_right(case, calls):
    properties = {each["name"]: each["parameters"]["properties"] for each in case.functions}
    left = list(calls)
    for answer in case.answers:
        ((name, expected),) = answer.items()
        matching = [
            c for c in left if c[0] == name and arguments_fit(c[1], expected, properties[name])
        ]
        if not matching:
            return False
        left.remove(matching[0])
    return not left


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--base-url", help="a server with SmolLM2; default: the embedded one")
    parser.add_argument("ways", nargs="*", default=["card", "guided"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=25, help="cases from each category")
    options = parser.parse_args()
    address = server(options.base_url)
    for way in options.ways:
        errors, began = Counter(dict.fromkeys(CATEGORIES, 0)), time.monotonic()
        for category, case in sample(options.seed, options.each):
            calls = {"card": by_card, "guided": by_guided}[way](case, **address)
            if not is_right(case, calls):
                errors[category] += 1
                print(
                    f"{case.id}: {case.question}\n  made {calls}\n  want {case.answers}", flush=True
                )
        print(f"{way}: {errors.total()} errors {dict(errors)} in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
