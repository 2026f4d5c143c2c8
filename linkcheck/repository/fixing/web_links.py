"""Proposes fixes for web links. A URL is proposed only after it was requested itself, and worked."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from linkcheck.core import urls
from linkcheck.core.model.findings import MOVES, Verdict
from linkcheck.core.model.results import Result
from linkcheck.core.urls import Location, sameness
from linkcheck.core.urls.sameness import Evidence
from linkcheck.core.verdicts import archive, probes
from linkcheck.repository.fixing import url_rules
from linkcheck.repository.fixing.link_syntax import safe_url

Ask = Callable[[Mapping[str, Collection[str]]], Iterable[Result]]  # takes URLs, each with the texts of its links
_ROUNDS = 4  # enough for a corrected scheme, its redirect, and the check of that redirect's target
_UNPROVEN = "nothing shows that it is the same page"


@dataclass
class WebLink:
    """The state of one web link while its fix is worked out. `url` is the current candidate, with the fragment."""

    url: str
    kind: str = ""  # the kind of fix, or "" while `url` is the original
    why_not: str = ""  # what is wrong, if the link has a fault but no fix
    is_broken: bool = False
    is_unknown: bool = False
    is_blocked: bool = False
    texts: set[str] = field(default_factory=set)  # of the links that have this URL


def follow(links: Iterable[WebLink], ask: Ask, known: dict[str, Result], wants_archive: bool) -> None:
    """Checks the links and updates each with its fix. `known` caches results by URL, and is added to."""

    def learn(wanted: Iterable[str]) -> None:
        if missing := sorted(set(wanted) - known.keys()):
            known.update((result.url, result) for result in ask({url: texts[url] for url in missing}))

    waiting, texts = list(links), defaultdict[str, set[str]](set)
    for link in waiting:
        texts[_page(link.url)] |= link.texts
    for _ in range(_ROUNDS):
        learn(each for link in waiting for each in (link.url, _page(link.url)))
        weighed = [(link, _evidence(link, known[_page(link.url)])) for link in waiting]
        learn(_made_up(link.url) for link, evidence in weighed if evidence is Evidence.RENAMED)
        sources = _sources_by_target(known.values())
        waiting = [
            link
            for link, evidence in weighed
            if _advance(link, known, _doubt(link, evidence, known, sources), wants_archive)
        ]
    for link in waiting:
        link.kind, link.why_not = "", "Its redirects don't come to rest."


def _evidence(link: WebLink, page: Result) -> Evidence | None:
    """The evidence that the redirect's target is the same page. None if the redirect would not be written anyway."""
    moved, objection = url_rules.moved_to(page)
    if not moved or objection:
        return None
    return sameness.weigh(Location(page.redirect_chain[0]), Location(moved), page.title or "", link.texts)


def _made_up(url: str) -> str:
    return probes.made_up_url(_page(url), seed="")


def _sources_by_target(results: Iterable[Result]) -> dict[str, set[str]]:
    sources = defaultdict(set)
    for result in results:
        if url_rules.moved_to(result)[0]:
            first = Location(result.redirect_chain[0])
            sources[result.redirect_chain[-1]].add(f"{first.path.rstrip('/')}?{first.query}")
    return sources


def _doubt(link: WebLink, evidence: Evidence | None, known: dict[str, Result], sources: dict[str, set[str]]) -> str:
    """Why the redirect's target may be another page than the one that was linked."""
    if evidence is not Evidence.RENAMED:
        return _UNPROVEN if evidence is Evidence.NONE else ""
    target, made_up = known[_page(link.url)].redirect_chain[-1], known[_made_up(link.url)]
    if len(sources[target]) > 1 or made_up.redirect_chain[-1:] == [target]:
        return "the site sends other addresses there too"
    return "" if made_up.verdict in (Verdict.OK, Verdict.BROKEN) else _UNPROVEN


def _page(url: str) -> str:
    return url.partition("#")[0]


def _advance(link: WebLink, known: dict[str, Result], doubt: str, wants_archive: bool) -> bool:
    """Moves the link to its next candidate URL and returns True, or records its final state and returns False."""
    page, result = known[_page(link.url)], known[link.url]
    fragment = link.url[len(_page(link.url)) :]
    moved, objection = url_rules.moved_to(page)
    objection, link.is_blocked = objection or doubt, result.verdict is Verdict.BLOCKED
    if result.verdict is Verdict.OK and moved and not objection and not urls.has_userinfo(link.url):
        link.url, link.kind = safe_url(moved) + fragment, link.kind or "redirect"
        return True
    if page.suggestion and page.matches(["moved"]) and not urls.has_userinfo(link.url):
        link.url, link.kind, link.is_broken = safe_url(page.suggestion) + fragment, "moved page", True
        return True
    if page.matches(["maybe_moved"]) and not link.kind:
        link.why_not, link.is_broken = f"{result.detail} It may have moved to {page.suggestion}.", True
        return False
    if wants_archive and page.reason in archive.WORTH_ASKING and link.kind != "archived copy":
        copy = None if page.suggestion == moved or page.matches(MOVES) else page.suggestion
        if copy and urls.is_web(copy):
            link.url, link.kind, link.is_broken = safe_url(copy) + fragment, "archived copy", True
            return True
    if link.kind and result.verdict is not Verdict.OK:
        link.kind, link.why_not = "", f"It might be {link.url}, but that is {result.verdict}: {result.detail}"
    elif result.is_broken:
        unchecked = (notice.detail for notice in page.warnings if notice.code == archive.UNCHECKED)
        link.why_not, link.is_broken = " ".join([result.detail, *unchecked]), True
    elif result.verdict is Verdict.UNKNOWN:
        link.why_not, link.is_unknown = f"It could not be checked: {result.detail}", True
    elif link.is_blocked and not moved:
        link.why_not = f"It could not be checked: {result.detail}"
    elif moved and objection and not link.kind:
        link.why_not = f"It redirects to {moved}, but {objection}."
    return False
