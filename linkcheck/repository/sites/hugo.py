"""Links in a Hugo site. They are addresses, unless `ref` or a link hook looks them up as sources."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property
from urllib.parse import quote

from linkcheck.core.documents import slugs
from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.repository import site_config
from linkcheck.repository.sites.hugo_config import tables
from linkcheck.repository.sites.hugo_pages import FORMATS, HugoPages
from linkcheck.repository.targets import OnDisk, Reference, Target, missing, unknowable
from linkcheck.repository.tree import below, joined

_REF = re.compile(r"""^\{\{[<%] *(?:rel)?ref ++(?:path=)?["`]?((?<=["`])[^"`{}]*+|[^"`\s{}]*)["`]? *+[>%]\}\}""")
_ID_STYLES = {"github-ascii": "hugo-ascii", "blackfriday": "blackfriday"}
# What a hook must hold to do more with a link than to print it.
_LOOKS_UP = re.compile(r"GetPage|[Rr]esources|partial|[Rr]ef |\.md\b|replace|(?:rel|abs)(?:Lang)?URL|\.\./|Permalink")


def _brings_content(module: site_config.Table) -> bool:
    targets = (site_config.text(mount.get("target")) for mount in tables(module.get("mounts")))
    return "content" in site_config.text(module.get("path")) or any(each.startswith("content") for each in targets)


class Hugo(HugoPages):
    def configure(self) -> None:
        super().configure()
        settings, parser = self.settings, ("markup", "goldmark", "parser")
        kind = settings.text(*parser, "autoidtype") or settings.text(*parser, "autoheadingidtype")
        typographer = ("markup", "goldmark", "extensions", "typographer")
        is_plain = settings.is_on(*typographer, "disable") or settings.get(*typographer) in (False, "false")
        dashes = () if is_plain else ("dashes",)
        terms = ("terms",) if settings.is_on(*parser, "autodefinitiontermid") else ()
        style, extensions = _ID_STYLES.get(kind, "hugo"), (*self.dialect.extensions, *dashes, *terms)
        self.dialect = replace(self.dialect, slugs=(style,), extensions=extensions)
        within = joined(self.folder, settings.text("themesdir", default="themes"))
        themes = [joined(within, name) for name in site_config.texts(settings.get("theme"))]
        imports = tables(settings.get("module", "imports"))
        self._tops = [self.folder, *themes]
        self.static += (joined(theme, "static") for theme in themes)
        self._lacks_theme = bool(imports) or not all(map(self.tree.listing, themes))
        if self._lacks_theme:
            self.generated.append(r"^(?!.*\.(?:png|jpe?g|gif|pdf|html)$).*\.\w+$")  # its assets
        self.makes_pages = any(map(_brings_content, imports))
        self.adds_base = settings.is_on("canonifyurls") or settings.is_on("relativeurls")
        self._hook = cache(self._find_hook)
        self._as_written = cache(self._anchors_as_written)

    @cached_property
    def _layouts(self) -> list[str]:
        return [path for top in self._tops for path in self.tree.files(joined(top, "layouts"))]

    def _find_hook(self, kind: str) -> str:
        """What renders a "link" or an "image": Hugo's "embedded" hook, the site's "own", or "" if none changes it."""
        keys = ("markup", "goldmark", "renderhooks", kind)
        own = [self.tree.text(path) for path in self._layouts if f"render-{kind}" in os.path.basename(path)]
        use = self.settings.text(*keys, "useembedded", default="auto")
        if own and use != "always":
            return "own" if any(map(_LOOKS_UP.search, own)) else ""
        share_a_host = len(self.languages) > 1 and not self.has_many_hosts
        by_default = share_a_host or self.settings.is_on(*keys, "enabledefault")
        return "embedded" if use in ("always", "fallback") or (use == "auto" and by_default) else ""

    def _hook_for(self, reference: Reference) -> str:
        return "" if reference.is_markup else self._hook("image" if reference.element == "img" else "link")

    @cached_property
    def _may_rewrite_unseen(self) -> bool:
        """Whether layouts that are not here, or that edit a page's finished HTML, may change links."""
        edits = (re.search(r"replace[^\n]{0,200}\.md\b", self.tree.text(path)) for path in self._layouts)
        return self._lacks_theme or not self._layouts or any(edits)

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        if not (ref := _REF.match(target)):
            return target, element
        rest = target[ref.end() :]
        if rest[:1] in "#?":
            return ref[1] + rest, "doc"
        # The rest is added to the page's address, as a picture's name is to its section's.
        page = next(self._looked_up(source, ref[1], self.language(source)), None)
        return (quote(self.base + self.addresses_of(page)[0]) + rest, element) if page else (ref[1], "doc")

    def locate(self, source: str, reference: Reference) -> Target:
        hook, language = self._hook_for(reference), self.language(source)
        may_be_translated = reference.name.startswith("/") and (hook or self.has_many_hosts)
        if hook == "embedded" or reference.element == "doc":
            if path := next(self._looked_up(source, reference.name, language), None):
                return OnDisk(path)
        elif may_be_translated and (translated := self.at(source, language + reference.name)):
            return translated
        found = super().locate(source, reference)
        if not isinstance(found, OnDisk) or found.reason == "ok":
            return found
        path = next(self._candidates(source, reference), None)
        if path and found.reason == "not_found" and not self.may_link(source, reference, path):
            return missing(path, "The file exists, but Hugo does not publish it.")
        is_unsure = hook == "own" or (self._may_rewrite_unseen and not reference.is_markup)
        if (path or self._in_another_language(source, reference.name)) and is_unsure:
            return unknowable(path or found.path, "It works only if the site's theme rewrites it.")
        if path and found.reason == "not_found" and self.content_of(path):
            return missing(path, f"The file exists, but Hugo publishes it at {self.base}{self.addresses_of(path)[0]}.")
        return found

    def _in_another_language(self, source: str, name: str) -> bool:
        first, _, rest = (address := self._address(source, name) or "").partition("/")
        plain = rest if first in self.languages else address
        is_served = any(self.at(source, self.prefix(code) + plain) for code in (self.default, self.language(source)))
        return is_served or any(self._looked_up(source, name, self.default))

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        if reference.element == "doc" or self._hook_for(reference) == "own":
            yield from self._candidates(source, reference)

    def _candidates(self, source: str, reference: Reference) -> Iterator[str]:
        yield from self._looked_up(source, reference.name, self.language(source))
        yield from filter(self.tree.is_file, super().files_for(source, reference))

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        is_rendered = not (self.content_of(path) and self.is_page(path)) or self.is_rendered(path)
        return is_rendered and super().may_link(source, reference, path)

    def _looked_up(self, source: str, name: str, language: str) -> Iterator[str]:
        """The files that Hugo finds for a name: beside the page, from the top, or by a page's bare name."""
        name = name.removeprefix("./")
        beside = self.name_of(os.path.dirname(source))
        starts = [""] if name.startswith("/") else [beside] if name.startswith(".") else [beside, ""]
        for start in starts:
            yield from self._by_path.get((language, self._key(joined("/" + start, name))), ())
        same = self._by_path.get((language, self._key(name)), [])
        if "/" not in name and len({*map(self.logical_path, same)}) == 1:
            yield from same
        own = [self.by_file(source, name)] if os.path.basename(source).startswith(("index.", "_index.")) else []
        for path in (*own, *(joined(joined(top, "assets"), name) for top in self._tops)):
            if self.tree.is_file(path) and not self.is_page(path):
                yield path

    def _key(self, name: str) -> str:
        stem, ending = posixpath.splitext(name := name.lower().replace(" ", "-"))
        if ending in FORMATS:
            bare, language = posixpath.splitext(stem)
            name = bare if language[1:] in self.languages else stem
        return re.sub(r"(?<![^/])_?index$", "", name).rstrip("/") or "/"

    @cached_property
    def _by_path(self) -> dict[tuple[str, str], list[str]]:
        """Each language's pages, by their logical path and by its last part."""
        found = defaultdict(list)
        for page in sorted(self.pages(), key=lambda each: len(self.languages_of(each))):
            for key in ("/" + self.logical_path(page), posixpath.basename(self.logical_path(page))):
                for language in self.languages_of(page):
                    found[language, key].append(page)
        return found

    def adds_anchor(self, page: str, name: str) -> bool:
        return self.tree.is_folder(page) or super().adds_anchor(page, name)  # a template writes all of a section's list

    def may_respell(self, page: str, name: str, anchors: AnchorSet) -> bool:
        return name in self._as_written(page)

    def _anchors_as_written(self, page: str) -> set[str]:
        """Older releases made the anchor of a heading as it is written, with its markup."""
        headings = re.findall(r"(?m)^#{1,6} +([^\n{ ][^\n{]*)$", self.tree.text(page))
        return {slugs.slug(each, self.dialect.slugs[0]) for each in headings if re.search(r"--|[_<&]|\]\(", each)}

    def included(self, source: str, name: str) -> list[str]:
        return [each for path in super().included(source, name) for each in (path, f"{path}.md")]

    def not_found(self, source: str, reference: Reference, address: str | None) -> OnDisk:
        found = super().not_found(source, reference, address)
        if re.fullmatch(r"[\w-]+", reference.name) and reference.element == "a" and self._hook_for(reference) == "own":
            return unknowable(found.path, "The site's own rule for links may give this word a meaning.")
        if address and any(self.tree.is_file(joined(top, f"assets/{address}")) for top in self._tops):
            return unknowable(found.path, "It is among the assets, which are published only if a template uses them.")
        folder = os.path.dirname(found.path)
        is_among_written = not self.may_be_made(found.path, address, "." in os.path.basename(reference.name))
        while not is_among_written and self.content_of(folder) and below(folder, self.root):
            if self.tree.exists(joined(folder, "_content.gotmpl")):
                return found._replace(reason="generated", detail="It has no source, but a template there makes pages.")
            folder = os.path.dirname(folder)
        return found
