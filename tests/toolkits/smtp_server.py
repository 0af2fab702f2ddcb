"""A real SMTP server on a loopback socket, with a certificate from an authority of its own."""

import asyncio
import email
import email.policy
import socket
import ssl
import threading

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from steadyhand.toolkits.mail.smtp import Account

PASSWORD = "correct-horse"


class SmtpServer:
    """Refuses nobody@. `at_end` is its reply to a message, or "drop" or "hang" for none."""

    def __init__(self, folder, security="starttls", certified="127.0.0.1"):
        authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(certified).configure_cert(tls)
        self.ca_file = folder / "ca.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.security, self.at_end = security, "250 OK"
        self.envelopes, self.logins, self.received = [], [], threading.Event()
        options = {"starttls": {"tls_context": tls}, "tls": {"ssl_context": tls}, "none": {}}
        self._controller = Controller(
            self,
            "127.0.0.1",
            self.port,
            server_hostname="test",
            authenticator=self._log_in,
            auth_require_tls=security == "starttls",
            **options[security],
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *exception):
        self._controller.stop()

    def account(self, **changes):
        options = {"security": self.security, "password": PASSWORD, "ca_file": self.ca_file}
        return Account("127.0.0.1", "张三 <me@example.com>", self.port, **options | changes)

    @property
    def settings(self):
        return (
            f"[mail]\nhost = '127.0.0.1'\nport = {self.port}\nsender = 'me@example.com'\n"
            f"password = '${{MAIL_PASSWORD}}'\nca_file = '{self.ca_file}'\n"
        )

    @property
    def messages(self):
        policy = email.policy.default
        return [email.message_from_bytes(each.content, policy=policy) for each in self.envelopes]

    def _log_in(self, server, session, envelope, mechanism, login):
        self.logins.append(login.login)
        return AuthResult(success=login.password.decode() == PASSWORD, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        self.received.set()
        if self.at_end == "drop":
            server.transport.abort()
        await asyncio.sleep(60 if self.at_end == "hang" else 0.02)
        return self.at_end
