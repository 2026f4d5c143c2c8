"""robots.txt, read for our product token."""

from protego import Protego

AGENT = "linkcheck"
MAX_SIZE = 512_000  # RFC 9309 asks crawlers to read at least 500 KiB
_LONGEST_DELAY = 60.0


class Robots:
    def __init__(self, text: str) -> None:
        self._rules = Protego.parse(text)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, AGENT)

    @property
    def crawl_delay(self) -> float:
        delay = self._rules.crawl_delay(AGENT) or 0.0
        return min(delay, _LONGEST_DELAY) if delay > 0 else 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)
