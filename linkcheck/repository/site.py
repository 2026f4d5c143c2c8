"""A site that a generator builds from sources. Predicts the address of each page, and resolves links by that."""

import glob
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from linkcheck.core.documents import registry, slugs
from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.core.documents.markdown_extensions import FRONT_MATTER
from linkcheck.core.documents.scans import Dialect
from linkcheck.core.text import excerpt
from linkcheck.repository import plugin_syntax, site_config
from linkcheck.repository.build_scripts import BuildScripts
from linkcheck.repository.generators import Generator
from linkcheck.repository.host_redirects import HostRedirects
from linkcheck.repository.ignore_files import Patterns
from linkcheck.repository.publishers import Publisher
from linkcheck.repository.targets import Elsewhere, OnDisk, Reference, Target, missing, unknowable
from linkcheck.repository.tree import Tree, below, is_within, joined

_SOURCE_READERS = (registry.MARKDOWN, registry.MDX, registry.PANDOC, registry.RST, registry.NOTEBOOK)
FILE_ENDING = re.compile(r"\.(?!html?$)[A-Za-z]\w{1,4}$")  # which a page's address would not have
_HEAD = 20_000
_RAW = re.compile(r"\{%-? *raw *-?%\}.*?(?:\{%-? *endraw *-?%\}|\Z)", re.S)  # Liquid leaves this as it is
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)


def is_source(path: str) -> bool:
    """Whether the file is in a format that generators turn into pages."""
    return registry.for_file(path) in _SOURCE_READERS


class Site(Publisher):
    """Follows the generator's entry in generators.toml. A subclass adds what the site's own configuration says.

    An address is a path within the published site, with no slash at its start.
    """

    builds_pages = True  # False if pages are shown straight from their sources, and so have no other address
    adds_base = True  # False if a link from / is published as it is, even where the site lies in a folder of its host

    def __init__(self, tree: Tree, generator: Generator, folder: str, mark: str) -> None:
        self.tree = tree = tree.around(folder)
        self.generator, self.folder, self.mark = generator, folder, mark
        self.dialect, self.top = generator.dialect, tree.top_of(folder)
        self.content = {joined(folder, name): "" for name in generator.content}  # content folder -> its address
        self.static = [path for name in generator.static for path in glob.glob(os.path.join(glob.escape(folder), name))]
        self.templates = [joined(folder, name) for name in generator.templates]
        self.output = [joined(folder, name) for name in generator.output]
        self.left_out = list(generator.left_out)
        self.generated = list(generator.generated)
        self.moved: dict[str, str] = {}  # redirecting address -> the target file, or "" if unknown
        self.base = "/"  # the site's path on its host
        self.makes_pages = False  # whether a plugin may add pages that have no source
        self.unknown_plugins: list[str] = []  # they may rewrite links in ways that we can't predict
        self.faults: list[str] = []  # configuration files that are malformed
        self.rivals: list[Dialect] = []  # the dialects of other versions that may build the site
        self.configure()
        super().__init__(tree, next(iter(self.content), folder))
        self._left_out = {each: Patterns(each, self.left_out) for each in self.content}
        self._addresses_of: dict[str, list[str]] = {}
        self._marked_names = cache(lambda page: plugin_syntax.marked_names(tree.text(page)))
        self.matches_in = cache(lambda page, pattern: set(re.findall(pattern, tree.text(page))))
        self.title_of = cache(lambda page: site_config.text(self.front_matter(page).get("title")))
        self._calls_a_plugin = cache(lambda page: plugin_syntax.is_called(self.unknown_plugins, tree.text(page)))

    def configure(self) -> None:
        """Adjusts the attributes to the site's configuration."""

    def is_part_of(self, outer: "Site") -> bool:
        """Whether this apparent site is really just a folder of `outer`."""
        return False

    def load(self, path: str) -> site_config.Table:
        found = site_config.parse(self.config_text(path), path)
        self.faults += [path] if found is None else []
        return found or {}

    def config_text(self, path: str) -> str:
        return self.tree.text(path)

    def note_plugins(self, names: Iterable[str]) -> None:
        self.unknown_plugins += (name for name in names if not re.search(self.generator.harmless_plugins, name))

    def set_base(self, url: str) -> None:
        path = re.sub(r"^(?:[a-zA-Z][\w+.-]*:)?//[^/?#]*|[?#].*", "", url.strip()).strip("/")
        self.base = f"/{path}/" if path else "/"

    def front_matter(self, page: str) -> site_config.Table:
        return site_config.front_matter(self.head(page))

    def head(self, page: str) -> str:
        return self.tree.text(page, _HEAD)

    def content_of(self, path: str) -> str | None:
        return max((folder for folder in self.content if is_within(path, folder)), key=len, default=None)

    def is_left_out(self, path: str) -> bool:
        if (folder := self.content_of(path)) is None:
            return any(is_within(path, each) for each in self.templates)
        if self._left_out[folder].verdict(path) or any(is_within(path, each) for each in self.templates):
            return True
        head = FRONT_MATTER.match(self.tree.text(path, _HEAD)) if self.generator.draft and self.is_page(path) else None
        return bool(head and re.search(self.generator.draft, head[2]))

    def is_page(self, path: str) -> bool:
        return is_source(path)

    def addresses(self, page: str, name: str) -> list[str]:
        """The page's main address, then its aliases. `name` is the address that its file name suggests."""
        folder, stem = posixpath.split(posixpath.splitext(name)[0])
        if stem in self.generator.indexes:
            return [posixpath.join(folder, ""), posixpath.join(folder, f"{stem}.html")]
        return [self.generator.address.format(path=posixpath.join(folder, stem))]

    def addresses_of(self, path: str) -> list[str]:
        if path not in self._addresses_of:
            folder = self.content_of(path)
            name = posixpath.join(self.content[folder], below(path, folder)) if folder else os.path.basename(path)
            self._addresses_of[path] = self.addresses(path, name) if self.is_page(path) else [name]
        return self._addresses_of[path]

    def is_filled_in(self, path: str) -> bool:
        """Whether a page's content comes from elsewhere: it is a template, or only front matter for a layout."""
        if not self.is_page(path):
            return False
        if registry.for_file(path) is registry.HTML and re.search(r"\{[{%]", _RAW.sub("", self.tree.text(path))):
            return True
        head = FRONT_MATTER.match(text := self.tree.text(path, _HEAD))
        return head is not None and not _COMMENT.sub("", text[head.end() :]).strip()

    def adds_anchor(self, page: str, name: str) -> bool:
        if self.generator.theme_anchors and re.search(self.generator.theme_anchors, name):
            return True
        # A layout has anchors of its own, and may make one of the page's title.
        title = self.title_of(page) if self.generator.templates else ""
        return name == slugs.slug(title, "github-trimmed") or name in self._ids_of_layouts

    def dialects_for(self, target: OnDisk) -> tuple[Dialect, ...]:
        return self.dialect, *self.rivals

    def plugin_may_add(self, page: str, name: str, anchors: AnchorSet) -> bool:
        return bool(self.unknown_plugins) and (
            self._calls_a_plugin(page) or plugin_syntax.may_add(name, anchors, self._marked_names(page))
        )

    def may_define(self, label: str) -> bool:
        return bool(self.unknown_plugins) and plugin_syntax.may_define(label)

    @cached_property
    def _ids_of_layouts(self) -> set[str]:
        layouts = (path for folder in self.templates for path in self.tree.files(folder) if path.endswith(".html"))
        return {name for path in layouts for name in re.findall(r"""\sid=["']([\w-]+)["']""", self.tree.text(path))}

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        alias = self.generator.root_alias
        return ("/" + target.removeprefix(alias) if alias and target.startswith(alias) else target), element

    def included(self, source: str, name: str) -> list[str]:
        return [*super().included(source, name), joined(self.folder, name)]

    def by_file(self, source: str, name: str) -> str:
        return joined(self.content_of(source) or self.root if name.startswith("/") else os.path.dirname(source), name)

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        """The source files that a link may name."""
        if self.generator.rewrites_markup or not reference.is_markup:
            path = self.by_file(source, reference.name)
            yield from (path, *(pattern.format(path) for pattern in self.generator.tries))

    def locate(self, source: str, reference: Reference) -> Target:
        files = [path for path in self.files_for(source, reference) if self.tree.is_file(path)]
        by_file = next((OnDisk(path) for path in files if self.may_link(source, reference, path)), None)
        # A link with the file's extension means that file. Any other link is tried as an address first.
        extension = os.path.splitext(reference.name)[1]
        if by_file and (reference.element == "doc" or by_file.path.endswith(extension or "/")):
            return by_file
        address = self._address(source, self.href(reference))
        by_address = (
            self._answer(source, address, reference.query) if address is not None and self.builds_pages else None
        )
        if found := by_address or by_file:
            return found
        if self.generator.renames_blindly and reference.name.endswith(".md"):
            renamed = self.locate(source, reference._replace(name=reference.name[:-3] + ".html"))
            if isinstance(renamed, OnDisk) and renamed.reason == "ok":
                return renamed
        # People read a README on GitHub too, where / is the repository's top.
        if os.path.basename(source).lower().startswith("readme.") and reference.name.startswith("/"):
            path = joined(self.top, reference.name)
            if self.tree.is_file(path):
                return OnDisk(path)
        if files:
            return missing(files[0], f"The file exists, but {self.generator.name} does not publish it.")
        return self.not_found(source, reference, address)

    def href(self, reference: Reference) -> str:
        """The link's path as it stands in the built page, if the generator does not look it up as a file."""
        return reference.name

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        return not self.is_page(path) or not self.is_left_out(path)

    def _address(self, source: str, name: str) -> str | None:
        """The address that a link in `source` leads to, or None if it leaves the site."""
        if name.startswith("/"):
            if not (name + "/").startswith(self.base) and not (self.adds_base and self.at(source, name[1:])):
                return None
            name = name[len(self.base) :] if (name + "/").startswith(self.base) else name[1:]
        else:
            name = posixpath.join(posixpath.dirname(self.addresses_of(source)[0]), name)
        address = posixpath.normpath(name or ".")
        if address.startswith("..") and self.base == "/" and self.generator.owns_host:
            address = posixpath.normpath("/" + address)[1:] or "."  # a browser stops at the root
        if address.startswith(".."):
            return None
        return "" if address == "." else address + "/" if name.endswith(("/", "/.", "/..")) else address

    def _answer(self, source: str, address: str, query: str) -> Target | None:
        def redirected_to(name: str) -> OnDisk:
            onward = self._address(source, name)
            there = None if onward is None else self.at(source, onward)
            return there._replace(shows="") if there else self.not_found(source, Reference(name), onward)

        found = self.at(source, address)
        if not found and self._is_on_netlify:
            found = self.at(source, address.lower())  # Netlify ignores the case of addresses
        here = found or missing(joined(self.root, address))
        served = self._host_redirects.serve(self.base + address, query, here, redirected_to)
        return served if found or isinstance(served, Elsewhere) or served.reason in ("ok", "generated") else None

    def at(self, source: str, address: str) -> OnDisk | None:
        """The file that the built site serves at this address, for a link in `source`."""
        spellings = (address, address + "/", address + ".html", re.sub(r"(?<![^/])index(?:\.html)?$", "", address))
        if page := next((self._pages[each] for each in spellings if each in self._pages), None):
            return OnDisk(page, shows=None if registry.for_file(page) else "")
        if (moved := self.moved.get(address.removesuffix("index.html").strip("/"))) is not None:
            return OnDisk(moved or joined(self.root, address), detail="The site redirects it.", shows="")
        copied = self.content.items() if self.generator.copies_content else ()
        for folder, top in (*copied, *((each, "") for each in self.static)):
            path = joined(folder, address.removeprefix(top))
            for file in (path, f"{path}/index.html", f"{path}.html") if address.startswith(top) else ():
                if self.tree.is_file(file) and not (folder in self.content and self.is_page(file)):
                    return OnDisk(file)
        return None

    def not_found(self, source: str, reference: Reference, address: str | None) -> OnDisk:
        name, generator = reference.name, self.generator
        path = self.by_file(source, name)
        names_a_source = is_source(path) or reference.element in ("doc", "include")
        is_an_address = self.base != "/" if name.startswith("/") else generator.prefers_addresses
        if address is not None and ((is_an_address and not names_a_source) or self.tree.is_file(path)):
            path = joined(self.root, address)
        names_a_file = names_a_source or FILE_ENDING.search(name) is not None
        from_root = name.startswith("/") and not names_a_source
        if (address is None and not names_a_source) or (from_root and not generator.owns_host):
            return unknowable(path, "It leads out of the site, to whatever else its host has.")
        made = [path + ending for ending in ("", ".md", ".mdx", ".rst")]
        if any(map(self.is_built, [*made, *(joined(folder, address) for folder in self.static if address)])):
            return unknowable(path, "A build may make it, since git is told to ignore it.")
        places = [path, *(joined(folder, address) for folder in self.content if address)]
        if any(map(self._scripts.may_make, places)):
            return unknowable(path, "It has no source, but a script of the repository makes folders there.")
        if self.unknown_plugins and reference.element == "a" and plugin_syntax.may_rewrite(name):
            return unknowable(
                path, f"It names no file, but the plugin {excerpt(self.unknown_plugins[0])} may rewrite it."
            )
        is_generated = not names_a_source and any(re.search(each, address or "") for each in self.generated)
        is_unpredictable = generator.has_own_addresses and (from_root or not names_a_file)
        if is_generated or is_unpredictable or (self.makes_pages and self.may_be_made(path, address, names_a_file)):
            return unknowable(path, f"It has no source, but {generator.name} may make it.")
        if names_a_source or address is None or address == below(path, self.root):
            return missing(path)
        return missing(path, f"The built site will have nothing at {self.base}{address}.")

    def may_be_made(self, path: str, address: str | None, names_a_file: bool) -> bool:
        """Whether a plugin may create the missing target. Plugins usually fill folders that have no written pages."""
        if names_a_file:
            is_listed = below(path, self.content_of(path) or self.root) in self.tree.text(self.mark)
            return is_listed or not self.tree.is_folder(os.path.dirname(path))
        parent = posixpath.dirname((address or "").rstrip("/"))
        return not parent or not any(each.startswith(parent + "/") for each in self._pages)

    def pages(self) -> Iterator[str]:
        for folder in self.content:
            files = (path for path in self.tree.files(folder) if self.is_page(path) and self.content_of(path) == folder)
            yield from (path for path in files if not self.is_left_out(path) and not self.is_output(path))

    def is_output(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.output)

    @cached_property
    def _pages(self) -> dict[str, str]:
        """Maps addresses to pages. One page's main address wins over another's alias."""
        pages = [(page, self.addresses_of(page)) for page in self.pages()][::-1]
        further = {address: page for page, addresses in pages for address in addresses[1:]}
        return further | {addresses[0]: page for page, addresses in pages}

    @cached_property
    def _scripts(self) -> BuildScripts:
        return BuildScripts(self.tree, self.top)

    @cached_property
    def _is_on_netlify(self) -> bool:
        return any("netlify.toml" in self.tree.listing(folder) for folder in (self.folder, self.top))

    @cached_property
    def _host_redirects(self) -> HostRedirects:
        return HostRedirects(self.tree, dict.fromkeys([*self.static, *self.content, self.folder, self.top]))
