"""Recognising a redirect to a sign-in page."""

import re

from linkcheck.core.urls import Location
from linkcheck.core.verdicts.content import Content

_SIGN_IN = re.compile(
    r"(?:^|[/._-])(?:log[-_]?in|log[-_]?on|sign[-_]?in|sign[-_]?on|servicelogin|authwall|sso|saml2?|authorize|"
    r"anmelden|connexion|sessions?/new)(?:\.\w+)?(?:/|$)",
    re.I,
)
_SIGN_IN_HOST = re.compile(r"(?:login|signin|sso|auth|accounts?|id)\.")
_RETURN_URL = re.compile(r"(?:^|&)(?:next|continue|return\w*|redirect\w*|came_from|destination|service)=", re.I)


def _is_sign_in_url(location: Location) -> bool:
    return bool(_SIGN_IN.search(location.path) or _SIGN_IN_HOST.match(location.host))


def is_demanded(target: str, final_url: str, content: Content | None) -> bool:
    """Whether the link redirected to a sign-in page. A link that points straight at one does not count."""
    asked, landed = Location(target), Location(final_url)
    if asked.path.strip("/") == landed.path.strip("/") or _is_sign_in_url(asked):
        return False
    length = content.length if content else 0
    has_return_url = _RETURN_URL.search(landed.query) is not None
    if _is_sign_in_url(landed):
        return has_return_url or length < 1500
    # Many ordinary pages carry a sign-in box, so a password field counts only where there is little else.
    return content is not None and content.has_password_field and length < (1500 if has_return_url else 300)
