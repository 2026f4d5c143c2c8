"""Sending mail through the node's mail server."""

import logging
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import unquote, urlsplit

from linkcheck.config import trust_roots
from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.core.text import excerpt, printable
from linkcheck.core.urls import addresses

logger = logging.getLogger(__name__)

_TIMEOUT = 30


def check(node: Options) -> None:
    """Raises if the settings can never work. A server that is merely down gets a warning, since mail waits for it."""
    try:
        if node.smtp:
            with connected(node):
                pass
    except RunError as error:
        logger.warning("%s; mail will wait", error)


@contextmanager
def connected(node: Options) -> Iterator[smtplib.SMTP]:
    """Errors, also those of sending, become `RunError`, or `UsageError` where the settings are wrong."""
    if not node.mail_from:
        raise UsageError("smtp: mail also needs a sender; give --mail-from")
    url, context = urlsplit(node.smtp or ""), ssl.create_default_context(cafile=trust_roots.bundle())
    host, is_tls = url.hostname or "", url.scheme == "smtps"
    port = url.port or (465 if is_tls else 587 if url.username else 25)
    name = f"the mail server {host}:{port}"
    try:
        server = (
            smtplib.SMTP_SSL(host, port, timeout=_TIMEOUT, context=context)
            if is_tls
            else smtplib.SMTP(host, port, timeout=_TIMEOUT)
        )
        with closing(server):
            server.ehlo_or_helo_if_needed()
            is_private = is_tls or addresses.is_loopback(host)
            # A server on this machine seldom has a valid certificate, and needs none unless it wants a login.
            if server.has_extn("starttls") and not is_tls and (url.username or not is_private):
                is_private = bool(server.starttls(context=context))
            if url.username and not is_private:
                raise UsageError(f"smtp: {name} offers no encryption, so it is not sent the password")
            if url.username:
                server.login(unquote(url.username), unquote(url.password or ""))
            yield server
            with suppress(OSError):  # it has taken the mail, so a failure here must not cause a second one
                server.quit()
    except (OSError, UnicodeError) as error:
        raise _explained(error, name) from None


def _explained(error: Exception, name: str) -> Exception:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        address, (code, text) = next(iter(error.recipients.items()))
        return RunError(f"{name} refuses the address {address}: {_reply(code, text)}")
    if isinstance(error, smtplib.SMTPAuthenticationError) and error.smtp_code >= 500:
        return UsageError(f"smtp: {name} refuses the login ({error.smtp_code})")
    if isinstance(error, smtplib.SMTPNotSupportedError):
        return UsageError(f"smtp: {name} takes no login")
    if isinstance(error, UnicodeError):
        return UsageError("smtp: the login must be ASCII, and the host a valid name")
    if isinstance(error, ssl.SSLCertVerificationError):
        return UsageError(f"smtp: the certificate of {name} is not trusted: {error.verify_message}")
    if isinstance(error, ssl.SSLError) and error.reason == "WRONG_VERSION_NUMBER":
        return UsageError(f"smtp: {name} does not start with TLS; use smtp:// for it")
    if isinstance(error, smtplib.SMTPResponseException):
        return RunError(f"{name} answers {_reply(error.smtp_code, error.smtp_error)}")
    return RunError(printable(f"can't reach {name}: {getattr(error, 'strerror', None) or error}"))


def _reply(code: int, text: bytes | str) -> str:
    return printable(excerpt(f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}", 200))
