"""Parsing and comparing URLs. Start with `parsing`; the most used names are exported here."""

from linkcheck.core.urls.parsing import (
    MAX_URL_LENGTH,
    InvalidUrlError,
    Location,
    has_public_ending,
    is_under_domain,
    is_web,
    looks_like_url,
    normalise,
    registrable_domain,
    resolve,
    split_fragment,
    unwrap,
)
from linkcheck.core.urls.userinfo import has_userinfo, without_password, without_userinfo

__all__ = [
    "MAX_URL_LENGTH",
    "InvalidUrlError",
    "Location",
    "has_public_ending",
    "has_userinfo",
    "is_under_domain",
    "is_web",
    "looks_like_url",
    "normalise",
    "registrable_domain",
    "resolve",
    "split_fragment",
    "unwrap",
    "without_password",
    "without_userinfo",
]
