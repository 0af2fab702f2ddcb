import email
import email.policy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from steadyhand import Agent, ToolError, UsageError
from steadyhand.assistant.home import Home
from steadyhand.jsondata import loads
from steadyhand.toolkits.mail import Draft, Mail
from steadyhand.toolkits.mail.message import Mailbox, mailboxes
from steadyhand.toolkits.mail.smtp import NotSent
from steadyhand.toolkits.store import Store, trash
from tests.cli.command import COMMAND, as_json, steadyhand
from tests.scripted import call
from tests.toolkits.smtp_server import PASSWORD, SmtpServer

DRAFT = Draft(
    '李四 <li@example.com>；"Lee, Ann" <ann@example.com>', "季度预算" * 12, "你好\n.\n再见"
)


@pytest.fixture
def mail():
    drafts = Mail(Home().data)
    drafts.add(DRAFT)
    return drafts


@pytest.fixture
def smtp(tmp_path, monkeypatch, mail):
    with SmtpServer(tmp_path) as running:
        Home().settings_file.write_text(running.settings, encoding="utf-8")
        monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
        yield running


async def test_the_model_drafts_lists_and_deletes_but_cannot_send(server, mail):
    asked = []
    server.play(
        [call("draft_email", to="Bob", subject="Hi", body="Lunch?")],
        [call("draft_email", to="bob@example.com", subject="Hi", body="Lunch?")],
        [call("get_email_drafts")],
        [call("delete_email_draft", id=1)],
        then="Here you are.",
    )
    agent = Agent(server.model(), [mail], approve=lambda each: not asked.append(each.preview))
    await agent.run("Write to bob@example.com about lunch, and delete the older draft")
    assert "not an email address" in server.results[0] and "not sent" in server.results[1]
    assert asked[0] == "Save a draft (not sent) to bob@example.com: Hi" and len(asked) == 2
    assert [(row["id"], row["to"]) for row in mail.find()] == [(2, "bob@example.com")]
    assert [t.name for t in mail] == ["draft_email", "get_email_drafts", "delete_email_draft"]


def test_a_deleted_draft_is_restored_and_belongs_to_its_user(mail):
    before = mail.get(1)
    with pytest.raises(ToolError, match="no draft 1"):
        mail.delete(1, user="someone else")
    assert mail.delete(1, key="k") == mail.delete(1, key="k") and mail.find() == []
    with Store(Home().data, "test", trash.metadata).writing() as connection:
        mail.restore(connection, None, loads(connection.execute(trash.select()).one().content))
    assert mail.get(1) == before


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_chinese_arrives_whole_over_tls(tmp_path, mail, security):
    mail.edit(1, cc="wang@例子.中国")
    with SmtpServer(tmp_path, security) as smtp:
        mail.send(1, smtp.account())
    (message,) = smtp.messages
    assert smtp.logins == [b"me@example.com"] and smtp.envelopes[0].content.isascii()
    assert smtp.envelopes[0].rcpt_tos[2] == "wang@xn--fsqu00a.xn--fiqs8s"
    assert [each.display_name for each in message["To"].addresses] == ["李四", "Lee, Ann"]
    assert (message["Subject"], message["From"]) == (DRAFT.subject, "张三 <me@example.com>")
    assert message.get_content() == "你好\r\n.\r\n再见" and mail.get(1)["status"] == "sent"


@pytest.mark.parametrize(
    ("server_options", "account", "words"),
    [
        ({}, {"ca_file": None}, "not trusted"),
        ({"security": "tls"}, {"ca_file": None}, "not trusted"),
        ({"certified": "other.example.com"}, {}, "not trusted"),
        ({"security": "none"}, {"security": None}, "no encryption"),
        ({"security": "none"}, {}, "never sent without encryption"),
        ({}, {"security": "tls"}, "could not be used"),
        ({}, {"ca_file": Path("absent.pem")}, "certificate file"),
    ],
)
def test_no_password_goes_to_an_unverified_server(tmp_path, mail, server_options, account, words):
    with (
        SmtpServer(tmp_path, **server_options) as smtp,
        pytest.raises((NotSent, UsageError), match=words),
    ):
        mail.send(1, smtp.account(**account))
    assert smtp.logins == smtp.envelopes == [] and mail.get(1)["status"] == "draft"


def test_a_refusal_leaves_a_draft_that_can_be_mended(mail, smtp):
    with pytest.raises(NotSent, match="refused the login"):
        mail.send(1, smtp.account(password="wrong"))
    mail.edit(1, cc="nobody@example.com")
    with pytest.raises(NotSent, match=r"nobody@example.com \(550 No such user\)"):
        mail.send(1, smtp.account())
    assert smtp.envelopes == []
    mail.edit(1, cc="")
    smtp.at_end = "554 Looks like spam"
    with pytest.raises(NotSent, match="554 Looks like spam"):
        mail.send(1, smtp.account())
    assert mail.get(1)["status"] == "draft"


def test_two_processes_send_one_message(mail, smtp):
    command = [*COMMAND, "mail", "send", "1", "--again"]
    senders = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    complaints = sorted(each.communicate()[1] for each in senders)
    assert complaints[0] == "" and "already sent" in complaints[1] and len(smtp.envelopes) == 1
    with pytest.raises(UsageError, match="cannot be changed"):
        mail.edit(1, subject="Later")


def test_an_interrupted_send_needs_again(mail, smtp):
    smtp.at_end = "hang"
    with subprocess.Popen([*COMMAND, "mail", "send", "1"]) as sender:
        smtp.received.wait(60)
        sender.kill()
    smtp.at_end = "drop"
    for again, attempts in ((False, 1), (True, 2)):
        with pytest.raises(UsageError, match="--again"):
            mail.send(1, smtp.account(), again=again)
        assert len(smtp.envelopes) == attempts and mail.get(1)["status"] == "unknown"
    smtp.at_end = "250 OK"
    mail.send(1, smtp.account(), again=True)
    assert len({each["Message-ID"] for each in smtp.messages}) == 1
    assert mail.get(1)["status"] == "sent"


_AWKWARD = ["\r\n", "\n", "Bcc: x@y.z", "=?utf-8?q?=0D=0A?=", "\u2028", "周报", *'a ,"<>\\:@(、']
_texts = st.lists(st.sampled_from(_AWKWARD), max_size=6).map("".join)


@given(_texts, _texts)
@example("Ann", "=?utf-8?q?a=0D=0ABcc:_x@y.z?=")
def test_no_name_or_subject_becomes_a_header(name, subject):
    try:
        draft = Draft(f'"{name}" <ann@example.com>', subject.strip(), "Hi")
    except UsageError:
        return
    data = draft.encoded(Mailbox("", "me@example.com"), "<1@example.com>")
    message = email.message_from_bytes(data, policy=email.policy.default)
    assert len(message) == 8 and message["Subject"] == draft.subject
    assert [each.addr_spec for each in message["To"].addresses] == draft.recipients
    assert ", ".join(map(str, mailboxes(draft.to))) == draft.to


@pytest.mark.parametrize("to", ["", "a@b.c d@e.f", "a@b.c\nBcc: d@e.f", "张三", "a@b", "a@b..c"])
def test_a_bad_address_is_refused(to):
    with pytest.raises(UsageError, match="email address"):
        Draft(to, "Hi", "Hello")


def test_the_commands(mail, monkeypatch):
    def editor(old, new):
        program = "import sys, pathlib; _, a, b, f = sys.argv; p = pathlib.Path(f); "
        program += "p.write_bytes(p.read_bytes().replace(a.encode(), b.encode()))"
        monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", program, old, new]))

    steadyhand("mail", "edit", 1, "--subject", "Budget", "--body", "One\n\nTwo\x1b[2J")
    editor("Subject: Budget", "subject：预算")
    steadyhand("mail", "edit", 1)
    assert "Subject: 预算\n\nOne\n\nTwo\\u001b[2J" in steadyhand("mail", "show", 1).stdout
    editor("li@example.com", "li")
    assert "What you typed is in" in steadyhand("mail", "edit", 1, status=1).stderr
    assert "<li>" in next(Home().folder.glob("draft-1-*")).read_text(encoding="utf-8")
    assert "[mail]" in steadyhand("mail", "send", 1, status=1).stderr
    assert [row["to"] for row in as_json("mail", "list")] == [DRAFT.to]
    assert "trash" in steadyhand("mail", "delete", 1).stdout and mail.find() == []
