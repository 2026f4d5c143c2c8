"""What the generators that run on Node.js have in common. A link in their pages is an address, and names no file."""

import os
import re
from dataclasses import replace
from functools import cached_property

from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.core.documents.scans import Dialect
from linkcheck.repository.site import FILE_ENDING, Site
from linkcheck.repository.site_heuristics import REPOSITORY_FILE
from linkcheck.repository.targets import OnDisk, Reference, unknowable

_PARAMETER = re.compile(r"\[(\.\.\.)?\w+\]")


def _letters(anchor: str) -> str:
    return re.sub("[^a-z]", "", anchor.lower())


class NodeSite(Site):
    adds_base = False  # `href` does, for the links that get it
    has_own_slugs = False  # whether code that we can't read turns headings into anchors
    _is_base_computed = False

    def read_base(self, setting: object) -> None:
        self.set_base(setting if isinstance(setting, str) else "/")
        self._is_base_computed = not isinstance(setting, str | None)

    def give_up_on_addresses(self) -> None:
        self.generator = replace(self.generator, has_own_addresses=True)

    def with_base(self, name: str) -> str:
        return self.base + name[1:] if name.startswith("/") else name

    def href(self, reference: Reference) -> str:
        is_bundled = reference.element != "a" and not (reference.name + "/").startswith(self.base)
        return self.with_base(reference.name) if is_bundled else reference.name

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        is_read_on_github = os.path.dirname(source) == self.top and REPOSITORY_FILE.search(source) is not None
        return reference.element != "a" or is_read_on_github

    def dialects_for(self, target: OnDisk) -> tuple[Dialect, ...]:
        unknown = (replace(self.dialect, slugs=("unknown",)),) if self.has_own_slugs else ()
        return super().dialects_for(target) + unknown

    def may_respell(self, page: str, name: str, anchors: AnchorSet) -> bool:
        return self.has_own_slugs and (False in anchors.by(str.isascii) or _letters(name) in anchors.by(_letters))

    def not_found(self, source: str, reference: Reference, address: str | None) -> OnDisk:
        found, name = super().not_found(source, reference, address), reference.name
        if name.startswith(("@", "~")) and reference.element != "a":
            return unknowable(found.path, "It begins with an alias of the site's bundler.")
        if self._is_base_computed and name.startswith("/") and self.at(source, name[1:].partition("/")[2] or name):
            return unknowable(found.path, "It may begin with the site's own path, which is computed.")
        bare = (address or "").removesuffix(".html").rstrip("/")
        if address is not None and any(route.fullmatch(bare) for route in self._routes):
            return unknowable(found.path, "A page with a parameter in its name may stand for it.")
        return found

    @cached_property
    def _routes(self) -> list[re.Pattern[str]]:
        """The addresses that pages such as `[name].md` and `[...path].astro` may have."""
        routes = set()
        for address in filter(_PARAMETER.search, self._pages):
            first, *others = _PARAMETER.split(address.removesuffix(".html").rstrip("/"))
            # All from the first parameter to the last is one wildcard, so that a match takes linear time.
            middle = ".*" if any(others[::2]) or others[2:] else "[^/]+"
            ending = "" if FILE_ENDING.search(others[-1]) else rf"(?!.*{FILE_ENDING.pattern})"
            routes.add(rf"{ending}(?:{re.escape(first)}{middle}{re.escape(others[-1])}|{re.escape(first.rstrip('/'))})")
        return [*map(re.compile, routes)]
