"""A real mail server on loopback, which keeps what it is sent."""

import email
import email.policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.processes import free_port


class Inbox(list):
    """It takes the login `agency:right`, and refuses addresses that start with `nobody`."""

    def __init__(self, **settings):
        self.port, self._settings = free_port(), {"auth_require_tls": False} | settings
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.options = {"smtp": self.url, "mail_from": "Links <links@agency.test>"}
        self.start()

    def start(self):
        self._server = Controller(self, "127.0.0.1", self.port, authenticator=self._log_in, **self._settings)
        self._server.start()

    def stop(self):
        if self._server:
            self._server.stop()
        self._server = None

    def _log_in(self, server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"right", handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


def text_of(mail, kind="plain"):
    return mail.get_body((kind,)).get_content()
