"""Many conversations at once through `steadyhand serve`: python -m benchmarks.web [COUNT].

Each asks for a todo, follows the stream to the pause, approves, and follows the streamed answer.
The scripted model and the clients share this process; the server has its own.
"""

import asyncio
import json
import os
import re
import socket
import statistics
import sys
import tempfile
import time

import aiohttp
import psutil
from aiohttp import web

WORDS = ["The ", "todo ", "is ", "on ", "your ", "list ", "now, ", "as ", "you ", "asked."]
SECONDS_PER_WORD = 0.1


async def scripted_model(request: web.Request) -> web.StreamResponse:
    last = (await request.json())["messages"][-1]
    if last["role"] == "tool":
        deltas, finish = [{"content": word} for word in WORDS], "stop"
    else:
        title = re.findall(r"Task \d+", last["content"])[0]
        arguments = json.dumps({"title": title, "date": "2031-05-06"})
        call = {"index": 0, "id": "c1", "function": {"name": "add_todo", "arguments": arguments}}
        deltas, finish = [{"tool_calls": [call]}], "tool_calls"
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    for delta in deltas:
        await asyncio.sleep(SECONDS_PER_WORD)
        choice = {"delta": delta, "finish_reason": finish if delta is deltas[-1] else None}
        await response.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())
    await response.write(b"data: [DONE]\n\n")
    return response


async def stretch(client: aiohttp.ClientSession, path: str, **body: object) -> tuple[str, dict]:
    """The streamed text, and the run at its next pause."""
    async with client.post(path, json={**body, "wait": False}) as response:
        run_id = (await response.json())["id"]
    async with client.get(f"/api/runs/{run_id}/events") as response:
        events = [json.loads(ln[6:]) async for ln in response.content if ln.startswith(b"data: ")]
    text = "".join(each["delta"] for each in events if each["type"] == "TEXT_MESSAGE_CONTENT")
    return text, events[-1]["result"]


async def converse(client: aiohttp.ClientSession, number: int) -> tuple[float, float]:
    """Seconds from the request to the dialog, and from the approval to the whole answer."""
    began = time.perf_counter()
    _, run = await stretch(client, "/api/runs", text=f"Add a todo for 2031-05-06: Task {number}")
    asked = time.perf_counter()
    approval = [run["pending"][0]["id"]]
    text, run = await stretch(client, f"/api/runs/{run['id']}/resume", approve=approval)
    assert text == run["text"] == "".join(WORDS), run
    return asked - began, time.perf_counter() - asked


async def measure(client: aiohttp.ClientSession, server: psutil.Process, count: int) -> int:
    await converse(client, count)  # loads what is imported lazily
    alone = await converse(client, count + 1)
    idle = peak = server.memory_info().rss
    cpu, began = sum(server.cpu_times()[:2]), time.perf_counter()
    everyone = asyncio.gather(*(converse(client, n) for n in range(count)), return_exceptions=True)
    while not everyone.done():
        await asyncio.wait([everyone], timeout=0.1)
        peak = max(peak, server.memory_info().rss)
    seconds, cpu = time.perf_counter() - began, sum(server.cpu_times()[:2]) - cpu
    times = [each for each in everyone.result() if isinstance(each, tuple)]
    async with client.get("/api/todos") as response:
        titles = sorted(todo["title"] for todo in await response.json())
    once = titles == sorted(f"Task {n}" for n in range(count + 2))
    print(f"{len(times)} of {count} finished in {seconds:.1f} s; each write ran once: {once}")
    for failure in {repr(each) for each in everyone.result() if not isinstance(each, tuple)}:
        print(f"lost: {failure:.300}")
    names = ("request to dialog", "approval to answer")
    for name, single, spans in zip(names, alone, zip(*times, strict=True), strict=True):
        cuts = statistics.quantiles(spans, n=20)
        print(f"{name}: alone {single:.2f} s; median {cuts[9]:.1f} s, 95% {cuts[18]:.1f} s")
    print(f"server CPU {cpu / count * 1000:.0f} ms each")
    print(f"server memory {idle / 2**20:.0f} MB idle, {peak / 2**20:.0f} MB at most")
    return 0 if once and len(times) == count else 1


async def main(count: int, home: str) -> int:
    app = web.Application()
    app.router.add_post("/v1/chat/completions", scripted_model)
    runner, listener = web.AppRunner(app), socket.create_server(("127.0.0.1", 0))
    await runner.setup()
    await web.SockSite(runner, listener, backlog=2048).start()
    model = f"--model scripted --base-url http://127.0.0.1:{listener.getsockname()[1]}/v1"
    server = await asyncio.create_subprocess_exec(
        sys.executable,
        *f"-m steadyhand serve --port 0 {model}".split(),
        stdout=asyncio.subprocess.PIPE,
        env={**os.environ, "STEADYHAND_HOME": home},
    )
    try:
        url, token = (await server.stdout.readline()).decode().split()[-1].split("/#token=")
        async with aiohttp.ClientSession(
            url,
            headers={"Authorization": f"Bearer {token}"},
            connector=aiohttp.TCPConnector(limit=0),
            raise_for_status=True,
        ) as client:
            return await measure(client, psutil.Process(server.pid), count)
    finally:
        server.terminate()
        await server.wait()
        await runner.cleanup()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 500, folder)))
