"""Proposes fixes for broken links between files."""

import os
import re
from collections.abc import Iterator
from functools import cache
from html import unescape
from urllib.parse import unquote

from linkcheck.core.documents import fragments, registry
from linkcheck.core.model.findings import Link
from linkcheck.core.model.results import shown
from linkcheck.repository.fixing import link_syntax
from linkcheck.repository.fixing.lost_anchors import LostAnchors
from linkcheck.repository.fixing.moved_files import MovedFiles, files_meant_by
from linkcheck.repository.fixing.proposals import Guess, Proposal
from linkcheck.repository.link_checker import Outcome
from linkcheck.repository.publishers import Publisher
from linkcheck.repository.site import Site
from linkcheck.repository.survey import Survey
from linkcheck.repository.targets import OnDisk
from linkcheck.repository.tree import joined, uri


class LocalLinks:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._moved = cache(lambda top: MovedFiles(survey.tree, top))
        self._anchors = cache(lambda top: LostAnchors(survey, self._moved(top).history, top))

    def propose(self, source: str, link: Link, outcome: Outcome, is_markup: bool) -> Proposal | str:
        """Returns a fix, or the reason why there is none."""
        target, publisher = outcome.target, self._survey.publishers[source][0]
        assert isinstance(target, OnDisk)
        has_moved = outcome.of_fragment is None
        fault = (outcome.of_fragment or outcome.finding or target).detail
        if not has_moved and os.path.isdir(target.shows or target.path):
            return fault
        guess = self._file(source, publisher, link, target) if has_moved else Guess(target.shows or target.path)
        name = unquote(fragments.anchor_name(outcome.fragment))
        if guess and guess.is_sure and name:
            doubtful = guess._replace(is_sure=False) if has_moved else None
            page, guess = guess.path, self._with_lost_anchor(source, publisher, guess.path, name) or doubtful
            if guess and guess.path == source != page:  # a section may send its readers to a namesake elsewhere
                guess = guess._replace(is_sure=False)
        if guess is None:
            return fault
        if not guess.is_sure:
            place = shown(uri(guess.path)) + (f"#{guess.anchor}" if guess.anchor else "")
            return f"{fault.partition(' The nearest')[0]} Perhaps {place} is meant."
        keeps_path = not has_moved and guess.path == (target.shows or target.path)
        includers = self._survey.includers.get(source, ())
        is_shown_elsewhere = any(os.path.dirname(each) != os.path.dirname(source) for each in includers)
        if not keeps_path and is_shown_elsewhere and not link.url.startswith("/"):
            place = shown(uri(guess.path))
            return f"{fault} It is {place}, but the way there depends on the page that includes this one."
        written = [link.written] if keeps_path else self._with_path(source, publisher, link, guess, is_markup)
        spellings = [each for text in written for each in _with_anchor(text, guess.anchor, source, is_markup)]
        kind = "moved file" if has_moved else "anchor"
        return Proposal(spellings, uri(target.path if keeps_path else guess.path), kind)

    def _with_lost_anchor(self, source: str, publisher: Publisher, page: str, name: str) -> Guess | None:
        anchors, lost = self._survey.documents.anchors(page, publisher), self._anchors(self._survey.top_of(source))
        if anchors is None or fragments.is_found(name, anchors.names):
            return Guess(page)
        if anchors.are_all:
            return lost.find(page, name, publisher)
        return Guess(page, lost.reworded(page, name, publisher) or "")

    def _file(self, source: str, publisher: Publisher, link: Link, target: OnDisk) -> Guess | None:
        if os.path.lexists(target.path) and self._survey.tree.exists(target.path) and not os.path.isdir(target.path):
            return None  # the file exists but is not published
        moved = self._moved(self._survey.top_of(source))
        name = unquote(unescape(link.written[slice(*link_syntax.path_span(link.written, ""))]))
        meant = self._meant(source, publisher, name, target.path)
        found = {moved.by_git(meant)}
        # If the linking file was moved, the link may have been right at its old location.
        for former in moved.history.former_names(source) if name and not name.startswith("/") else ():
            meant_there = self._meant(former, publisher, name, publisher.by_file(former, name))
            found.add(next(filter(self._survey.tree.exists, meant_there), None) or moved.by_git(meant_there))
        files = sorted(filter(None, found))
        return Guess(files[0], is_sure=len(files) == 1) if files else moved.by_name(meant, name)

    @staticmethod
    def _meant(source: str, publisher: Publisher, name: str, path: str) -> list[str]:
        if not isinstance(publisher, Site):
            return files_meant_by(path, is_built=False)
        places = [path]
        if name.startswith("/"):
            within = name.removeprefix(publisher.base)
            places += [joined(folder, within) for folder in publisher.static]
            places += [
                joined(folder, within.lstrip("/").removeprefix(top)) for folder, top in publisher.content.items()
            ]
        elif name and publisher.builds_pages and not registry.for_file(name):
            address = os.path.join(os.path.dirname(publisher.addresses_of(source)[0]), name)
            folder = publisher.content_of(source) or publisher.root
            places.append(joined(folder, os.path.normpath(address).removeprefix(publisher.content.get(folder, ""))))
        return [each for place in dict.fromkeys(places) for each in files_meant_by(place, is_built=True)]

    def _with_path(self, source: str, publisher: Publisher, link: Link, guess: Guess, is_markup: bool) -> Iterator[str]:
        written = link.written
        start, end = link_syntax.path_span(written, _last_part(publisher.expand(source, link.url, link.element)[0]))
        old = written[start:end]
        if re.match(r"@|\w+://", old):  # a generator's own kind of link, such as @site/ or pathname://
            return
        name = unquote(unescape(old.replace("\\/", "/")))
        for path in link_syntax.paths_to(guess.path, source, publisher, link, name, is_markup):
            for escaped in link_syntax.escaped(path, old, link.element):
                yield written[:start] + link_syntax.in_syntax(escaped, old, source, is_markup)[0] + written[end:]


def _last_part(target: str) -> str:
    return os.path.basename(unquote(target.partition("#")[0].partition("?")[0]).rstrip("/"))


def _with_anchor(written: str, anchor: str, source: str, is_markup: bool) -> Iterator[str]:
    if not anchor:
        yield written
        return
    # docsify writes it after ?id=, and Hugo within the quotes of a shortcode.
    found = [*re.finditer(r"""(?:(?<!&)#(?!/)|\?id=)((?:(?!:~:)[^"`])*)""", written)]
    for match in found[:1]:
        for name in link_syntax.escaped(anchor, match[1], "a"):
            new = link_syntax.in_syntax(name.replace("%3A", ":"), match[1], source, is_markup)[0]
            yield written[: match.start(1)] + new + written[match.end(1) :]
