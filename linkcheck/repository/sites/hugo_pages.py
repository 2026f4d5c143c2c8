"""Which files Hugo publishes, and at which addresses."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, cached_property

from linkcheck.core.documents import slugs
from linkcheck.repository import matching, site_config
from linkcheck.repository.site import Site
from linkcheck.repository.site_config import Table
from linkcheck.repository.sites.hugo_config import Settings, applies, lowered, tables
from linkcheck.repository.targets import OnDisk, unknowable
from linkcheck.repository.tree import ancestors, below, joined

FORMATS = (".md", ".markdown", ".mdown", ".html", ".htm", ".adoc", ".asciidoc", ".org", ".pdc", ".pandoc", ".rst")
_RENDERED_BEFORE = (".Rmd", ".Rmarkdown", ".qmd")  # by blogdown or Quarto
_TOKEN = re.compile(r":(\w+)(?:\[(\d{0,3}|last)(:?)(\d{0,3}|last)\])?")
_DATES = {"year": "%Y", "month": "%m", "day": "%d", "monthname": "%B"}
_NAMES = ("section", "sections", "title", "slug", "filename", "contentbasename")
_KNOWN_TOKENS = {*_DATES, *_NAMES, "slugorfilename", "slugorcontentbasename"}


def _first_date(matter: Table, *keys: str) -> datetime | None:
    return next(filter(None, (site_config.moment(matter.get(key)) for key in keys)), None)


def _sliced(names: list[str], token: re.Match[str]) -> list[str]:
    start, end = (-1 if each == "last" else int(each) if each else None for each in (token[2], token[4]))
    return names[start:end] if token[3] or start is None else names[start:][:1]


class HugoPages(Site):
    def configure(self) -> None:
        self.settings = settings = Settings(self.tree, self.folder, self.mark, self.load)
        self._own_matter, self._matter = cache(self._read_front_matter), cache(self._with_cascades)
        self._indexes = cache(self._find_indexes)
        self._is_ignored = matching.any_of(site_config.texts(settings.get("ignorefiles")))
        self.set_base(settings.text("baseurl"))
        self.output = [joined(self.folder, settings.text("publishdir", default="public"))]
        self.static += (joined(self.folder, name) for name in site_config.texts(settings.get("staticdir")))
        self.default = settings.text("defaultcontentlanguage", default="en").lower()
        self.languages = dict.fromkeys([self.default, *lowered(settings.get("languages"))])
        self.has_many_hosts = any(settings.text("languages", code, "baseurl") for code in self.languages)
        self._languages_of: dict[str, list[str]] = {}  # by content folder
        for code in self.languages:
            if name := settings.text("languages", code, "contentdir"):
                self._languages_of.setdefault(joined(self.folder, name), []).append(code)
        content = joined(self.folder, settings.text("contentdir", default="content"))
        self.content = dict.fromkeys([*self._languages_of, content], "")
        self._take_mounts()
        has_own_folder = any(self.default in codes for codes in self._languages_of.values())
        self._unused = content if has_own_folder and content not in self._languages_of else ""
        self.moved |= dict.fromkeys(["", *(self.languages if len(self.languages) > 1 else ())], "")
        self._taxonomies = site_config.texts([*lowered(settings.get("taxonomies")).values()]) or ["tags", "categories"]
        self.generated += (rf"(^|/){re.escape(name)}(/|$)" for name in self._taxonomies)
        self._permalinks = {code: [*self._permalink_rules(code)] for code in self.languages}
        for rule in (rule for rules in self._permalinks.values() for rule in rules):
            if not self._is_predictable(rule):
                pattern = site_config.text(rule.get("pattern")).strip("/")
                first, *others = map(re.escape, re.split(r"(?::\w+(?:\[[^][]*\])?)+", pattern))
                self.generated.append(f"(^|/){first}" + "".join(f"(?>.+?{each})" for each in others))

    def _take_mounts(self) -> None:
        for mount in tables(self.settings.get("module", "mounts")):
            kind, _, top = site_config.text(mount.get("target")).partition("/")
            folder = joined(self.folder, site_config.text(mount.get("source")))
            if kind == "content" and self.tree.is_folder(folder):
                if top and self.name_of(folder) == top:  # a part of the content, mounted once more
                    self._languages_of[folder] = self.languages_of(folder)
                self.content.setdefault(folder, top)
                listed = lowered(lowered(mount.get("sites")).get("matrix")).get("languages", mount.get("lang"))
                wanted = [each.lower() for each in site_config.texts(listed)] or [self.default]
                codes = (code for code in self.languages if any(matching.fits(code, each) for each in wanted))
                self._languages_of.setdefault(folder, []).extend(codes)
            elif kind in ("content", "static") and top:
                self.generated.append(f"^{re.escape(posixpath.splitext(top)[0])}")
            elif kind == "static":
                self.static.append(folder)

    def _permalink_rules(self, language: str) -> Iterator[Table]:
        """Permalinks are a list of rules, or patterns by section, or those by kind of page. The first rule wins."""
        given = self.settings.get("languages", language, "permalinks") or self.settings.get("permalinks")
        if isinstance(given, list):
            yield from tables(given)
        for key, value in lowered(given).items():
            usual = "term" if key in self._taxonomies else "page"
            kind, by_section = (key, lowered(value)) if isinstance(value, dict) else (usual, {key: value})
            for section, pattern in by_section.items():
                path = f"/{section},/{section}/**" if section.strip("/") else "/**"
                yield {"pattern": pattern, "target": {"kind": kind, "path": path}, "is_for_top": section == "/"}

    def _is_predictable(self, rule: Table) -> bool:
        """Not the pages of taxonomies, nor dates that may come from git."""
        tokens = {token[1] for token in _TOKEN.finditer(site_config.text(rule.get("pattern")))}
        sources = set(site_config.texts(self.settings.get("frontmatter", "date"))) - {":filename", ":default", "date"}
        target = lowered(rule.get("target"))
        is_of_pages = target.get("kind") not in ("term", "taxonomy") and not target.keys() - {"kind", "path"}
        return is_of_pages and tokens <= _KNOWN_TOKENS and not (sources and tokens & _DATES.keys())

    def is_page(self, path: str) -> bool:
        return path.endswith(FORMATS + _RENDERED_BEFORE) if self.content_of(path) else super().is_page(path)

    def front_matter(self, page: str) -> Table:
        return self._own_matter(page)

    def _read_front_matter(self, page: str) -> Table:
        """Hugo allows blank lines before the front matter, and a first key on the opening `+++` line."""
        head = re.sub(r"\A\+\+\+ *(?=\w)", "+++\n", self.head(page).lstrip())
        if head.startswith("{"):
            return lowered(site_config.parse(head.partition("\n}")[0] + "}", ".json"))
        return lowered(site_config.front_matter(head))

    def _with_cascades(self, page: str) -> Table:
        """The front matter, with what the configuration and the sections above hand down."""
        language = self.language(page)
        found: Table = {}
        above = [self.front_matter(index) for _, index in reversed(self._sections(page))]
        for cascade in (self.settings.get("cascade"), *(matter.get("cascade") for matter in above)):
            for rule in reversed(tables(cascade)):
                found |= rule if applies(rule, self._kind(page), self.logical_path(page), language) else {}
        dated = re.fullmatch(r"(\d{4}-\d\d-\d\d)[-_ ]*(.*)", posixpath.basename(self._name(page)))
        if dated and ":filename" in site_config.texts(self.settings.get("frontmatter", "date")):
            found |= {"date": dated[1], "slug": dated[2]}
        return found | self.front_matter(page)

    def languages_of(self, page: str) -> list[str]:
        """Its own language first. A folder that is mounted for others too fills the gaps in their translations."""
        suffix = os.path.splitext(os.path.splitext(page)[0])[1][1:].lower()
        codes = [suffix] if suffix in self.languages else self._languages_of.get(self.content_of(page) or "")
        return sorted(codes or [self.default], key=lambda code: code != self.default)

    def language(self, page: str) -> str:
        return self.languages_of(page)[0]

    def _stem(self, page: str) -> str:
        stem, suffix = os.path.splitext(name := os.path.splitext(os.path.basename(page))[0])
        return stem if suffix[1:].lower() in self.languages else name

    def _kind(self, page: str) -> str:
        return "page" if self._stem(page) != "_index" else "section" if self._name(page) else "home"

    def name_of(self, path: str) -> str:
        """The path within all of the content."""
        folder = self.content_of(path)
        return posixpath.join(self.content[folder], below(path, folder)).strip("/") if folder else ""

    def _name(self, page: str) -> str:
        folder, stem = self.name_of(os.path.dirname(page)), self._stem(page)
        return folder if stem in self.generator.indexes else posixpath.join(folder, stem)

    def logical_path(self, page: str) -> str:
        """What Hugo knows a page by, whatever its address and language."""
        return self._name(page).lower().replace(" ", "-")

    def _find_indexes(self, folder: str, stem: str) -> list[str]:
        paths = (joined(folder, name) for name in sorted(self.tree.listing(folder)) if name.startswith(stem + "."))
        return [path for path in paths if self.is_page(path) and self._stem(path) == stem]

    def _folders(self, path: str) -> list[str]:
        """The content folders around a file, the nearest first."""
        top = self.content_of(path) or path
        return [folder for folder in ancestors(os.path.dirname(path)) if len(folder) >= len(top)]

    def _sections(self, page: str) -> list[tuple[str, str]]:
        """The folders around a page that have an `_index` in its language, each with that file."""
        indexes = ((folder, index) for folder in self._folders(page) for index in self._indexes(folder, "_index"))
        return [(folder, index) for folder, index in indexes if self.language(index) == self.language(page)]

    def _bundle(self, path: str) -> list[str]:
        """The page that owns all files around this one, in each of its languages."""
        folders = (each for each in self._folders(path) if self.name_of(each) and not self._indexes(each, "_index"))
        return [[], *filter(None, (self._indexes(folder, "index") for folder in folders))][-1]

    def is_left_out(self, path: str) -> bool:
        folder = self.content_of(path)
        if super().is_left_out(path) or folder == self._unused or (folder and self._is_ignored(path)):
            return True
        matter = self._matter(path) if folder and self.is_page(path) else {}
        start = _first_date(matter, "publishdate", "pubdate", "published", "date")
        end, now = _first_date(matter, "expirydate", "unpublishdate"), datetime.now(UTC)
        held_back = {
            "builddrafts": site_config.is_on(matter.get("draft")),
            "buildfuture": start and start > now,
            "buildexpired": end and end < now,
        }
        return any(is_so and not self.settings.is_on(setting) for setting, is_so in held_back.items())

    def is_rendered(self, page: str) -> bool:
        """A page that is not may still be shown within others, so its links are read."""
        matter = self._matter(page)
        render = str(lowered(matter.get("build", matter.get("_build"))).get("render")).lower()
        is_headless = render in ("never", "link", "false") or site_config.is_on(matter.get("headless"))
        return not is_headless and page in (self._bundle(page) or [page])

    def pages(self) -> Iterator[str]:
        return filter(self.is_rendered, super().pages())

    def prefix(self, language: str) -> str:
        is_at_top = language == self.default and not self.settings.is_on("defaultcontentlanguageinsubdir")
        return "" if is_at_top or self.has_many_hosts else f"{language}/"

    def _in_address(self, text: str) -> str:
        def kept(sign: re.Match[str]) -> str:
            return sign[0] if unicodedata.category(sign[0]).startswith("M") else ""

        text = re.sub(r"[^\w\s./\\#+~@-]", kept, text)
        text = re.sub(" ?- ?| ", "-", " ".join(text.split()))
        text = slugs.without_accents(text) if self.settings.is_on("removepathaccents") else text
        return text if self.settings.is_on("disablepathtolower") else text.lower()

    def _of_name(self, name: str) -> str:
        return self._in_address(name if self.settings.is_on("disablepathtolower") else name.replace(" ", "-"))

    def _expanded(self, pattern: str, page: str) -> str:
        matter, name = self._matter(page), self._name(page)
        date = _first_date(matter, "date", "publishdate", "pubdate", "published", "lastmod", "modified") or datetime.min
        top = self.logical_path(page).partition("/")[0] if "/" in name or self._kind(page) != "page" else ""
        sections = [*(self.logical_path(index) for _, index in self._sections(page)), ""][0] or top
        slug, title, base = site_config.text(matter.get("slug")), str(matter.get("title", "")), posixpath.basename(name)
        file = base if self._kind(page) == "page" else ""
        values = {token: date.strftime(form) for token, form in _DATES.items()}
        values |= {"section": top, "title": title, "slug": slug or title, "filename": file, "contentbasename": base}
        values |= {"slugorfilename": slug or file, "slugorcontentbasename": slug or base}

        def value(token: re.Match[str]) -> str:
            is_sections = token[1] == "sections"
            text = "/".join(_sliced(sections.split("/"), token)) if is_sections else values.get(token[1], "")
            return self._in_address(text)

        return re.sub("/+", "/", _TOKEN.sub(value, pattern))

    def _path(self, page: str) -> str:
        """The address without its language and its ending."""
        kind, path, language = self._kind(page), self.logical_path(page), self.language(page)
        for rule in self._permalinks.get(language, ()):
            if applies(rule, kind, path, language) and not (rule.get("is_for_top") and "/" in path):
                return self._in_address(self._expanded(site_config.text(rule.get("pattern")), page)).strip("/")
        folder, last = posixpath.split(self._of_name(self._name(page)))
        slug = site_config.text(self._matter(page).get("slug")) if kind == "page" else ""
        return f"{folder}/{self._in_address(slug) or last}".strip("/")

    def addresses(self, page: str, name: str) -> list[str]:
        matter, language = self._matter(page), self.language(page)
        prefix, section = self.prefix(language), self.logical_path(page).partition("/")[0]
        is_ugly = self.settings.is_on("uglyurls") or self.settings.is_on("uglyurls", section)
        if url := self._expanded(site_config.text(matter.get("url")), page):
            own = url[1:] if url.startswith("/") else prefix + url
            own = own if "." in own else posixpath.join(own, "")
        elif (path := self._path(page)) and is_ugly and self._kind(page) == "page":
            own = f"{prefix}{path}.html"
        else:
            own = posixpath.join(prefix + path, "")
        found = [own]
        for alias in site_config.texts(matter.get("aliases")):
            start = prefix if alias.startswith("/") else posixpath.dirname(own.rstrip("/"))
            # Older releases don't put an alias from the root under the page's language.
            for each in (joined("/" + start, alias)[1:], *([alias.strip("/")] if alias.startswith("/") else ())):
                found.append(each if each.endswith(".html") else each + (".html" if is_ugly else "/"))
        found += (self.prefix(code) + own.removeprefix(prefix) for code in self.languages_of(page)[1:])
        return found + [f"{language}/{each}" for each in found if self.has_many_hosts]

    def addresses_of(self, path: str) -> list[str]:
        return super().addresses_of(path) if self.is_page(path) or not self.content_of(path) else self._copies(path)

    def _copies(self, path: str) -> list[str]:
        """A file that is no page is published beside the page or section that owns it, once for each language."""
        sections = (self._indexes(folder, "_index") for folder in self._folders(path))
        owners = self._bundle(path) or next(filter(None, sections), [])
        owners = sorted(owners, key=lambda each: self.language(each) != self.default)
        found = [
            posixpath.join(self.addresses_of(owner)[0].removesuffix(".html"), below(path, os.path.dirname(owner)))
            for owner in owners
            if self._name(owner) or "/" not in self.name_of(path)
        ]
        top, slash, rest = self.name_of(path).partition("/")
        return found or [self.prefix(self.language(path)) + (self._of_name(top) if slash else top) + slash + rest]

    @cached_property
    def _without_source(self) -> dict[str, OnDisk]:
        """By address: the files beside pages, and the list that each top-level folder with pages gets."""
        found = {}
        files = (path for folder in self.content for path in self.tree.files(folder))
        for path in (path for path in files if self.content_of(path) != self._unused):
            if path.endswith(".html") and not self.front_matter(path):
                found[self._copies(path)[0]] = unknowable(path, "Only older releases of Hugo copy it as it is.")
            if self.is_page(path):
                top, slash, _ = self.name_of(path).partition("/")
                around = (each for each in self._folders(path) if self.name_of(each) == top)
                folder = next(around, os.path.dirname(path))
                has_own = any(self.language(each) == self.language(path) for each in self._indexes(folder, "_index"))
                if slash and not has_own and not self._indexes(folder, "index"):
                    address = self.prefix(self.language(path)) + self._of_name(top)
                    found[address] = OnDisk(folder, detail="The section exists.")
            elif not (owners := self._bundle(path)) or not all(map(self.is_left_out, owners)):
                main, *others = self._copies(path)
                found |= dict.fromkeys(others, unknowable(path, "Only some builds copy it into each language."))
                found[main] = OnDisk(path)
        return found

    def at(self, source: str, address: str) -> OnDisk | None:
        found = super().at(source, address)
        if found and (self.is_page(found.path) or not self.content_of(found.path) or found.shows == ""):
            return found
        return self._without_source.get(address.removesuffix("index.html").rstrip("/"))
