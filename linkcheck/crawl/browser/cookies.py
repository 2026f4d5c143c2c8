"""Handing the browser the cookies that our own client has taken, also those from redirects that it never sees."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

_HTTP_ONLY = "#HttpOnly_"


async def hand_over(jar: list[str], context: BrowserContext) -> None:
    """`jar` has libcurl's lines, in the Netscape format."""
    for line in jar:
        with suppress(Exception):  # the browser may refuse one, as it would from the site
            await context.add_cookies([_parsed(line)])


def _parsed(line: str) -> Any:
    domain, _, path, secure, expires, name, value = line.removeprefix(_HTTP_ONLY).split("\t")
    return {
        "name": name,
        "value": value,
        "domain": domain,
        "path": path,
        "expires": int(expires) or -1,
        "secure": secure == "TRUE",
        "httpOnly": line.startswith(_HTTP_ONLY),
    }
