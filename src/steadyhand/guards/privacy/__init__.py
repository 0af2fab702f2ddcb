"""Keeping personal data and credentials from the model and the log."""

from collections.abc import Iterable

from steadyhand.core.active import ActiveRun
from steadyhand.core.guard import Guard, Proceed, Result
from steadyhand.core.state import Call
from steadyhand.errors import UsageError
from steadyhand.guards.privacy.labels import CONTACT, label_of
from steadyhand.guards.privacy.masking import REDACTED, Masker
from steadyhand.guards.privacy.patterns import SECRET
from steadyhand.jsondata import Json

__all__ = ["KINDS", "Privacy", "redact_credentials"]

KINDS = ("PHONE", "EMAIL", "ADDRESS", "ID", "CARD")


class Privacy(Guard):
    """Replaces personal data with placeholders, and credentials with a fixed label.

    Args:
        kinds: The personal data to mask, out of "phone", "email", "address", "id" and "card".
            Credentials are always removed.
    """

    def __init__(self, kinds: Iterable[str] = KINDS) -> None:
        listed = (
            list(kinds) if isinstance(kinds, Iterable) and not isinstance(kinds, str) else [kinds]
        )
        for kind in listed:
            if str(kind).upper() not in KINDS:
                raise UsageError(
                    "privacy.bad_kind", kind=repr(kind), kinds=", ".join(KINDS).lower()
                )
        self._kinds = {SECRET, *(str(kind).upper() for kind in listed)}

    def mask(self, value: Json, run: ActiveRun) -> Json:
        return Masker(self._kinds, run.vault.placeholder).mask(value)

    async def run_call(self, call: Call, run: ActiveRun, proceed: Proceed) -> Result:
        result = await proceed(call)
        before = (result.value, result.text, result.notes)
        result.value = run.mask(result.value)
        if label_of(call.name) in ("PHONE", CONTACT):  # get_phone may return the digits alone
            result.value = Masker(self._kinds, run.vault.placeholder).mask(result.value, CONTACT)
        if result.text is not None:
            result.text = run.mask(result.text)
        result.notes = [run.mask(note) for note in result.notes]
        if before != (result.value, result.text, result.notes):
            result.guards.append(self.name)
        if call.effect == "read" and (given := run.vault.mentioned(call.arguments)):
            tool = run.find_tool(call.name)
            if tool and not tool.local:
                result.notes.append(
                    run.say("privacy.literal", name=call.name, placeholder=given[0])
                )
        return result


def redact_credentials(value: Json) -> Json:
    """`value` without its credentials; personal data stays."""
    return Masker({SECRET}, lambda kind, real: REDACTED).mask(value)
