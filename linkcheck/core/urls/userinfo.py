"""Finding and hiding credentials in URLs, including malformed URLs and URLs inside other text."""

import re
from typing import Any

from linkcheck.core.text import with_each_text

# In JSON text, a match must not run past the end of the string.
_IN_STRING = r'(?!"[,:\]}])'
_USER = rf"(?:{_IN_STRING}[^/?#:\[\n])*+"
_PASSWORD = rf"(?:{_IN_STRING}[^/?#\n])*"
# A password with an unescaped / or # makes the URL invalid, but must still be hidden. Digits alone are a port.
_MALFORMED_PASSWORD = rf'(?![0-9]*(?:[/?#\s"]|$))(?:(?:{_IN_STRING}[^\n]){{0,300}}|(?:{_IN_STRING}\S)*)'
# Browsers also accept a missing scheme, a single slash and backslashes.
_AFTER_SCHEME = r"(?:(?<=://)|(?<=^//)|(?<=:\\\\)|(?:(?<=http:/)|(?<=https:/))(?!/))"
USERINFO = re.compile(
    rf"{_AFTER_SCHEME}(?:{_USER}:(?:{_PASSWORD}|{_MALFORMED_PASSWORD})|(?:{_IN_STRING}[^/?#\s])*)@"
    r"|^(?!mailto:|sips?:|xmpp:)[\w.-]+:[^/\s]+@",
    re.I,
)
_LONGEST_NAME = 19  # a longer one may be a token


def may_have_userinfo(text: str) -> bool:
    """Far quicker than the pattern on long JSON: past the text's start, a login has its scheme in its own string."""
    if "@" not in text:
        return False
    is_at_start = text.startswith("//") or USERINFO.match(text) is not None
    return is_at_start or any("@" in each and ":" in each for each in text.split('",'))


def has_userinfo(text: str) -> bool:
    return "@" in text and USERINFO.search(text) is not None


def without_userinfo(text: str) -> str:
    return USERINFO.sub("", text) if "@" in text else text


def without_password(text: str) -> str:
    """Masks passwords for display. Only reports whose rows are matched by URL keep the URL as given."""
    return USERINFO.sub(_masked, text) if "@" in text else text


def without_passwords(message: Any) -> Any:
    """Masks passwords in every string of a JSON message, since a link's text can hold one too."""
    return with_each_text(message, without_password)


def _masked(login: re.Match[str]) -> str:
    """Hides the user name too if it may be a token: many services take one there, with an empty or dummy password."""
    name, _, password = login[0][:-1].partition(":")
    if name == "git" and not password:
        return login[0]
    is_a_name = len(name) <= _LONGEST_NAME and password not in ("", "x", "X", "x-oauth-basic", "api_token")
    return f"{name}:***@" if is_a_name else "***@"
