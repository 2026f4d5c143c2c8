"""Holds an audit of a site's sources against what the real generator builds from them.

The site is built once, to learn its addresses and anchors. One page then gets a link to each of them, and to many near
misses. A second build shows which of those links work.
"""

import posixpath
import re
import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import quote

from linkcheck.core.documents import slugs
from linkcheck.core.options.declarations import Options
from linkcheck.repository.survey import Survey
from tests.disk.trees import fix, write
from tests.generators import awkward
from tests.generators.built import Built


@dataclass
class Site:
    build: Callable[[], None]  # builds the site in the current folder
    output: str
    content: str  # the folder of the pages, with a slash at its end unless it is the top
    files: dict[str, str]  # the configuration, and any further pages
    targets: list[str] = field(default_factory=list)  # further links to try, as they are written in the probe page
    base: str = "/"
    suffix: str = ".md"
    front: str = ""  # how each page begins
    heading: str = "## {}"
    link: str = "[{text}]({target})"
    headings: list[str] = field(default_factory=lambda: awkward.HEADINGS)
    names: list[str] = field(default_factory=lambda: awkward.FILE_NAMES)
    most_skipped: float = 0.05  # of the links; an audit that skips them all would otherwise pass
    reader: type = Built

    def path(self, name):
        return f"{self.content}{name}{self.suffix}"

    def built(self):
        shutil.rmtree(self.output, ignore_errors=True)
        self.build()
        return self.reader(self.output, self.base)


def hold_against_its_generator(site):
    pages = {site.path(name): f"{site.front}Text\n" for name in site.names}
    sections = "".join(f"{site.heading.format(heading)}\n\nText\n\n" for heading in site.headings)
    pages[site.path("headings")] = f"{site.front}headingsText\n\n{sections}"
    pages[site.path("probe")] = opening = f"{site.front}probeText\n\n"
    write({".git/HEAD": "", **pages, **site.files})
    targets = [*_targets(site, site.built()), *site.targets]
    probe = Path(site.path("probe"))
    hold_links_against(partial(_where_links_lead, site), probe, opening, targets, site.link, site.most_skipped)


def hold_links_against(where_links_lead, probe, opening, targets, link=Site.link, most_skipped=Site.most_skipped):
    targets = {f"L{number}": target for number, target in enumerate(dict.fromkeys(targets))}
    links = (link.format(text=text, target=target) for text, target in targets.items())
    write({probe: opening + "\n\n".join(links) + "\n"})

    reached = where_links_lead(targets)
    verdicts = _verdicts()
    outcomes = {text: (verdicts.get(text, "unread"), "works" if reached[text] else "dead") for text in targets}
    counts = Counter(outcomes.values())
    print(dict(counts))
    right = {("ok", "works"), ("broken", "dead"), ("skipped", "works"), ("skipped", "dead")}
    wrong = [f"{targets[text]}: {' but '.join(outcome)}" for text, outcome in outcomes.items() if outcome not in right]
    assert not wrong, "\n".join(wrong)
    assert counts["ok", "works"] and counts["broken", "dead"]
    skipped = [targets[text] for text, (verdict, _) in outcomes.items() if verdict == "skipped"]
    assert len(skipped) <= most_skipped * len(targets), "\n".join(skipped)

    before = probe.read_text().splitlines()
    fix()
    changed = "\n".join(set(probe.read_text().splitlines()) - set(before))
    now = where_links_lead(targets)
    assert [targets[text] for text in targets if reached[text] and reached[text] != now[text]] == []
    assert [targets[text] for text in re.findall(r"\bL\d+\b", changed) if not now[text]] == []


def _verdicts():
    """By each link's text. A report would not do, since it names a page once for all its links to one target."""
    found = {}

    def observe(path, publisher, document, outcomes):
        for link, outcome in zip(document.links, outcomes, strict=True):
            found[link.text] = str((outcome.of_fragment or outcome.finding).verdict)

    Survey([Path.cwd()], Options().updated({"offline": True})).run(observe)
    return found


def _page(built, name):
    """The built page of that name. Lists and pages for printing may repeat its text."""
    return next(page for page in built.pages() if name in built.address(page) and f"{name}Text" in page.read_text())


def _where_links_lead(site, targets):
    built = site.built()
    probe = _page(built, "probe")
    hrefs = built.links(probe)
    found = {text: built.follow(probe, hrefs[text]) if hrefs.get(text) else None for text in targets}
    shutil.rmtree(site.output)  # the audit must not be helped by it
    return found


def _targets(site, built):
    folder = posixpath.dirname(built.address(_page(built, "probe")))

    def relative(address):
        return posixpath.relpath(address, folder) + ("/" if address.endswith("/") else "")

    for page in built.pages():
        yield from (built.address(page), relative(built.address(page)))
    further = [path.removeprefix(site.content) for path in site.files if path.startswith(site.content)]
    for name in [
        *site.names,
        *(path.removesuffix(site.suffix) for path in further if path.endswith(site.suffix)),
        "gone",
    ]:
        for spelled in (name, name.lower(), re.sub(r"[^\w/]+", "-", name.lower())):
            yield from (quote(spelled + ending) for ending in (site.suffix, ".html", "/", ""))
            yield from (quote(f"{site.base}{spelled}{ending}") for ending in (site.suffix, ".html", "/"))
    page = _page(built, "headings")
    ways = (f"headings{site.suffix}", relative(built.address(page)))
    elsewhere = built.anchors(_page(built, "probe"))  # the theme's
    names = {*built.anchors(page), *slugs.anchors(site.headings, slugs.STYLES)} - elsewhere - {""}
    yield from (f"{way}#{quote(name)}" for way in ways for name in sorted(names))
