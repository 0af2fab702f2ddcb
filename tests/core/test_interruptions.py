"""Writes that began and have no recorded end, within one process."""

import asyncio

import pytest

from steadyhand import Context, tool
from tests.scripted import call


class Bank:
    """Hangs on its first `hangs` attempts."""

    def __init__(self, hangs=1):
        self.keys, self.hangs, self.entered = [], hangs, asyncio.Event()

    async def pay(self, context: Context):
        self.keys.append(context.key)
        self.entered.set()
        if len(self.keys) <= self.hangs:
            await asyncio.sleep(600)
        return "paid"


@pytest.mark.parametrize(
    ("decision", "attempts", "outcome"),
    [("approve", 2, "ok"), ("happened", 1, "ok"), ("deny", 1, "unknown")],
)
async def test_a_person_settles_a_timed_out_write(server, agent, decision, attempts, outcome):
    bank = Bank()
    assistant = agent(tool(bank.pay, timeout=0.05))
    server.play([call("pay")], "Okay.")
    first = await assistant.run("Go")
    for _ in range(2):  # the repeat of the first approval does nothing
        run = await assistant.resume(first.id, approve=[first.pending[0].id])
        (doubt,) = run.pending
        assert (doubt.reason, len(bank.keys)) == ("outcome_unknown", 1)
    assert doubt.id != first.pending[0].id
    run = await assistant.resume(run.id, **{decision: [doubt.id]})
    assert (run.status, run.calls[0].outcome) == ("done", outcome)
    assert bank.keys == [bank.keys[0]] * attempts


async def test_an_approve_function_never_settles_a_doubt(server, agent):
    bank = Bank()
    server.play([call("pay")])
    run = await agent(tool(bank.pay, timeout=0.05), approve=lambda _: True).run("Go")
    assert (run.pending[0].reason, len(bank.keys)) == ("outcome_unknown", 1)


@pytest.mark.parametrize(("hangs", "status", "attempts"), [(1, "done", 2), (9, "waiting", 3)])
async def test_an_idempotent_write_is_retried_with_its_key(server, agent, hangs, status, attempts):
    bank = Bank(hangs)
    server.play([call("pay")], "Okay.")
    pay = tool(bank.pay, timeout=0.05, idempotent=True)
    run = await agent(pay, approve=lambda _: True).run("Go")
    assert (run.status, bank.keys) == (status, [bank.keys[0]] * attempts)


async def test_a_write_is_in_doubt_only_once_its_task_is_cancelled(server, agent):
    bank = Bank()
    assistant = agent(bank.pay)
    server.play([call("pay")])
    run = await assistant.run("Go")
    task = asyncio.create_task(assistant.resume(run.id, approve=[run.pending[0].id]))
    await bank.entered.wait()
    assert (await assistant.get(run.id)).pending == []
    task.cancel()
    await asyncio.wait([task])
    assert (await assistant.cancel(run.id)).pending[0].reason == "outcome_unknown"
