"""Translating Scrapy and scrapy-redis settings into the equivalent linkcheck options."""

import json
import os
import sys
from collections.abc import Mapping
from importlib import import_module
from typing import Any

from linkcheck.core.model.errors import UsageError

_SAME_AS = {
    "CONCURRENT_REQUESTS": "concurrency",
    "CONCURRENT_REQUESTS_PER_DOMAIN": "host_concurrency",
    "DEPTH_LIMIT": "depth",
    "DOWNLOAD_MAXSIZE": "max_page_size",
    "DOWNLOAD_TIMEOUT": "timeout",
    "RETRY_TIMES": "retries",
    "ROBOTSTXT_OBEY": "robots",
    "USER_AGENT": "user_agent",
}
_NO_SIZE_LIMIT = "2GB"


def read_module(name: str) -> dict[str, Any]:
    """Returns a settings module's values. Like `scrapy`, it also looks for the module in the working folder."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        module = import_module(name)
    except Exception as error:
        raise UsageError(f"can't import the Scrapy settings {name!r}: {type(error).__name__}: {error}") from None
    return {key: value for key, value in vars(module).items() if key.isupper()}


def as_options(settings: Mapping[str, Any]) -> dict[str, object]:
    given: dict[str, object] = {option: settings[name] for name, option in _SAME_AS.items() if name in settings}
    # To Scrapy, 0 means no limit.
    if given.get("depth") in (0, "0"):
        del given["depth"]
    if given.get("max_page_size") in (0, "0"):
        given["max_page_size"] = _NO_SIZE_LIMIT
    try:
        delay = float(settings.get("DOWNLOAD_DELAY") or 0)
    except ValueError:
        raise UsageError("DOWNLOAD_DELAY: must be a number") from None
    if delay > 0:
        given["host_rate"] = 1 / delay
    if settings.get("FEEDS"):
        given["workers"] = 1  # several workers would overwrite each other's feed file
    if any(name.startswith("REDIS_") for name in settings) and (url := _redis_url(settings)):
        given["redis"] = url
    return given


def _redis_url(settings: Mapping[str, Any]) -> str | None:
    from scrapy_redis.connection import SETTINGS_PARAMS_MAP  # this imports all of Scrapy

    from linkcheck.store import addresses

    parameters = settings.get("REDIS_PARAMS") or {}
    named = {key: settings[name] for name, key in SETTINGS_PARAMS_MAP.items() if settings.get(name)}
    return addresses.url_of(dict(json.loads(parameters) if isinstance(parameters, str) else parameters) | named)
