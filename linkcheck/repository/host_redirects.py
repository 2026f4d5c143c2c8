"""The redirect rules of a static host, from `_redirects` or netlify.toml, applied as Netlify applies them."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from heapq import merge
from itertools import chain, takewhile, zip_longest
from urllib.parse import parse_qsl, quote, unquote

from linkcheck.core import urls
from linkcheck.repository import site_config
from linkcheck.repository.targets import Elsewhere, OnDisk, Target, missing, unknowable
from linkcheck.repository.tree import Tree

_WILDCARD = re.compile(r"(:[A-Za-z]\w*|/?\*)")
_STARS = {"*": "(.*?)", "/*": "(?:/|$)(.*?)"}
_STATUS = re.compile(r"([0-9]{3})(!?)")
_CLOUDFLARE_FILES = ("wrangler.toml", "wrangler.json", "wrangler.jsonc")
_NEEDS_SIGN_IN = (401, 403)
_MOST_HOPS = 10
_LONGEST_ADDRESS = 8000  # a rule that repeats its :splat makes it longer with each hop


@dataclass
class _Rule:
    start: str
    end: str
    status: int
    is_forced: bool  # whether it applies even where there is a file
    has_conditions: bool  # such as a language, a country or a role
    parameters: dict[str, str]  # what the query must have; a value may be a :placeholder

    def __post_init__(self) -> None:
        self.start = "/" + unquote(self.start).removeprefix("/")
        self._parts = _WILDCARD.split(self.start.rstrip("/"))
        self.is_exact = len(self._parts) == 1

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        pattern, stars_left = re.escape(self._parts[0]), self.start.count("*")
        for wildcard, literal, following in zip_longest(self._parts[1::2], self._parts[2::2], self._parts[3::2]):
            stars_left -= "*" in wildcard
            is_crowded = wildcard not in _STARS and following not in (None, *_STARS) and "/" not in literal
            piece = _STARS.get(wildcard, "([^/]+?)" if is_crowded else "([^/]+)") + re.escape(literal)
            # Backtracking over several stars, or over several placeholders between two slashes, would take too long.
            pattern += f"(?>{piece})" if stars_left or is_crowded else piece
        return re.compile(pattern if pattern.endswith("(.*?)") else pattern + "/?")

    @property
    def is_for_everyone(self) -> bool:
        """A rule that only lets readers with a role through to the same address leads nobody elsewhere."""
        return not self.has_conditions or self.end == self.start.replace("*", ":splat")

    def onward(self, address: str, query: str) -> str | None:
        """Where the rule sends a request, if it matches."""
        match = self._pattern.fullmatch(address)
        if not match or self._has_arrived(address):
            return None
        values: dict[str, str] = {}
        for wildcard, value in zip(self._parts[1::2], match.groups(), strict=True):
            values.setdefault(":splat" if "*" in wildcard else wildcard, value)
        given = dict(parse_qsl(query, keep_blank_values=True))
        for name, wanted in self.parameters.items():
            if name not in given or not (wanted.startswith(":") or given[name] == wanted):
                return None
            values[wanted] = given[name]
        names = sorted((name for name in values if name.startswith(":")), key=len, reverse=True)
        parts = re.split(f"({'|'.join(map(re.escape, names))})", self.end) if names else [self.end]
        return "".join(quote(values[part], errors="replace") if n % 2 else part for n, part in enumerate(parts))

    def _has_arrived(self, address: str) -> bool:
        """Netlify does not redirect by a rule such as `/* /en/:splat` again once the address is under /en."""
        if self.is_exact or self.status == 200:
            return False
        folder = self.end.removesuffix(":splat")
        is_inside = folder != self.end and f"{address}/".startswith(folder) and self._pattern.fullmatch(folder)
        return bool(is_inside) or address == self.end

    def fits_slashes(self, address: str) -> bool:
        """Whether a matching address also matches on Cloudflare, where a trailing slash makes a difference."""
        more = address.count("/") - self.start.count("/")
        return more >= 0 if "*" in self.start else more == 0


class HostRedirects:
    def __init__(self, tree: Tree, folders: Collection[str]) -> None:
        in_files = (_plain_rules(tree.text(os.path.join(folder, "_redirects"))) for folder in folders)
        in_settings = (_toml_rules(tree.text(os.path.join(folder, "netlify.toml"))) for folder in folders)
        self._rules = [rule for rule in chain(*in_files, *in_settings) if "://" not in rule.start]
        names = {name for folder in folders for each in (folder, tree.top_of(folder)) for name in tree.listing(each)}
        if "netlify.toml" in names:  # only Cloudflare matches a rule such as /*.html
            self._rules = [rule for rule in self._rules if not re.search(r"\*[^/]", rule.start)]
        self._exact: dict[str, list[int]] = defaultdict(list)  # like `_patterns`, it holds places in `_rules`
        self._patterns: list[int] = []
        for number, rule in enumerate(self._rules):
            (self._exact[rule.start.rstrip("/")] if rule.is_exact else self._patterns).append(number)
        self._is_on_cloudflare = "netlify.toml" not in names and not names.isdisjoint(_CLOUDFLARE_FILES)
        self._may_hide_files = self._is_on_cloudflare or any(rule.is_forced for rule in self._rules)

    def serve(self, address: str, query: str, found: OnDisk, file_at: Callable[[str], OnDisk]) -> Target:
        """What the host answers at an address. `found` is the file there, and `file_at` looks up other addresses."""
        if found.reason == "ok" and not self._may_hide_files:
            return found
        first, sets_fragment = found, False
        for _ in range(_MOST_HOPS):
            rule, onward, is_limited = self._first_match(address, query)
            is_hidden = rule is not None and self._hides_files(rule, address)
            if rule is None or not (is_hidden or (found.reason != "ok" and rule.status < 400)):
                if found.reason == "ok":
                    return found._replace(shows="") if sets_fragment else found
                led = " A redirect of the host leads there." if found is not first else ""
                limited = " The host redirects it only on a condition that not every reader meets." * is_limited
                return found._replace(detail=found.detail + led + limited)
            if rule.status >= 400:
                return missing(found.path, f"A rule of the host answers it with {rule.status}.")
            if urls.is_web(onward) or onward.startswith("//"):
                return Elsewhere(onward)
            if len(onward) > _LONGEST_ADDRESS:
                break
            path, _, own_query = onward.partition("#")[0].partition("?")
            address, query = "/" + unquote(path).removeprefix("/"), own_query or query
            sets_fragment |= "#" in onward
            if address.startswith("/.netlify/"):
                return unknowable(first.path, "A rule of the host hands it to a function.")
            found = file_at(address)
            if rule.status < 300:  # the host serves that file in place, and applies no further rule
                return first if found.path == first.path else found
        return OnDisk(first.path, "redirect_loop", "The host's redirects never end.")

    def _first_match(self, address: str, query: str) -> tuple[_Rule | None, str, bool]:
        """The first rule that holds for every reader, its target, and whether one with conditions came before it."""
        is_limited = False
        for number in merge(self._exact.get(address.rstrip("/"), ()), self._patterns):
            rule = self._rules[number]
            if (onward := rule.onward(address, query)) is not None:
                if rule.is_for_everyone:
                    return rule, onward, is_limited
                is_limited = True
        return None, "", is_limited

    def _hides_files(self, rule: _Rule, address: str) -> bool:
        if rule.is_forced:
            return rule.status not in _NEEDS_SIGN_IN
        return self._is_on_cloudflare and 300 <= rule.status < 400 and rule.fits_slashes(address)


def _plain_rules(text: str) -> Iterator[_Rule]:
    """Reads lines of the form `from [parameter=value…] to [status[!]] [Condition=value…]`."""
    for line in text.splitlines():
        start, *words = list(takewhile(lambda word: not word.startswith("#"), line.split())) or [""]
        query = list(takewhile(lambda word: "=" in word and not word.startswith(("/", "http:", "https:")), words))
        words = words[len(query) :]
        if words and _STATUS.fullmatch(words[0]):  # without a target, a rule leads to its own address
            words.insert(0, start.replace("*", ":splat"))
        conditions = [word for word in words[1:] if "=" in word and not word.lower().startswith("sign")]
        status = _STATUS.fullmatch(next((word for word in words[1:2] if "=" not in word), "301"))
        if words and status:
            parameters = dict(word.split("=", 1) for word in query)
            yield _Rule(start, words[0], int(status[1]), bool(status[2]), bool(conditions), parameters)


def _toml_rules(text: str) -> Iterator[_Rule]:
    tables = (site_config.parse(text, ".toml") or {}).get("redirects")
    for table in tables if isinstance(tables, list) else ():
        try:
            start, status = str(table["from"]), int(str(table.get("status", 301)))
            end = str(table.get("to", start.replace("*", ":splat")))
            parameters = {name: str(value) for name, value in table.get("query", {}).items()}
        except (KeyError, TypeError, ValueError, AttributeError):
            continue  # Netlify also skips a malformed rule
        yield _Rule(start, end, status, table.get("force") is True, bool(table.get("conditions")), parameters)
