"""Verdicts that need no request: invalid, excluded and non-web URLs."""

from linkcheck.core import urls
from linkcheck.core.model.findings import Finding
from linkcheck.core.options.ignore import IgnorePolicy
from linkcheck.core.urls import routes


def screen_listed(given: str, ignore: IgnorePolicy, renders: bool = False) -> str | Finding:
    """The URL to fetch for a listed one, or the finding that makes fetching needless."""
    try:
        url = urls.normalise(given)
    except urls.InvalidUrlError as error:
        return screen_invalid(given, str(error), ignore)
    return screen(url, ignore) or routes.split(url, renders)[0]


def screen_invalid(text: str, fault: str, ignore: IgnorePolicy) -> Finding:
    excluded = ignore.url_reason(text)
    return Finding("excluded", excluded) if excluded else Finding("invalid_url", fault)


def screen(url: str, ignore: IgnorePolicy) -> Finding | None:
    if excluded := ignore.url_reason(url):
        return Finding("excluded", excluded)
    if urls.is_web(url):
        return None
    scheme = url.partition(":")[0]
    if scheme in _MISTYPED_SCHEMES:
        return Finding("invalid_url", f"The scheme {scheme}: looks like a mistyped http: or https:.")
    return Finding("unsupported_scheme", f"{scheme[:30]}: links are not checked.")


_MISTYPED_SCHEMES = frozenset(
    {"htp", "htps", "htt", "htts", "ttp", "ttps", "hhttp", "hhttps", "htttp", "htttps", "httpss"}
)
