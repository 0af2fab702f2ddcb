"""Handing one message to the user's mail server."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from steadyhand import SteadyhandError, UsageError
from steadyhand.toolkits.mail.message import Mailbox, mailboxes

_CONNECT_SECONDS = 15
_SEND_SECONDS = 300  # a server may scan a message for minutes before it accepts it
_PORTS = {"tls": 465, "starttls": 587, "none": 25}
_OUR_NAME = "[127.0.0.1]"  # this machine's name would show in every message's headers


class NotSent(SteadyhandError):
    """The server certainly did not take the message."""


@dataclass(frozen=True)
class Account:
    """An SMTP account. Port 465 means TLS from the start; any other, STARTTLS."""

    host: str
    sender: str
    port: int | None = None
    security: Literal["starttls", "tls", "none"] | None = None
    username: str | None = None  # by default the sender's address
    password: str | None = field(default=None, repr=False)
    ca_file: Path | None = None

    def __post_init__(self) -> None:
        if self.security == "none" and self.password:
            raise UsageError("mail.plain_password")
        if not f"{self.username}{self.password}".isascii():
            raise UsageError("mail.login_not_ascii")
        if len(mailboxes(self.sender)) != 1:
            raise UsageError("mail.bad_address", text=self.sender)

    @property
    def mailbox(self) -> Mailbox:
        return mailboxes(self.sender)[0]

    def check(self) -> None:
        """Connect and log in; raises NotSent."""
        with self.connect():
            pass

    @contextmanager
    def connect(self) -> Iterator[smtplib.SMTP]:
        security = self.security or ("tls" if self.port == _PORTS["tls"] else "starttls")
        port = self.port or _PORTS[security]
        where = f"{self.host}:{port}"
        try:
            tls = ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            raise NotSent("mail.bad_ca_file", path=self.ca_file, why=error) from None
        with ExitStack() as stack:
            try:
                server = (
                    smtplib.SMTP_SSL(
                        self.host, port, _OUR_NAME, timeout=_CONNECT_SECONDS, context=tls
                    )
                    if security == "tls"
                    else smtplib.SMTP(self.host, port, _OUR_NAME, _CONNECT_SECONDS)
                )
                stack.callback(server.close)
                self._log_in(server, tls if security == "starttls" else None, where)
            except ssl.SSLCertVerificationError as error:
                raise NotSent("mail.untrusted", server=where, why=error.verify_message) from None
            except smtplib.SMTPAuthenticationError as error:
                # Only the code: a server's words may repeat what it was sent.
                raise NotSent("mail.bad_login", server=where, code=error.smtp_code) from None
            except (OSError, UnicodeError) as error:
                raise NotSent("mail.unreachable", server=where, why=error) from None
            yield server
            with suppress(OSError):
                server.quit()

    def _log_in(self, server: smtplib.SMTP, upgrade: ssl.SSLContext | None, where: str) -> None:
        server.ehlo_or_helo_if_needed()
        if upgrade:
            if not server.has_extn("starttls"):
                raise NotSent("mail.no_tls", server=where)
            server.starttls(context=upgrade)
            server.ehlo()
        if self.password:
            server.login(self.username or self.mailbox.address, self.password)


def transmit(server: smtplib.SMTP, sender: str, recipients: list[str], message: bytes) -> None:
    """To all recipients or to none, so that sending a mended draft gives nobody a second copy.

    Raises NotSent, or OSError if there is no telling whether the server took it.
    """
    try:
        code, words = server.mail(sender)
        if code != 250:
            raise NotSent("mail.sender_refused", sender=sender, why=_reply(code, words))
        replies = {address: server.rcpt(address) for address in recipients}
    except OSError as error:
        raise NotSent("mail.message_refused", why=error) from None
    if refused := [f"{who} ({_reply(*said)})" for who, said in replies.items() if said[0] > 251]:
        raise NotSent("mail.recipients_refused", refused="; ".join(refused))
    if server.sock:
        server.sock.settimeout(_SEND_SECONDS)
    try:
        code, words = server.data(message)
    except smtplib.SMTPDataError as error:  # refused before any of it was sent
        raise NotSent("mail.message_refused", why=error) from None
    if code >= 400:
        raise NotSent("mail.message_refused", why=_reply(code, words))
    if code != 250:
        raise smtplib.SMTPResponseException(code, words)


def _reply(code: int, words: bytes) -> str:
    return f"{code} {words.decode(errors='replace')[:200]}"
