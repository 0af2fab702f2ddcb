"""One builder per library, with its default settings. Each returns `ask(prompt, stream) -> str`.

Imports are inside the builders: each library has an environment of its own, and its import time
is part of what is measured.
"""

import os

REQUIREMENTS = {
    "steadyhand": ["."],
    "steadyhand_sqlite": ["."],
    "bare_loop": ["aiohttp", "orjson"],
    "agno": ["agno", "openai"],
    "pydantic_ai": ["pydantic-ai-slim[openai]"],
    "openai_agents": ["openai-agents"],
    "langchain": ["langchain", "langchain-openai"],
    "strands": ["strands-agents[openai]"],
}
NO_TELEMETRY = {
    "AGNO_TELEMETRY": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "true",
    "OTEL_SDK_DISABLED": "true",
    "no_proxy": "*",
}


def steadyhand(url, tools, rounds=12, store=None):
    from steadyhand import Agent, Limits, Model, tool

    reads = [tool(function, effect="read") for function in tools]
    model = Model("m", base_url=url, api_key="test")
    agent = Agent(model, reads, limits=Limits(rounds=rounds), store=store)

    async def ask(prompt, stream):
        if stream:
            return [event async for event in agent.stream(prompt)][-1].run.text
        return (await agent.run(prompt)).text

    return ask


def steadyhand_sqlite(url, tools, rounds=12):
    return steadyhand(url, tools, rounds, os.environ["BENCHMARK_STORE"])


def bare_loop(url, tools, rounds=12):
    """The floor: no validation, no retries, no threads, no record."""
    import aiohttp
    import orjson

    http = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
    functions = {function.__name__: function for function in tools}
    schemas = [{"function": {"name": n, "description": f.__doc__}} for n, f in functions.items()]

    async def streamed_text(response):
        parts, rest = [], b""
        async for data in response.content.iter_any():
            *lines, rest = (rest + data).split(b"\n")
            for line in lines:
                if line.startswith(b"data: {"):
                    choices = orjson.loads(line[6:])["choices"]
                    parts += [choice["delta"].get("content") or "" for choice in choices]
        return "".join(parts)

    async def ask(prompt, stream):
        messages = [{"role": "user", "content": prompt}]
        body = {"model": "m", "messages": messages, "tools": schemas, "stream": stream}
        while True:
            async with http.post(f"{url}/chat/completions", data=orjson.dumps(body)) as response:
                if stream:
                    return await streamed_text(response)
                message = orjson.loads(await response.read())["choices"][0]["message"]
            if not message.get("tool_calls"):
                return message["content"]
            messages.append(message)
            for call in message["tool_calls"]:
                name, arguments = call["function"]["name"], call["function"]["arguments"]
                result = functions[name](**orjson.loads(arguments))
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})

    return ask


def agno(url, tools, rounds=12):
    from agno.agent import Agent
    from agno.models.openai.like import OpenAILike

    model = OpenAILike(id="m", base_url=url, api_key="test")
    agent = Agent(model=model, tools=tools, telemetry=False)

    async def ask(prompt, stream):
        if stream:
            events = agent.arun(prompt, stream=True, yield_run_output=True)
            return [event async for event in events][-1].content
        return (await agent.arun(prompt)).content

    return ask


def pydantic_ai(url, tools, rounds=12):
    from pydantic_ai import Agent, UsageLimits
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    model = OpenAIChatModel("m", provider=OpenAIProvider(base_url=url, api_key="test"))
    agent, limits = Agent(model, tools=tools), UsageLimits(request_limit=rounds)

    async def ask(prompt, stream):
        if stream:
            async with agent.run_stream_events(prompt, usage_limits=limits) as events:
                return [event async for event in events][-1].result.output
        return (await agent.run(prompt, usage_limits=limits)).output

    return ask


def openai_agents(url, tools, rounds=12):
    from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool
    from openai import AsyncOpenAI

    model = OpenAIChatCompletionsModel("m", AsyncOpenAI(base_url=url, api_key="test"))
    agent = Agent(name="assistant", model=model, tools=[*map(function_tool, tools)])

    async def ask(prompt, stream):
        if not stream:
            return (await Runner.run(agent, prompt, max_turns=rounds)).final_output
        result = Runner.run_streamed(agent, prompt, max_turns=rounds)
        async for _ in result.stream_events():
            pass
        return result.final_output

    return ask


def langchain(url, tools, rounds=12):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI

    agent = create_agent(ChatOpenAI(model="m", base_url=url, api_key="test"), tools)

    async def ask(prompt, stream):
        question = {"messages": [{"role": "user", "content": prompt}]}
        if stream:
            events = agent.astream(question, stream_mode=["messages", "values"])
            state = [data async for mode, data in events if mode == "values"][-1]
        else:
            state = await agent.ainvoke(question)
        return str(state["messages"][-1].text)

    return ask


def strands(url, tools, rounds=12):
    from strands import Agent, tool
    from strands.models.openai import OpenAIModel

    model = OpenAIModel(client_args={"base_url": url, "api_key": "test"}, model_id="m")
    wrapped = [*map(tool, tools)]

    async def ask(prompt, stream):  # it always streams, and an Agent holds one conversation
        result = await Agent(model=model, tools=wrapped, callback_handler=None).invoke_async(prompt)
        return "".join(block.get("text", "") for block in result.message["content"])

    return ask
