"""Which URLs and statuses the user does not want to hear about."""

from collections.abc import Iterable

from linkcheck.core import urls
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options import values
from linkcheck.core.options.patterns import is_found


class IgnorePolicy:
    """Regular expressions searched in the URL, domains with their subdomains, and statuses ("403", "500-599")."""

    def __init__(
        self,
        patterns: Iterable[str] | None = None,
        domains: Iterable[str] | None = None,
        status_ranges: Iterable[str | int] | None = None,
    ) -> None:
        try:
            self.patterns = tuple(map(values.pattern, _items(patterns)))
            self.domains = tuple(map(values.domain, _items(domains)))
            self.status_ranges = tuple(map(values.status_range, _items(status_ranges)))
        except ValueError as error:
            raise UsageError(str(error)) from None

    def url_reason(self, url: str) -> str | None:
        """Why the URL is ignored, if it is."""
        for pattern in self.patterns:
            if is_found(pattern, url):
                return f"It matches the excluded pattern {pattern}."
        if self.domains and urls.is_web(url):
            host = urls.Location(url).host
            for domain in self.domains:
                if urls.is_under_domain(host, domain):
                    return f"It is on the excluded domain {domain}."
        return None

    def status_reason(self, status: int) -> str | None:
        """Why the status is ignored, if it is."""
        for span in self.status_ranges:
            if int(span[:3]) <= status <= int(span[-3:]):
                return f"Status {status} is on the ignore list ({span})."
        return None


def _items(given: Iterable[object] | None) -> Iterable[object]:
    return [given] if isinstance(given, str) else given or ()
