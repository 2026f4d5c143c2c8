"""Parsing and building Redis URLs. One URL holds all connection settings, so it can be passed to a worker process."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from redis.connection import parse_url

from linkcheck.core.model.errors import UsageError

_SENTINEL_URL = re.compile(
    r"(?P<scheme>rediss?)\+sentinel://(?P<login>[^/?#]*@)?(?P<hosts>[^/?#@]+)/(?P<service>[^/?#]+)(?P<rest>.*)", re.I
)
_SENTINEL_PORT = 26379
# Settings that a URL may not override: the store needs raw bytes and RESP2, and controls its own retries.
_RESERVED_SETTINGS = (
    "decode_responses",
    "encoding",
    "encoding_errors",
    "protocol",
    "retry",
    "retry_on_timeout",
    "retry_on_error",
)


@dataclass(frozen=True)
class Address:
    """One Redis server, or the Sentinels that know a service's primary. `settings` are redis-py keyword arguments."""

    settings: dict[str, Any] = field(repr=False)
    is_tls: bool = False
    service: str = ""
    sentinels: list[tuple[str, int]] = field(default_factory=list)
    sentinel_login: dict[str, str] = field(default_factory=dict, repr=False)


def parse(url: str) -> Address:
    try:
        if match := _SENTINEL_URL.fullmatch(url):
            return _behind_sentinels(match)
        return Address(_settings(url), url.lower().startswith("rediss:"))
    except (ValueError, TypeError):
        raise UsageError(
            "the Redis URL must look like redis://[:password@]host:6379/0, rediss://, unix:// or "
            "redis+sentinel://[:password@]host:26379,host:26379/service"
        ) from None


def _settings(url: str) -> dict[str, Any]:
    parsed: dict[str, Any] = parse_url(url)  # type: ignore[no-untyped-call]
    return {name: value for name, value in parsed.items() if name not in (*_RESERVED_SETTINGS, "connection_class")}


def _behind_sentinels(match: re.Match[str]) -> Address:
    settings = _settings(f"{match['scheme']}://{match['login'] or ''}{match['rest']}")
    login = {
        name: settings.pop(f"sentinel_{name}") for name in ("username", "password") if f"sentinel_{name}" in settings
    }
    places = [urlsplit(f"//{host}") for host in match["hosts"].split(",")]
    if not all(place.hostname for place in places):
        raise ValueError("a Sentinel without a name")
    sentinels = [(str(place.hostname), place.port or _SENTINEL_PORT) for place in places]
    return Address(settings, match["scheme"].lower() == "rediss", match["service"], sentinels, login)


def url_of(settings: Mapping[str, Any]) -> str | None:
    """Builds a URL from redis-py keyword arguments, as scrapy-redis collects them. A `url` among them has priority."""
    given = {name: value for name, value in settings.items() if isinstance(value, str | int | float)}
    url, host, port = given.pop("url", None), given.pop("host", None), given.pop("port", 6379)
    socket_path, is_tls = given.pop("unix_socket_path", None), given.pop("ssl", False)
    if not url and socket_path:
        url = f"unix://{quote(str(socket_path))}"
    elif not url and host:
        host = f"[{host}]" if ":" in str(host) else host
        url = f"{'rediss' if is_tls else 'redis'}://{host}:{port}"
    if not url:
        return None
    address = parse(str(url))
    added = {
        name: value
        for name, value in given.items()
        if name not in (*address.settings, *_RESERVED_SETTINGS) and (address.is_tls or not name.startswith("ssl_"))
    }
    base, _, query = str(url).partition("?")
    query = urlencode([*parse_qsl(query), *added.items()])
    return f"{base}?{query}" if query else base


def public_name(url: str) -> str:
    """The URL without the password, which may stand before an @ or in the query."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{re.split('[?#]', rest.rpartition('@')[2])[0]}" if rest else "the given URL"
