"""A draft, checked so that no part of it can become a header of its own."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from steadyhand import UsageError

_LONGEST = {"to": 10_000, "cc": 10_000, "subject": 500, "body": 5_000_000}
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_SEPARATORS = ",;，；、"
_ITEM = re.compile(f'(?:"[^"]*"|[^{_SEPARATORS}])+')
_NAMED = re.compile(r'(?:"([^"\\]{0,100})" *|([^"\\<>]{0,100}))<([^<>]*)>')
_WORD = r"[\w!#$%&'*+/=?^`{|}~-]+"
_ADDRESS = re.compile(rf"{_WORD}(?:\.{_WORD})*@[a-z\d-]+(?:\.[a-z\d-]+)+", re.ASCII | re.I)


class Mailbox(NamedTuple):
    name: str
    address: str

    def __str__(self) -> str:
        name = f'"{self.name}"' if set(self.name) & set(f"{_SEPARATORS}<>") else self.name
        return f"{name} <{self.address}>" if name else self.address


def mailboxes(text: str) -> list[Mailbox]:
    """Read "张三 <zhang@example.com>, li@example.com". Raises UsageError."""
    items = (item.strip() for item in _ITEM.findall(text))
    return [_mailbox(item) for item in items if item]


def _mailbox(item: str) -> Mailbox:
    named = _NAMED.fullmatch(item)
    name, address = (named[1] or named[2] or "", named[3]) if named else ("", item)
    local, _, domain = address.strip().rpartition("@")
    try:
        address = f"{local}@{domain[:255].encode('idna').decode()}"
    except UnicodeError:
        address = ""
    encoded = "=?" in item  # a mail program would decode it into something else
    if encoded or _CONTROL.search(item) or len(address) > 254 or not _ADDRESS.fullmatch(address):
        raise UsageError("mail.bad_address", text=item[:100])
    return Mailbox(name.strip(), address)


@dataclass(frozen=True)
class Draft:
    """Raises UsageError unless it could be sent as it is."""

    to: str
    subject: str
    body: str
    cc: str = ""

    def __post_init__(self) -> None:
        for part, longest in _LONGEST.items():
            if len(getattr(self, part)) > longest:
                raise UsageError("mail.too_long", part=part, longest=longest)
        if _CONTROL.search(self.subject):
            raise UsageError("mail.bad_subject")
        for part in ("to", "cc"):
            object.__setattr__(self, part, ", ".join(map(str, mailboxes(getattr(self, part)))))
        if not self.to:
            raise UsageError("mail.no_recipient")

    @property
    def recipients(self) -> list[str]:
        return list(dict.fromkeys(each.address for each in mailboxes(f"{self.to}, {self.cc}")))

    def encoded(self, sender: Mailbox, message_id: str) -> bytes:
        """Seven-bit bytes, which every server takes."""
        # Not EmailMessage: it decodes "=?...?=" in what it is given, line breaks included.
        from email.header import Header
        from email.mime.text import MIMEText
        from email.policy import compat32
        from email.utils import formataddr, formatdate

        message = MIMEText(re.sub(r"\r?\n", "\r\n", self.body), "plain", "utf-8")
        people = {"From": [sender], "To": mailboxes(self.to), "Cc": mailboxes(self.cc)}
        for header, boxes in people.items():
            if boxes:
                message[header] = ", ".join(map(formataddr, boxes))
        plain = self.subject.isascii() and "=?" not in self.subject and len(self.subject) < 69
        subject = Header(self.subject, "ascii" if plain else "utf-8", header_name="Subject")
        message["Subject"] = subject.encode()
        message["Date"] = formatdate(localtime=True)
        message["Message-ID"] = message_id
        return message.as_bytes(policy=compat32.clone(linesep="\r\n"))
