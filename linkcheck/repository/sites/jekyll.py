"""Jekyll. On GitHub Pages, plugins let a link name a page's source, and make front matter optional."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, cached_property

from linkcheck.repository import matching, site_config
from linkcheck.repository.publishers import GitHub
from linkcheck.repository.site import Site
from linkcheck.repository.site_config import Table
from linkcheck.repository.sites import jekyll_permalinks as permalinks
from linkcheck.repository.targets import OnDisk, Reference, Target, missing, unknowable
from linkcheck.repository.tree import below, joined

_SITE_ROOT = re.compile(r"^(?:\{\{-? *site\.(?:baseurl|url|github\.url) *-?\}\})+/?")
_FILTERED = re.compile(
    r"""^\{\{-? *['"]([^'"]*)['"] *\| *(?:relative_url|absolute_url|prepend: *site\.baseurl) *-?\}\}"""
)
_TAG = re.compile(r"""\{%-? *(link|post_url) +['"]?([^{}'"]+?)['"]? *-?%\}""")
_MARKDOWN = (".md", ".markdown", ".mkd", ".mkdn", ".mkdown")
_NEED_FRONT_MATTER = ("readme", "license", "licence", "copying", "code_of_conduct", "contributing")


def _without_numbers(address: str) -> str:
    return re.sub(r"\d+", "0", address.removesuffix(".html").rstrip("/"))


class Jekyll(Site):
    adds_base = False

    def configure(self) -> None:
        path = joined(self.folder, "_config.yaml" if self.mark.endswith(".yaml") else "_config.yml")
        self._config = config = self.load(path)
        self._matter = cache(self._with_defaults)
        source = joined(self.folder, site_config.text(config.get("source"), "."))
        self.set_base(site_config.text(config.get("baseurl")))
        self._style = site_config.text(config.get("permalink"), "date")
        self._collections = site_config.named(config.get("collections"))
        self._collections["posts"] = self._collections.get("posts", {}) | {"output": True}
        self._within = joined(source, site_config.text(config.get("collections_dir"), "."))
        self.content = {source: ""} | {joined(self._within, f"_{name}"): name for name in self._collections}
        excluded = site_config.texts(config.get("exclude"))
        self.left_out += (f"/{name.removeprefix('./').lstrip('/')}" for name in excluded)
        self.left_out += ("!_posts/", *(f"!{name}" for name in site_config.texts(config.get("include"))))
        plugins = site_config.texts(config.get("plugins")) + site_config.texts(config.get("gems"))
        self.note_plugins(plugins)
        self.unknown_plugins += (own := self.tree.listing(joined(source, "_plugins")))
        self.makes_pages = bool(own or re.search("archives|page|polyglot|lang", " ".join(plugins)))
        gemfile = self.tree.text(joined(self.folder, "Gemfile")) or self.tree.text(joined(self.top, "Gemfile"))
        gems = re.findall(r"""(?m)^[ \t]*gem[ (]+["']([\w-]+)""", gemfile)
        self._is_on_github = "github-pages" in gems or "jekyll" not in gems
        self._plugins = {*plugins, *gems}
        if config.get("theme") or config.get("remote_theme"):
            self.generated.append(r"^assets/(?!.*\.(?:png|jpe?g|gif|pdf)$)")
        if site_config.text(config.get("markdown"), "kramdown").lower() != "kramdown":
            self.dialect = replace(self.dialect, slugs=("github",), extensions=("liquid",))
        elif site_config.table(config.get("kramdown")).get("input") in ("kramdown", "Kramdown"):
            extensions = (*self.dialect.extensions, "unparsed-headings")
            self.dialect = replace(self.dialect, slugs=("kramdown",), extensions=extensions)

    def is_part_of(self, outer: Site) -> bool:
        """A `_posts` folder inside another Jekyll site is no separate site: its parent folder is a category."""
        is_inside = outer is not self and outer.content_of(self.folder) is not None
        return self.mark.endswith("/_posts") and isinstance(outer, Jekyll) and is_inside

    def _collection(self, path: str) -> str:
        return "posts" if "/_posts/" in path[len(self.folder) :] else self.content.get(self.content_of(path) or "", "")

    def _has_front_matter(self, path: str) -> bool:
        return self.tree.text(path, 10).startswith("---")

    def is_page(self, path: str) -> bool:
        may_be_one = path.endswith((".html", ".htm")) or self._collection(path)
        return path.endswith(_MARKDOWN) or bool(may_be_one and self._has_front_matter(path))

    def _with_defaults(self, page: str) -> Table:
        """The front matter over the configuration's defaults, of which those with the longest path win."""
        path = below(page, self._within if self._collection(page) else self.root)
        listed, found = self._config.get("defaults"), []
        for entry in map(site_config.table, listed if isinstance(listed, list) else ()):
            scope = site_config.table(entry.get("scope"))
            start, kind = site_config.text(scope.get("path")).lstrip("/"), site_config.text(scope.get("type"))
            if kind in ("", self._collection(page) or "pages") and matching.fits(path, start + "*"):
                found.append(((len(start), bool(kind)), site_config.table(entry.get("values"))))
        found.sort(key=lambda entry: entry[0])
        return {key: value for _, values in found for key, value in values.items()} | self.front_matter(page)

    def is_left_out(self, path: str) -> bool:
        if super().is_left_out(path):
            return True
        if not self.content_of(path) or not self.is_page(path):
            return False
        date = permalinks.date_of(path, self._matter(path)) if self._collection(path) else None
        shows_future = site_config.is_on(self._config.get("future", self._is_on_github))
        is_early = date and date > datetime.now(UTC) and not shows_future
        is_withheld = str(self._matter(path).get("published")).lower() in ("false", "no")
        return bool(is_early or (is_withheld and not site_config.is_on(self._config.get("unpublished"))))

    def _is_written(self, path: str) -> bool:
        """A collection without output may still be shown within other pages, so its links are read."""
        name = self._collection(path)
        is_misnamed = name == "posts" and not permalinks.DATED.match(os.path.basename(path))
        return not name or (site_config.is_on(self._collections[name].get("output")) and not is_misnamed)

    def pages(self) -> Iterator[str]:
        return filter(self._is_written, super().pages())

    def addresses(self, page: str, name: str) -> list[str]:
        matter, collection = self._matter(page), self._collection(page)
        copies = [] if self._has_front_matter(page) or collection == "posts" else [name]
        collection = "" if copies else collection  # the plugin that renders it takes it for a plain page
        path = posixpath.splitext(below(page, (collection and self.content_of(page)) or self.root))[0]
        folder, stem = posixpath.split(path)
        takes_all = site_config.is_on(site_config.table(self._config.get("readme_index")).get("with_frontmatter"))
        if stem.lower() == "readme" and (copies or (takes_all and not collection)) and not self._has_index(page):
            return [posixpath.join(folder, ""), *copies]
        is_included = below(page, self.root) in site_config.texts(self._config.get("include"))
        if copies and stem.lower() in _NEED_FRONT_MATTER and not is_included:
            return copies
        pattern = site_config.text(matter.get("permalink"), self._collections.get(collection, {}).get("permalink", ""))
        if collection:
            zone = site_config.text(self._config.get("timezone"))
            own = permalinks.of_document(site_config.text(pattern), self._style, collection, path, matter, zone)
        else:
            own = permalinks.of_page(pattern, self._style, path)
        moved = (permalinks.as_served(old) for old in site_config.texts(matter.get("redirect_from")))
        return [own, *copies, *moved]

    def _has_index(self, page: str) -> bool:
        return any(name.startswith("index.") for name in self.tree.listing(os.path.dirname(page)))

    def by_file(self, source: str, name: str) -> str:
        return joined(self.root if name.startswith("/") else os.path.dirname(source), name)

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        options = site_config.table(self._config.get("relative_links"))
        is_covered = not self._collection(source) or site_config.is_on(options.get("collections"))
        is_rewritten = is_covered and site_config.is_on(options.get("enabled", True)) and not reference.is_markup
        # A file without front matter is read on GitHub too.
        if reference.element == "doc" or is_rewritten or not self._has_front_matter(source):
            yield self.by_file(source, reference.name)

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        return (self._is_written(path) and not self.is_left_out(path)) or not self._has_front_matter(source)

    def locate(self, source: str, reference: Reference) -> Target:
        found = super().locate(source, reference)
        if self._is_on_github or not isinstance(found, OnDisk) or found.reason != "ok" or reference.element == "doc":
            return found
        plugin = self._plugin_needed(source, reference.name, found.path)
        if not plugin or plugin in self._plugins or not self._has_front_matter(source):
            return found
        detail = f"The file exists, but this link to it works only with the plugin {plugin}, which GitHub Pages adds."
        return (missing if self._is_built_with_its_gemfile else unknowable)(found.path, detail)

    def _plugin_needed(self, source: str, name: str, path: str) -> str:
        address = self._address(source, name)
        if address is None or not self._answer(source, address, ""):
            return "jekyll-relative-links"
        is_bare = self.is_page(path) and not self._has_front_matter(path) and self._collection(path) != "posts"
        if not is_bare or address.endswith(_MARKDOWN):
            return ""
        return "jekyll-readme-index" if "readme." in os.path.basename(path).lower() else "jekyll-optional-front-matter"

    @cached_property
    def _is_built_with_its_gemfile(self) -> bool:
        """Otherwise GitHub Pages may build the branch, with its own plugins."""
        workflows = map(self.tree.text, self.tree.files(joined(self.top, ".github/workflows")))
        return self._is_on_netlify or any("jekyll build" in each and "deploy-pages" in each for each in workflows)

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        if tag := _TAG.search(target):
            path = joined(self.root, tag[2])
            if tag[1] == "post_url":
                posts = self._posts.get(posixpath.basename(tag[2]), ())
                named = (each for each in posts if tag[2] in each or tag[2] in each.replace("/_posts", ""))
                path = next(named, joined(self.root, f"_posts/{tag[2]}.md"))
            elif not self.tree.exists(path) and self.tree.exists(joined(self._within, tag[2])):
                path = joined(self._within, tag[2])
            return os.path.relpath(path, os.path.dirname(source)) + target[tag.end() :], "doc"
        target = _FILTERED.sub(
            lambda match: match[1] if "://" in match[1] else self.base + match[1].lstrip("/"), target
        )
        return _SITE_ROOT.sub(lambda _: self.base, target), element

    def included(self, source: str, name: str) -> list[str]:
        return [joined(self.root, f"_includes/{name}"), *super().included(source, name)]

    def at(self, source: str, address: str) -> OnDisk | None:
        found = super().at(source, address)
        if found and (self.is_page(found.path) or not self.content_of(found.path)):
            return found
        is_at_its_address = found and self.addresses_of(found.path)[0].startswith(address.rstrip("/"))
        if found and is_at_its_address and self.may_link(source, Reference(address), found.path):
            return found
        path = joined(self.root, address)
        if self.tree.is_folder(path) and not self._has_front_matter(source):
            return GitHub(self.tree, self.top).folder(path)
        # GitHub Pages serves a project's site under the repository's name, even if the configuration omits that.
        name, _, rest = address.partition("/")
        is_project = self.base == "/" and name == os.path.basename(self.tree.repository_of(self.folder) or "")
        return super().at(source, rest) if name and is_project else None

    def not_found(self, source: str, reference: Reference, address: str | None) -> OnDisk:
        found = super().not_found(source, reference, address)
        if address and _without_numbers(address) in self._timed_posts:
            return unknowable(found.path, "The post's day depends on the time zone in which the site is built.")
        return found

    @cached_property
    def _posts(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for page in self.pages():
            if self._collection(page) == "posts":
                found.setdefault(os.path.splitext(os.path.basename(page))[0], []).append(page)
        return found

    @cached_property
    def _timed_posts(self) -> set[str]:
        """The addresses of posts that have a time of day."""
        posts = (page for same in self._posts.values() for page in same if ":" in str(self._matter(page).get("date")))
        return {_without_numbers(self.addresses_of(page)[0]) for page in posts}
