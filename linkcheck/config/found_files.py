"""Restrictions on a file that linkcheck found in the working folder, and that the user did not name.

Such a file may have come with someone else's repository, so it is not trusted.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import DECLARATIONS, Options

# The options that such a file may set. This is an allowlist, so that a new option is refused by default.
HARMLESS = frozenset(
    """workers concurrency method connect_timeout timeout retries retry_backoff user_agent header cookie basic_auth
    max_page_size host_concurrency host_rate max_retry_after hosts exclude exclude_domain ignore_status
    certificate_days cache soft_404 not_found_phrase fragments known_sites depth max_pages internal_only subdomains
    include robots sitemaps sitemap include_view pattern_budget offline base_url exclude_path proxy_budget fail_on
    encoding suggest_moved unreachable_grace title append retention confirm_after webhook_format""".split()  # noqa: SIM905
)
PATHS = ("accepted", "baseline", "logo", "root_dir", "remap")  # allowed only if they point inside the folder


def require_inside_folder(name: str, flag: str) -> None:
    if _leaves_the_folder(name):
        raise UsageError(f"{name} is a symbolic link that leaves this folder. To trust it, name it: {flag} {name}")


def require_harmless(name: str, table: Mapping[str, object], variables: list[str]) -> None:
    """Raises if the file sets an unsafe option, or reads any `variables` from the environment."""
    if refused := [*_refusals(name, table), *(f"read the variable {each}" for each in variables)]:
        raise refusal(name, ", ".join(refused))


def refusal(name: str, action: str) -> UsageError:
    return UsageError(
        f"{name} was found in the working folder and not named, so it may not {action}. "
        f"If you trust it, name it: --config {name}, or LINKCHECK_CONFIG={name}"
    )


def _refusals(name: str, table: Mapping[str, object]) -> Iterator[str]:
    for key, value in table.items():
        option = key.replace("-", "_")
        if option in PATHS:
            parsed = getattr(Options().updated({key: value}, name), option)
            places = [rule.split(maxsplit=1)[1] for rule in parsed] if option == "remap" else [parsed]
            if any(map(_leaves_the_folder, places)):
                yield f"point {key} outside the folder"
            elif any("://" in place for place in places):
                yield f"point {key} at a URL"
        elif option in DECLARATIONS and option not in HARMLESS and value != getattr(Options, option):
            yield f"set {key}"


def _leaves_the_folder(place: str) -> bool:
    if place.lower().startswith("file:") or place.startswith("~"):
        return True
    path, folder = Path(os.path.realpath(place)), Path.cwd().resolve()
    return not path.is_relative_to(folder) or ".git" in path.relative_to(folder).parts  # git runs hooks from .git
