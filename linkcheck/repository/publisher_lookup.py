"""Finds a file's publisher: the nearest site that has the file as a source, or else GitHub or a static host."""

import os
import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from itertools import islice

from linkcheck.core.documents import registry
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.repository import generators
from linkcheck.repository.documents import is_as_served, reader_of
from linkcheck.repository.generators import Generator
from linkcheck.repository.publishers import GitHub, LooseFiles, Publisher, StaticHost
from linkcheck.repository.site import Site
from linkcheck.repository.site_heuristics import REPOSITORY_FILE
from linkcheck.repository.sites.unknown import UnknownSite
from linkcheck.repository.tree import Tree, ancestors, below, is_within, joined
from linkcheck.repository.walking import Source

_FOLDERS_SEARCHED = 4  # how many folders up from the audited one to look for a site, outside a repository
_TEST_DATA = re.compile(r"((?:(?!docs?/)[^/]+/)*?(?:_*(?:tests?|fixtures|snapshots)_*|testsuite|test[-_]?data))/(.+)")


class PublisherLookup:
    def __init__(self, tree: Tree, options: Options) -> None:
        self._tree, self._base_url = tree, options.base_url
        self._root = options.root_dir and os.path.abspath(options.root_dir)
        if self._root and not os.path.isdir(self._root):
            raise UsageError(f"root_dir: {options.root_dir} is no folder")
        self._sites_in: dict[str, list[Site]] = {}
        self._unknown_site = cache(self._new_unknown_site)
        self._shared = cache(self._new_publisher)

    @property
    def sites(self) -> list[Site]:
        return [site for sites in self._sites_in.values() for site in sites]

    def top_of(self, source: Source) -> str:
        return self._tree.top_of(source.folder)

    def of(self, source: Source) -> tuple[Publisher, bool]:
        """Returns the file's publisher, and whether the audit leaves the file out."""
        publisher, is_left_out = self._by_sites(source)
        return publisher, is_left_out or self._is_test_data(source, publisher) or self._is_vendored(source)

    def _is_vendored(self, source: Source) -> bool:
        """Whether a package manager copied the file into `vendor/`, where it would overwrite any fix."""
        above, found, rest = ("/" + below(source.path, source.folder)).partition("/vendor/")
        if not found or source.is_named:
            return False
        vendor = joined(source.folder, above + "/vendor")
        marks = ("modules.txt", "autoload.php", rest.partition("/")[0] + "/.cargo-checksum.json")
        return any(self._tree.is_file(joined(vendor, mark)) for mark in marks)

    @staticmethod
    def _is_test_data(source: Source, publisher: Publisher) -> bool:
        """Whether the file is a test fixture. Nobody reads those, and their links are made up."""
        match = _TEST_DATA.match(below(source.path, source.folder))
        if not match or type(publisher) is StaticHost:
            return False
        is_in_it = is_within(publisher.root, joined(source.folder, match[1]))
        if isinstance(publisher, Site) and not is_in_it and publisher.generator.marks:
            return False  # a section of a site that is about testing
        return is_in_it or "/" in match[2] or not REPOSITORY_FILE.search("/" + match[2])

    def _by_sites(self, source: Source) -> tuple[Publisher, bool]:
        path = source.path
        is_served = is_as_served(path)
        for site in self._sites_around(source):
            if site.is_output(path) and (is_served or site.is_output(source.folder)):
                built = next(folder for folder in site.output if is_within(path, folder))
                return self._shared(StaticHost, self._root or built), False
            if site.is_left_out(path):
                was_asked_for = source.is_named or site.is_left_out(os.path.join(source.folder, "any name"))
                if was_asked_for and not any(is_within(path, folder) for folder in site.templates):
                    return (self._without_site(source) if is_served else site), False
                return (self._without_site(source), False) if REPOSITORY_FILE.search(path) else (site, True)
            if site.content_of(path) and (site.is_page(path) or not is_served):
                return site, False
            if is_served and (site.content_of(path) or any(is_within(path, each) for each in site.static)):
                return self._shared(LooseFiles, self._root or site.folder), False
        return self._without_site(source), False

    def _without_site(self, source: Source) -> Publisher:
        top = self.top_of(source)
        if is_as_served(source.path):
            is_repository = source.folder == self._tree.repository_of(source.folder)
            is_site = self._root or self._base_url or "index.html" in self._tree.listing(source.folder)
            is_manifest = reader_of(source.path) is registry.MANIFEST  # it names a site's top, which may be elsewhere
            kind = LooseFiles if (is_repository or is_manifest) and not is_site else StaticHost
            return self._shared(kind, self._root or source.folder)
        root = self._root or top
        site = self._unknown_site(root)
        return site if site.heuristics.is_site_page(source.path) else self._shared(GitHub, root)

    def _new_unknown_site(self, root: str) -> UnknownSite:
        site = UnknownSite(self._tree, generators.known()["other"], root, "")
        site.set_base(self._base_url or "")
        return site

    def _new_publisher(self, kind: Callable[[Tree, str], Publisher], root: str) -> Publisher:
        return kind(self._tree, root)

    def _sites_around(self, source: Source) -> list[Site]:
        top = self._tree.repository_of(source.folder) or [*islice(ancestors(source.folder), _FOLDERS_SEARCHED)][-1]
        folders = [folder for folder in ancestors(os.path.dirname(source.path)) if is_within(folder, top)]
        names = {name for generator in generators.known().values() for name in generator.beside}
        beside = (
            os.path.join(each, name) for each in folders for name in sorted(names) if name in self._tree.listing(each)
        )
        sites = [site for folder in (*folders, *beside) for site in self._sites(folder)]
        return [site for site in sites if not any(site.is_part_of(outer) for outer in sites)]

    def _sites(self, folder: str) -> list[Site]:
        if folder not in self._sites_in:
            marks = ((each, each.mark_in(self._tree, folder)) for each in generators.known().values())
            self._sites_in[folder] = [self._site(generator, folder, mark) for generator, mark in marks if mark]
        return self._sites_in[folder]

    def _site(self, generator: Generator, folder: str, mark: str) -> Site:
        module, _, name = generator.code.partition(".")
        kind: type[Site] = getattr(import_module(f"{__package__}.sites.{module}"), name) if module else Site
        site = kind(self._tree, generator, folder, mark)
        if self._base_url:
            site.set_base(self._base_url)
        if self._root:
            site.static.append(self._root)
        return site
