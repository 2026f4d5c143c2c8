"""A user, password or token that is written into a URL, found also where that URL is malformed or stands in text."""

import re
from typing import Any

from linkcheck.core.text import with_each_text

# Within JSON, a login does not reach past the end of its string.
_IN_STRING = r'(?!"[,:\]}])'
_USER = rf"(?:{_IN_STRING}[^/?#:\[\n])*+"
_PASSWORD = rf"(?:{_IN_STRING}[^/?#\n])*"
# An unescaped / or # makes no valid URL, but the password is a secret all the same. Digits are a port.
_MALFORMED_PASSWORD = rf'(?![0-9]*(?:[/?#\s"]|$))(?:(?:{_IN_STRING}[^\n]){{0,300}}|(?:{_IN_STRING}\S)*)'
# A browser also takes no scheme, one slash, and backslashes.
_AFTER_SCHEME = r"(?:(?<=://)|(?<=^//)|(?<=:\\\\)|(?:(?<=http:/)|(?<=https:/))(?!/))"
USERINFO = re.compile(
    rf"{_AFTER_SCHEME}(?:{_USER}:(?:{_PASSWORD}|{_MALFORMED_PASSWORD})|(?:{_IN_STRING}[^/?#\s])*)@"
    r"|^(?!mailto:|sips?:|xmpp:)[\w.-]+:[^/\s]+@",
    re.I,
)
_LONGEST_NAME = 19  # a longer one may be a token


def has_userinfo(text: str) -> bool:
    return "@" in text and USERINFO.search(text) is not None


def without_userinfo(text: str) -> str:
    return USERINFO.sub("", text) if "@" in text else text


def without_password(text: str) -> str:
    """For whatever people read. Only the reports that programs and spreadsheets match by URL have it as given."""
    return USERINFO.sub(_masked, text) if "@" in text else text


def without_passwords(message: Any) -> Any:
    """For a whole JSON message, since a link's text may hold a password just as its URL may."""
    return with_each_text(message, without_password)


def _masked(login: re.Match[str]) -> str:
    """Many services take a token in the place of the name, and then no password or a dummy."""
    name, _, password = login[0][:-1].partition(":")
    if name == "git" and not password:
        return login[0]
    is_a_name = len(name) <= _LONGEST_NAME and password not in ("", "x", "X", "x-oauth-basic", "api_token")
    return f"{name}:***@" if is_a_name else "***@"
