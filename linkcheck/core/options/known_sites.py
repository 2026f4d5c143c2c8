"""The `[[known_sites]]` tables, built in or from the config file: rules for sites whose replies mislead."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from linkcheck.core.options import values as v


@dataclass(frozen=True)
class KnownSite:
    """A rule that applies when all its conditions hold. A condition holds if any of its values matches."""

    hosts: tuple[str, ...] = ()  # with their subdomains
    paths: tuple[str, ...] = ()  # the path with its query, where * stands for anything
    statuses: tuple[int, ...] = ()
    contains: tuple[str, ...] = ()  # text in the body, as it stands in the source
    means: str = ""
    says: str = ""  # the explanation shown in the result
    fragments: bool = True  # false where the site's scripts read the fragment


_PARSERS: dict[str, v.Parser[Any]] = {
    "hosts": v.several(v.domain),
    "paths": v.several(v.text),
    "statuses": v.several(v.integer(200, 999)),
    "contains": v.several(v.text),
    "means": v.one_of("gone", "parked", "bot_wall", "consent_wall", "login_required"),
    "says": v.text,
    "fragments": v.boolean,
}


def known_site(table: object) -> KnownSite:
    if isinstance(table, KnownSite):
        return table
    if not isinstance(table, Mapping):
        raise ValueError("must be a list of tables, each headed [[known_sites]]")
    parsed: dict[str, Any] = {}
    for key, value in table.items():
        if key not in _PARSERS:
            raise ValueError(f"an entry has the unknown key {key!r}; the keys are {', '.join(_PARSERS)}")
        try:
            if value != "":
                parsed[key] = _PARSERS[key](value)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
    site = KnownSite(**parsed)
    if not site.hosts:
        raise ValueError("an entry names no hosts")
    if not site.means and site.fragments:
        raise ValueError(f"the entry for {site.hosts[0]} needs `means`, or `fragments = false`")
    if any(not path.startswith(("/", "*")) for path in site.paths):
        raise ValueError(f"the paths for {site.hosts[0]} must start with / or *")
    return site
