"""Merging options. Flags override the environment, which overrides the config file."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linkcheck.config import found_files, scrapy_settings
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import DECLARATIONS, SECRET_OPTIONS, Options
from linkcheck.core.options.proxy_urls import proxy_url
from linkcheck.core.text import with_each_text

DEFAULT_FILE = "linkcheck.toml"
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_PORT = re.compile(r":[0-9]{1,5}(?:[:/,@\s]|$)")


def variable(option: str) -> str:
    return "LINKCHECK_REDIS_URL" if option == "redis" else f"LINKCHECK_{option.upper()}"


def load(
    given: Mapping[str, object],
    file: str | os.PathLike[str] | None = None,
    beneath: Mapping[str, object] | None = None,
) -> Options:
    """`beneath` holds the options from a Scrapy project's settings, which have the lowest priority."""
    options = Options().updated(beneath or {}, "Scrapy's settings")
    named = file or os.environ.get("LINKCHECK_CONFIG")
    found_include: tuple[str, ...] = ()
    if named or os.path.isfile(DEFAULT_FILE):
        path = Path(named or DEFAULT_FILE)
        if not named:
            found_files.require_inside_folder(DEFAULT_FILE, "--config")
        table = read_toml(path, "the config file")
        secrets = {key: value for key, value in table.items() if key.replace("-", "_") in SECRET_OPTIONS}
        if not named:
            found_files.require_harmless(DEFAULT_FILE, table, sorted(set(_VARIABLE.findall(repr(secrets)))))
        options = options.updated(with_proxy_list(table | expanded(secrets, path), path.parent), str(path))
        found_include = options.include if "include" in table and not named else ()
    for name, declared in DECLARATIONS.items():
        if (declared.flag or name != "hosts") and (value := os.environ.get(variable(name))):
            options = options.updated(with_proxy_list({name: value}), variable(name))
    options = options.updated(with_proxy_list(given))
    has_login = options.header or options.cookie or options.basic_auth
    if has_login and found_include and options.include is found_include:  # no flag or variable has replaced it
        raise found_files.refusal(DEFAULT_FILE, "set include for a signed-in crawl, where that can unlock actions")
    return options


def for_command(given: Mapping[str, object], file: str | None) -> Options:
    """Like `load`, but also reads SCRAPY_SETTINGS_MODULE. `Client` does not, since it may run inside that project."""
    options = load(given, file)
    if module := options.scrapy_settings or os.environ.get("SCRAPY_SETTINGS_MODULE"):
        beneath = scrapy_settings.as_options(scrapy_settings.read_module(module))
        return load(given, file, beneath | {"scrapy_settings": module})
    return options


def read_toml(path: Path, what: str) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"can't read {what} {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{what} {path} is not saved as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{what} {path} is not valid TOML: {error}") from None


def expanded(value: Any, path: Path) -> Any:
    """Replaces ${NAME} with the environment variable, so that secrets can stay out of the file."""

    def fill(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise UsageError(f"{path} uses the variable {match[1]}, which is not set")
        return os.environ[match[1]]

    return with_each_text(value, lambda text: _VARIABLE.sub(fill, text))


def with_proxy_list(given: Mapping[str, object], folder: Path = Path()) -> dict[str, object]:
    """Returns `given` with `proxies` as a list. A string there is a file to read, or else the proxies themselves."""
    named = given.get("proxies")
    if not isinstance(named, str | os.PathLike):
        return dict(given)
    path = folder / named
    if _PORT.search(str(named)) and not os.path.exists(path):
        return {**given, "proxies": re.split(r",?\s+|,(?=\w+://|[\w.-]+:[0-9]+)", str(named).strip())}
    try:
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        shown = "given" if "@" in str(named) else path  # a mistyped proxy may hold a password
        raise UsageError(f"can't read the proxy file {shown}: {error.strerror}") from None
    pool = []
    for number, line in enumerate(lines, 1):
        try:
            pool += [proxy_url(line)] if line.strip() and not line.lstrip().startswith("#") else []
        except ValueError as error:
            raise UsageError(f"{path}, line {number}: {error}") from None
    if not pool:
        raise UsageError(f"the proxy file {path} lists no proxy")
    return {**given, "proxies": pool}
