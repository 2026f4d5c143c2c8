"""Hugo. A link may also name a page's source, since many themes turn such links into addresses."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from linkcheck.repository import site_config
from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk, Reference, unknowable
from linkcheck.repository.tree import below, joined

_REF = re.compile(r"""^\{\{[<%] *(?:rel)?ref +(?:path=)?["`]?([^"`\s{}]*)["`]? *[>%]\}\}""")
_CONFIGURATION = (".toml", ".yaml", ".yml", ".json")


def _lowered(value: object) -> site_config.Table:
    return {key.lower(): each for key, each in site_config.table(value).items()}


def _tables(value: object) -> list[site_config.Table]:
    return [*map(_lowered, value)] if isinstance(value, list) else []


def _brings_content(module: site_config.Table) -> bool:
    targets = (site_config.text(mount.get("target")) for mount in _tables(module.get("mounts")))
    return "content" in site_config.text(module.get("path")) or any(each.startswith("content") for each in targets)


def _uses_embedded_hook(config: site_config.Table, languages: dict[str, site_config.Table]) -> bool:
    """Whether Hugo's built-in link hook resolves links as pages. It does by default if languages share a host."""
    hook = config
    for key in ("markup", "goldmark", "renderhooks", "link"):
        hook = _lowered(hook.get(key))
    if (use := site_config.text(hook.get("useembedded"), "auto")) != "auto":
        return use != "never"
    share_a_host = len(languages) > 1 and not any("baseurl" in each for each in languages.values())
    return site_config.is_on(hook.get("enabledefault", share_a_host))


def _key(path: str) -> str:
    return re.sub(r"(/_?index)?((\.[a-z-]{2,5})?\.(md|markdown|html|adoc))?$", "", path.lower())


class Hugo(Site):
    def configure(self) -> None:
        config = self._read_configuration()
        self.set_base(site_config.text(config.get("baseurl")))
        self.output = [joined(self.folder, site_config.text(config.get("publishdir"), "public"))]
        self.static += (joined(self.folder, name) for name in site_config.texts(config.get("staticdir")))
        self._keeps_case = site_config.is_on(config.get("disablepathtolower"))
        self._is_ugly = site_config.is_on(config.get("uglyurls"))
        languages = {code: _lowered(each) for code, each in _lowered(config.get("languages")).items()}
        default = site_config.text(config.get("defaultcontentlanguage"), "en").lower()
        self._languages = {*languages, default}
        self._language_of = {
            joined(self.folder, each["contentdir"]): code
            for code, each in sorted(languages.items(), key=lambda entry: entry[0] != default)
            if site_config.text(each.get("contentdir"))
        }
        self._default = default
        self._has_embedded_hook = _uses_embedded_hook(config, languages)
        content = joined(self.folder, site_config.text(config.get("contentdir"), "content"))
        self.content = dict.fromkeys([*self._language_of, content], "")
        module = _lowered(config.get("module"))
        self._take_mounts(module.get("mounts"))
        self._themes = [joined(self.folder, f"themes/{name}") for name in site_config.texts(config.get("theme"))]
        if module.get("imports") or not all(map(self.tree.listing, self._themes)):
            self.generated.append(r"^(?!.*\.(?:png|jpe?g|gif|pdf|html)$).*\.\w+$")  # a missing theme's assets
        self.makes_pages = any(map(_brings_content, _tables(module.get("imports"))))
        taxonomies = site_config.texts([*_lowered(config.get("taxonomies")).values()])
        self.generated += (rf"(^|/){re.escape(name)}(/|$)" for name in taxonomies)
        permalinks = _lowered(config.get("permalinks"))
        for pattern in site_config.texts([*permalinks.values(), *_lowered(permalinks.get("page")).values()]):
            dated = re.sub(r":(?:year|month|day)\b", "[0-9]+", re.escape(pattern.strip("/")))
            self.generated.append("(^|/)" + re.sub(r":\w+(?:\\\[.*?\])?", ".+", dated))

    def _read_configuration(self) -> site_config.Table:
        config = {} if self.tree.is_folder(self.mark) else _lowered(self.load(self.mark))
        folder = joined(self.folder, "config/_default")
        for name in sorted(name for name in self.tree.listing(folder) if name.endswith(_CONFIGURATION)):
            key, *middle, _ = name.split(".")
            table = _lowered(self.load(joined(folder, name)))
            if key == "languages" and middle:
                table = {**site_config.table(config.get(key)), middle[0]: table}
            config |= table if key in ("hugo", "config") else {key: table.get(key, table)}
        return config

    def _take_mounts(self, mounts: object) -> None:
        for mount in _tables(mounts):
            kind, _, top = site_config.text(mount.get("target")).partition("/")
            folder = joined(self.folder, site_config.text(mount.get("source")))
            if kind == "content" and self.tree.is_folder(folder):
                self.content.setdefault(folder, top)
                self._language_of.setdefault(folder, site_config.text(mount.get("lang"), self._default))
            elif kind in ("content", "static") and top:
                self.generated.append(f"^{re.escape(posixpath.splitext(top)[0])}")
            elif kind == "static":
                self.static.append(folder)

    def is_page(self, path: str) -> bool:
        is_other_format = path.endswith((".html", ".adoc", ".org", ".pdc")) and self.content_of(path) is not None
        return is_other_format or super().is_page(path)

    def front_matter(self, page: str) -> site_config.Table:
        """Hugo allows blank lines before the front matter, and a first key on the opening `+++` line."""
        return site_config.front_matter(re.sub(r"\A\+\+\+ *(?=\w)", "+++\n", self.head(page).lstrip()))

    def _language(self, page: str) -> str:
        suffix = os.path.splitext(os.path.splitext(page)[0])[1][1:].lower()
        of_folder = self._language_of.get(self.content_of(page) or "", self._default)
        return suffix if suffix in self._languages else of_folder

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        return (ref[1] + target[ref.end() :], "doc") if (ref := _REF.match(target)) else (target, element)

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        name, language = reference.name, self._language(source)
        is_hooked = (self._has_embedded_hook or self._has_link_hook) and not reference.is_markup
        asks_hugo = reference.element == "doc" or is_hooked
        is_also_from_top = asks_hugo and not name.startswith(".." if is_hooked and self._has_embedded_hook else ".")
        for each in [name, "/" + name] if is_also_from_top else [name]:
            for path in super().files_for(source, reference._replace(name=each)):
                yield from (re.sub(r"\.md$", f".{language}.md", path), path, path.removesuffix(".md") + "/index.md")
            if asks_hugo:
                yield from self._by_key.get(_key(self.by_file(source, each)), ())
        if reference.element == "doc" and "/" not in name:
            yield from self._by_key.get(_key(name), ())

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        """Pages by lower-case path and by bare name, the two ways in which Hugo looks them up."""
        found = defaultdict(list)
        for page in self.pages():
            for key in (_key(page), os.path.basename(_key(page))):
                found[key].append(page)
        return found

    def addresses(self, page: str, name: str) -> list[str]:
        matter, language = _lowered(self.front_matter(page)), self._language(page)
        folder, stem = posixpath.split(posixpath.splitext(name)[0].removesuffix("." + language))
        if stem == "index" and matter.get("slug"):
            folder = posixpath.dirname(folder)
        slug = matter.get("slug") if stem != "_index" else ""
        last = site_config.text(slug, "" if stem in self.generator.indexes else stem)
        own = re.sub(r"\s+", "-", posixpath.join(folder, last, ""))
        own = own if self._keeps_case else own.lower()
        own = own.rstrip("/") + ".html" if self._is_ugly and last else own
        if url := site_config.text(matter.get("url")).lstrip("/"):
            own = url if "." in posixpath.basename(url) else posixpath.join(url, "")
        aliases = [
            posixpath.normpath(posixpath.join("/", posixpath.dirname(own.rstrip("/")), alias)).lstrip("/")
            for alias in site_config.texts(matter.get("aliases"))
        ]
        found = [own, *aliases, *(alias + "/" for alias in aliases)]
        in_language = [f"{language}/{each}" for each in found]
        return found + in_language if language == self._default else in_language + found

    def at(self, source: str, address: str) -> OnDisk | None:
        first, _, rest = address.partition("/")
        plain = rest if first in self._languages else address
        language = first if first in self._languages else self._language(source)
        if found := super().at(source, f"{language}/{plain}") or super().at(source, plain):
            return found
        # Each top-level folder is a section, which gets a list page. A page bundle's files are served beside it.
        folders = (joined(folder, plain) for folder in self.content if "/" not in plain.strip("/"))
        if section := next(filter(self.tree.is_folder, folders), None):
            return OnDisk(section, detail="The section exists.", shows="")
        bundle = super().at(source, posixpath.dirname(plain) + "/")
        resource = bundle and joined(os.path.dirname(bundle.path), posixpath.basename(plain))
        return OnDisk(resource) if resource and self.tree.is_file(resource) else None

    @cached_property
    def _has_link_hook(self) -> bool:
        folders = [joined(self.folder, "layouts"), *(joined(theme, "layouts") for theme in self._themes)]
        return any("render-link" in path for folder in folders for path in self.tree.files(folder))

    def included(self, source: str, name: str) -> list[str]:
        return [each for path in super().included(source, name) for each in (path, f"{path}.md")]

    def not_found(self, source: str, reference: Reference, address: str | None) -> OnDisk:
        found = super().not_found(source, reference, address)
        if re.fullmatch(r"[\w-]+", reference.name) and reference.element == "a" and self._has_link_hook:
            return unknowable(found.path, "The site's own rule for links may give this word a meaning.")
        folder = os.path.dirname(found.path)
        is_among_written = not self.may_be_made(found.path, address, "." in os.path.basename(reference.name))
        while not is_among_written and self.content_of(folder) and below(folder, self.root):
            if self.tree.exists(joined(folder, "_content.gotmpl")):
                return found._replace(reason="generated", detail="It has no source, but a template there makes pages.")
            folder = os.path.dirname(folder)
        return found
