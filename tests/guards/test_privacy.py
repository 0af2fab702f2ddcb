import json
import re

import pytest

from steadyhand import Agent, Log, UsageError, tool
from steadyhand.guards import Privacy
from tests.scripted import call

EMAIL = "li.lei@example.com"


@tool(effect="read")
def customer(name: str):
    """Look a customer up."""
    return {"email": EMAIL, "password": "hunter2"}


def placeholder(request):
    return re.search(r"\[EMAIL_\w{6}\]", json.dumps(request))[0]


async def test_mail_that_customer_after_a_resume(server, tmp_path):
    sent, store = [], tmp_path / "runs.db"

    def mail(to: str):
        """Send a mail."""
        sent.append(to)
        return f"Sent to {to}"

    server.play(
        [call("customer", name="Li")],
        lambda request: [call("mail", to=placeholder(request))],
        lambda request: f"Mailed {placeholder(request)}.",
    )
    run = await Agent(server.model(), [customer, mail], store=store).run("Mail Li")
    later = Agent(server.model(), [customer, mail], store=store)
    run = await later.resume(run.id, approve=[run.pending[0].id])
    assert (sent, run.text) == ([EMAIL], f"Mailed {EMAIL}.")
    seen = repr([server.requests, run.calls, [*Log(store).calls()], Log(store).timeline(run.id)])
    assert EMAIL not in seen
    assert "hunter2" not in seen


async def test_a_remote_read_gets_the_placeholder_and_the_model_is_told(server):
    server.play(
        [call("customer", name="Li")],
        lambda request: [call("customer", name=placeholder(request))],
        "Okay.",
    )
    await Agent(server.model(), [customer]).run("Go")
    assert "as it is written" in server.results[1]


async def test_errors_are_masked(server):
    def broken():
        """Fail."""
        raise ValueError(f"no mailbox {EMAIL}")

    server.play([call("broken")], "It failed.")
    await Agent(server.model(), [tool(broken, effect="read")]).run("Go")
    assert "no mailbox [EMAIL_" in server.results[0]


async def seen(server, function, **options):
    server.play([call(function.__name__)], "Okay.")
    await Agent(server.model(), [tool(function, effect="read")], **options).run("Go")
    return server.results[0]


async def test_only_the_chosen_kinds_are_masked_but_credentials_always(server):
    def record():
        """Read it."""
        return {"email": EMAIL, "phone": "13812345678", "password": "hunter2"}

    shown = json.loads(await seen(server, record, guards=[Privacy(kinds=["phone"])]))
    assert (shown["email"], shown["password"]) == (EMAIL, "[REDACTED]")
    assert shown["phone"].startswith("[PHONE_")


@pytest.mark.parametrize("kinds", [["name"], [None], 3])
def test_an_unknown_kind_is_refused(kinds):
    with pytest.raises(UsageError, match="phone, email"):
        Privacy(kinds=kinds)


@pytest.mark.parametrize(("name", "masked"), [("get_phone", True), ("multiply", False)])
async def test_the_name_of_a_tool_says_what_ten_digits_are(server, name, masked):
    def function():
        """Return ten digits."""
        return "4155552671"

    function.__name__ = name
    assert (await seen(server, function)).startswith("[PHONE_") is masked
