"""robots.txt, read for the product token of our User-Agent."""

import re

from protego import Protego

MAX_SIZE = 512_000  # RFC 9309 asks crawlers to read at least 500 KiB
UNREADABLE = "# unreadable\nUser-agent: *\nDisallow: /"  # what RFC 9309 assumes where the server fails
_LONGEST_DELAY = 60.0
_TOKEN = re.compile(r"compatible; *([A-Za-z_-]+)|^(?!Mozilla/)([A-Za-z_-]+)")


def product_token(user_agent: str) -> str:
    """Our name in robots.txt. With a browser's User-Agent, the rules for "linkcheck" still apply."""
    match = _TOKEN.search(user_agent)
    return (match[1] or match[2]) if match else "linkcheck"


class Robots:
    def __init__(self, text: str, user_agent: str) -> None:
        self._rules, self._token = Protego.parse(text), product_token(user_agent)
        self.is_unreadable = text == UNREADABLE

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._token)

    @property
    def crawl_delay(self) -> float:
        delay = self._rules.crawl_delay(self._token) or 0.0
        return min(delay, _LONGEST_DELAY) if delay > 0 else 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)
