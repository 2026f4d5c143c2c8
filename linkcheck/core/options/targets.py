"""Parsers for where messages go and how mail is sent. No error repeats a URL, which may hold a token."""

import re
from email.headerregistry import Address
from email.utils import parseaddr
from urllib.parse import unquote, urlsplit

from linkcheck.core.options import values
from linkcheck.core.text import excerpt

MAILTO = "mailto:"
_MAILBOX = re.compile(r"[\w!#$&'*+/=^`{|}~-]+(?:\.[\w!#$&'*+/=^`{|}~-]+)*@[\w-]+(?:\.[\w-]+)*")
_URL = re.compile(r"[a-z][a-z0-9]*://\S+", re.I)


def is_mail(target: str) -> bool:
    return target.startswith(MAILTO)


def target(value: object) -> str:
    """A mail address may also come without `mailto:`. Whether a URL is a chat service's is decided in `chat`."""
    given = values.text(value).strip()
    if given.lower().startswith(f"{MAILTO}//"):
        raise ValueError("give mail as mailto:ADDRESS, and the server with --smtp")
    if _URL.fullmatch(given):
        return given
    if "://" in given:
        raise ValueError("must be one URL, without spaces")
    return MAILTO + _mailbox(unquote(re.sub(f"(?i)^{MAILTO}", "", given)).strip())


def _mailbox(address: str) -> str:
    name, _, domain = address.rpartition("@")
    try:
        if _MAILBOX.fullmatch(address) and name.isascii() and ("." in domain or domain == "localhost"):
            return f"{name}@{domain.encode('idna').decode()}"
    except UnicodeError:
        pass
    raise ValueError(f"{excerpt(address)!r} is not one mail address, such as editor@example.com")


def owner_rule(value: object) -> str:
    words = values.text(value).strip().rsplit(maxsplit=1)
    if len(words) != 2:
        raise ValueError("must be a regular expression and where to send, with a space between")
    return f"{values.pattern(words[0])} {target(words[1])}"


def sender(value: object) -> str:
    """An address, with or without a name before it."""
    given = values.text(value).strip()
    name, address = parseaddr(given) if "<" in given else ("", given)
    return str(Address(name, addr_spec=_mailbox(address)))


def mail_server(value: object) -> str:
    url = values.text(value).strip()
    try:
        parts = urlsplit(url)
        is_whole = (
            parts.hostname and parts.port != 0 and parts.path in ("", "/") and not (parts.query or parts.fragment)
        )
    except ValueError:
        is_whole = False
    if not (is_whole and parts.scheme in ("smtp", "smtps")):
        raise ValueError("must be like smtp://USER:PASSWORD@HOST:587, with any / ? or # in the password as %2F %3F %23")
    return url
