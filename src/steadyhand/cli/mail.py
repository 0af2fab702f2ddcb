"""`steadyhand mail`."""

import os
import re
import tempfile

import click

from steadyhand import ToolError, UsageError
from steadyhand.assistant.home import Home
from steadyhand.catalogue import say
from steadyhand.cli.listing import show_rows
from steadyhand.cli.options import home_option, json_option
from steadyhand.cli.output import remark, show, show_json
from steadyhand.jsondata import JsonObject, well_formed
from steadyhand.toolkits.mail import Mail

_HEADERS = ("to", "cc", "subject")
_id_argument = click.argument("id", type=int)


@click.group()
def mail() -> None:
    pass


@mail.command("list", help=say("mail.help_list"))
@home_option
@json_option
def list_drafts(home: Home, as_json: bool) -> None:
    show_rows(Mail(home.data).find(), as_json, say("mail.headings"), say("mail.none"), _cells)


@mail.command("show", help=say("mail.help_show"))
@_id_argument
@home_option
@json_option
def show_draft(id: int, home: Home, as_json: bool) -> None:
    row = Mail(home.data).get(id)
    if as_json:
        show_json(row)
    else:
        show(f"[{_status(row)}]\n{_as_text(row)}")


@mail.command(help=say("mail.help_edit"))
@_id_argument
@click.option("--to", help=say("mail.help_to"))
@click.option("--cc", help=say("mail.help_cc"))
@click.option("--subject", help=say("mail.help_subject"))
@click.option("--body", help=say("mail.help_body"))
@home_option
def edit(id: int, home: Home, **options: str | None) -> None:
    drafts = Mail(home.data)
    if changes := {part: well_formed(text) for part, text in options.items() if text is not None}:
        drafts.edit(id, None, **changes)
    else:
        drafts.edit(id)  # refuses a sent one before any typing is done
        before = _as_text(drafts.get(id))
        after = click.edit(before, require_save=False) or ""
        if after.strip() in ("", before.strip()):
            return show(say("mail.unchanged", id=id))
        try:
            drafts.edit(id, None, **_from_text(after))
        except (UsageError, ToolError):
            descriptor, path = tempfile.mkstemp(".txt", f"draft-{id}-", home.folder)
            with os.fdopen(descriptor, "w", encoding="utf-8") as kept:
                kept.write(after)
            remark(say("mail.text_kept", path=path))
            raise
    return show(say("mail.edited", id=id))


@mail.command(help=say("mail.help_delete"))
@_id_argument
@home_option
def delete(id: int, home: Home) -> None:
    show(say("mail.deleted", **Mail(home.data).delete(id)))


@mail.command(help=say("mail.help_send"))
@_id_argument
@click.option("--again", is_flag=True, help=say("mail.help_again"))
@home_option
def send(id: int, again: bool, home: Home) -> None:
    if home.demo:
        raise UsageError("mail.demo")
    if home.settings.mail is None:
        raise UsageError("mail.no_account", path=home.settings_file)
    draft = Mail(home.data).send(id, home.settings.mail.account(), again=again)
    show(say("mail.sent", subject=draft.subject, to=", ".join(draft.recipients)))


def _cells(row: JsonObject) -> list[object]:
    return [row["id"], _status(row), row["to"], row["subject"]]


def _status(row: JsonObject) -> str:
    return say(f"mail.status_{row['status']}")


def _as_text(row: JsonObject) -> str:
    headers = "".join(f"{say(f'mail.label_{part}')}: {row[part]}\n" for part in _HEADERS)
    return f"{headers}\n{row['body']}"


def _from_text(text: str) -> dict[str, str]:
    labels = {say(f"mail.label_{part}").lower(): part for part in _HEADERS}
    head, *body = re.split(r"\n[ \t]*\n", text.strip(), maxsplit=1)
    parts = {**dict.fromkeys(_HEADERS, ""), "body": "".join(body)}
    for number, line in enumerate(head.split("\n"), 1):
        label, *value = re.split("[:：]", line, maxsplit=1)
        if not value or (part := labels.pop(label.strip().lower(), None)) is None:
            raise UsageError("mail.bad_line", line=number)
        parts[part] = value[0].strip()
    return parts
