"""Jekyll, as GitHub Pages runs it: a link may also name a page's source, and front matter is optional."""

import os
import posixpath
import re
from functools import cached_property

from linkcheck.repository import site_config
from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk, Reference
from linkcheck.repository.tree import below, joined

_SITE_ROOT = re.compile(r"^(?:\{\{-? *site\.(?:baseurl|url|github\.url) *-?\}\})+/?")
_FILTERED = re.compile(
    r"""^\{\{-? *['"]([^'"]*)['"] *\| *(?:relative_url|absolute_url|prepend: *site\.baseurl) *-?\}\}"""
)
_TAG = re.compile(r"""\{%-? *(link|post_url) +['"]?([^{}'"]+?)['"]? *-?%\}""")
_POST = re.compile(r"\d{4}-\d\d?-\d\d?-(.+)")


class Jekyll(Site):
    def configure(self) -> None:
        path = joined(self.folder, "_config.yaml" if self.mark.endswith(".yaml") else "_config.yml")
        self._config = config = self.load(path)
        source = joined(self.folder, site_config.text(config.get("source"), "."))
        self.set_base(site_config.text(config.get("baseurl")))
        self._style = site_config.text(config.get("permalink"), "date")
        collections: dict[str, site_config.Table] = {"posts": {}, **site_config.named(config.get("collections"))}
        within = joined(source, site_config.text(config.get("collections_dir"), "."))
        self.content = {source: ""} | {joined(within, f"_{name}"): name for name in collections}
        self._collections = collections
        excluded = site_config.texts(config.get("exclude"))
        self.left_out += (f"/{name.removeprefix('./').lstrip('/')}" for name in excluded)
        self.left_out += ("!_posts/", *(f"!{name}" for name in site_config.texts(config.get("include"))))
        plugins = " ".join(site_config.texts(config.get("plugins")) + site_config.texts(config.get("gems")))
        has_own_plugins = "_plugins" in self.tree.listing(source)
        self.makes_pages = has_own_plugins or bool(re.search("archives|page|polyglot|lang", plugins))
        if config.get("theme") or config.get("remote_theme"):
            self.generated.append(r"^assets/(?!.*\.(?:png|jpe?g|gif|pdf)$)")

    def is_part_of(self, outer: Site) -> bool:
        """A `_posts` folder inside another Jekyll site is no separate site: its parent folder is a category."""
        is_inside = outer is not self and outer.content_of(self.folder) is not None
        return self.mark.endswith("/_posts") and isinstance(outer, Jekyll) and is_inside

    def is_page(self, path: str) -> bool:
        may_be_one = path.endswith((".html", ".htm")) or self.content.get(self.content_of(path) or "")
        return path.endswith((".md", ".markdown")) or bool(may_be_one and self._has_front_matter(path))

    def _has_front_matter(self, path: str) -> bool:
        return self.tree.text(path, 10).startswith("---")

    def by_file(self, source: str, name: str) -> str:
        return joined(self.root if name.startswith("/") else os.path.dirname(source), name)

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        # A file without front matter is read on GitHub too, where every file can be reached.
        return super().may_link(source, reference, path) or not self._has_front_matter(source)

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        if tag := _TAG.search(target):
            path = joined(self.root, tag[2])
            if tag[1] == "post_url":
                posts = (page for page in self.pages() if os.path.splitext(page)[0].endswith("/" + tag[2].lstrip("/")))
                path = next(posts, joined(self.root, f"_posts/{tag[2]}.md"))
            elif not self.tree.exists(path):
                folders = (os.path.dirname(folder) for folder in self.content if folder != self.root)
                path = next(filter(self.tree.exists, (joined(folder, tag[2]) for folder in folders)), path)
            return os.path.relpath(path, os.path.dirname(source)) + target[tag.end() :], element
        target = _FILTERED.sub(
            lambda match: match[1] if "://" in match[1] else self.base + match[1].lstrip("/"), target
        )
        return _SITE_ROOT.sub(lambda _: self.base, target), element

    def included(self, source: str, name: str) -> list[str]:
        return [joined(self.root, f"_includes/{name}"), *super().included(source, name)]

    def addresses(self, page: str, name: str) -> list[str]:
        matter, folder = self.front_matter(page), self.content_of(page) or self.root
        collection = self.content.get(folder, "")
        path = posixpath.splitext(below(page, folder))[0]
        stem = posixpath.basename(path)
        pattern = (
            site_config.text(matter.get("permalink"))
            or self._default_permalink(page, collection)
            or site_config.text(self._collections.get(collection, {}).get("permalink"))
        )
        ending = "/" if self._style == "pretty" or self._style.endswith("/") else ".html"
        if pattern:
            slug = site_config.text(matter.get("slug"), stem)
            values = {"collection": collection, "path": path, "name": stem.lower(), "basename": stem}
            values |= {"title": slug, "slug": slug.lower(), "output_ext": ".html"}
            filled = re.sub(r":([a-z_]+)", lambda match: values.get(match[1], ""), pattern)
            own = [re.sub("/+", "/", filled).lstrip("/")]
            own += [own[0] + ".html", re.sub(r"(?<![^/])index(/|\.html)?$", "", own[0])]
        elif stem in self.generator.indexes:
            own = super().addresses(page, name)
        else:
            own = [posixpath.splitext(name)[0] + ending]
        moved = (old.lstrip("/").removesuffix("index.html") for old in site_config.texts(matter.get("redirect_from")))
        return [*own, *(each for old in moved for each in (old, old + "/", old + ".html"))]

    def _default_permalink(self, page: str, collection: str) -> str:
        found, listed = "", self._config.get("defaults")
        for entry in map(site_config.table, listed if isinstance(listed, list) else ()):
            scope = site_config.table(entry.get("scope"))
            is_of_type = site_config.text(scope.get("type")) in ("", collection or "pages")
            if is_of_type and below(page, self.root).startswith(site_config.text(scope.get("path")).partition("*")[0]):
                found = site_config.text(site_config.table(entry.get("values")).get("permalink"), found)
        return found

    def at(self, source: str, address: str) -> OnDisk | None:
        if found := super().at(source, address):
            return found
        # A post's address depends on its categories and the site's time zone, so match only the last segment.
        if post := self._posts.get(posixpath.basename(address.rstrip("/")).removesuffix(".html").lower()):
            return OnDisk(post)
        path = joined(self.root, address)
        if self.tree.is_folder(path) and not self._has_front_matter(source):
            return OnDisk(path, detail="The folder exists.", shows="")
        # GitHub Pages serves a project's site under the repository's name, even if the configuration omits that.
        name, _, rest = address.partition("/")
        is_project = self.base == "/" and name == os.path.basename(self.tree.repository_of(self.folder) or "")
        return super().at(source, rest) if name and is_project else None

    @cached_property
    def _posts(self) -> dict[str, str]:
        found = {}
        for page in self.pages():
            if dated := _POST.fullmatch(os.path.splitext(os.path.basename(page))[0]):
                for slug in (dated[1], site_config.text(self.front_matter(page).get("slug"), dated[1])):
                    found[slug.lower()] = found[re.sub(r"[\W_]+", "-", slug.lower())] = page
        return found
