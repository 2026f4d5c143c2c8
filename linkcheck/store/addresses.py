"""Parsing and building Redis URLs. One URL holds all connection settings, so it can be passed to a worker process."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from redis.connection import parse_url

from linkcheck.core.model.errors import UsageError

_SENTINEL_URL = re.compile(
    r"(?P<scheme>rediss?)\+sentinel://(?P<login>[^/?#]*@)?(?P<hosts>[^/?#@]+)/(?P<service>[^/?#]+)(?P<rest>.*)", re.I
)
_PORT, _SENTINEL_PORT = 6379, 26379
# Settings that a URL may not override: the store needs raw bytes and RESP2, and controls its own retries.
_RESERVED_SETTINGS = (
    "decode_responses",
    "encoding",
    "encoding_errors",
    "protocol",
    "redis_cls",
    "retry",
    "retry_on_timeout",
    "retry_on_error",
)

Place = tuple[str, int]  # a host and a port
NO_HOST_NAME = "?"  # how a cluster that announces host names gives a node that has none


@dataclass(frozen=True)
class Address:
    """A server, which may be a cluster's node, or the Sentinels that know a service's primary.

    `settings` are redis-py keyword arguments.
    """

    settings: dict[str, Any] = field(repr=False)
    is_tls: bool = False
    service: str = ""
    sentinels: list[Place] = field(default_factory=list)
    sentinel_login: dict[str, str] = field(default_factory=dict, repr=False)
    cluster_nodes: list[Place] = field(default_factory=list)  # others to ask if that node does not answer


def parse(url: str) -> Address:
    try:
        if match := _SENTINEL_URL.fullmatch(url):
            return _behind_sentinels(match)
        settings = _settings(url)
        nodes = _places(settings.pop("cluster_nodes"), _PORT) if "cluster_nodes" in settings else []
        return Address(settings, url.lower().startswith("rediss:"), cluster_nodes=nodes)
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
    sentinels = _places(match["hosts"], _SENTINEL_PORT)
    return Address(settings, match["scheme"].lower() == "rediss", match["service"], sentinels, login)


def _places(listed: str, default_port: int) -> list[Place]:
    places = [urlsplit(f"//{host}") for host in listed.split(",")]
    if not all(place.hostname for place in places):
        raise ValueError("a server without a name")
    return [(str(place.hostname), place.port or default_port) for place in places]


def spelled(place: Place) -> str:
    host, port = place
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def with_cluster_nodes(url: str, nodes: Sequence[Place]) -> str:
    base, _, query = url.partition("?")
    named = [place for place in nodes if place[0] != NO_HOST_NAME]
    given = dict(parse_qsl(query)) | {"cluster_nodes": ",".join(map(spelled, named))}
    return f"{base}?{urlencode(given)}" if named else url


def url_of(settings: Mapping[str, Any]) -> str | None:
    """Builds a URL from redis-py keyword arguments, as scrapy-redis collects them. A `url` among them has priority."""
    given = {name: value for name, value in settings.items() if isinstance(value, str | int | float)}
    url, host, port = given.pop("url", None), given.pop("host", None), given.pop("port", _PORT)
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
