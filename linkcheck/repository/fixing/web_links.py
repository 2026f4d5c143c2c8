"""Mends for links to the web. Whatever is proposed has been asked for itself, and worked."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from linkcheck.core import urls
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.results import Result
from linkcheck.core.urls import Location, sameness
from linkcheck.core.urls.sameness import Evidence
from linkcheck.core.verdicts import archive, probes
from linkcheck.repository.fixing import replacements
from linkcheck.repository.fixing.spelling import safe_url

Ask = Callable[[list[str]], Iterable[Result]]
_ROUNDS = 4  # a mended scheme, its redirect, and that target's own check
_UNPROVEN = "nothing shows that it is the same page"


@dataclass
class Course:
    """One link's way to its mend. All URLs keep the link's fragment."""

    url: str
    kind: str = ""  # of the mend, if `url` is one
    why_not: str = ""  # where something is amiss, and there is no mend
    is_broken: bool = False
    is_unknown: bool = False
    is_blocked: bool = False
    texts: set[str] = field(default_factory=set)  # of the links that have this URL


def follow(courses: Iterable[Course], ask: Ask, known: dict[str, Result], wants_archive: bool) -> None:
    """`known` has the answers so far, and gets the new ones."""

    def learn(wanted: Iterable[str]) -> None:
        if missing := sorted(set(wanted) - known.keys()):
            known.update((result.url, result) for result in ask(missing))

    waiting = list(courses)
    for _ in range(_ROUNDS):
        learn(each for course in waiting for each in (course.url, _page(course.url)))
        weighed = [(course, _evidence(course, known[_page(course.url)])) for course in waiting]
        learn(_made_up(course.url) for course, evidence in weighed if evidence is Evidence.RENAMED)
        sources = _sources_by_target(known.values())
        waiting = [
            course
            for course, evidence in weighed
            if _goes_on(course, known, _doubt(course, evidence, known, sources), wants_archive)
        ]
    for course in waiting:
        course.kind, course.why_not = "", "Its redirects don't come to rest."


def _evidence(course: Course, page: Result) -> Evidence | None:
    """None where no redirect is to be written anyway."""
    moved, objection = replacements.new_home(page)
    if not moved or objection:
        return None
    return sameness.weigh(Location(page.redirect_chain[0]), Location(moved), page.title or "", course.texts)


def _made_up(url: str) -> str:
    return probes.sibling(_page(url), seed="")[1]


def _sources_by_target(results: Iterable[Result]) -> dict[str, set[str]]:
    sources = defaultdict(set)
    for result in results:
        if replacements.new_home(result)[0]:
            first = Location(result.redirect_chain[0])
            sources[result.redirect_chain[-1]].add(f"{first.path.rstrip('/')}?{first.query}")
    return sources


def _doubt(course: Course, evidence: Evidence | None, known: dict[str, Result], sources: dict[str, set[str]]) -> str:
    """Why the redirect's target may be another page than the one that was linked."""
    if evidence is not Evidence.RENAMED:
        return _UNPROVEN if evidence is Evidence.NONE else ""
    target, made_up = known[_page(course.url)].redirect_chain[-1], known[_made_up(course.url)]
    if len(sources[target]) > 1 or made_up.redirect_chain[-1:] == [target]:
        return "the site sends other addresses there too"
    return "" if made_up.verdict in (Verdict.OK, Verdict.BROKEN) else _UNPROVEN


def _page(url: str) -> str:
    return url.partition("#")[0]


def _goes_on(course: Course, known: dict[str, Result], doubt: str, wants_archive: bool) -> bool:
    page, result = known[_page(course.url)], known[course.url]
    fragment = course.url[len(_page(course.url)) :]
    moved, objection = replacements.new_home(page)
    objection, course.is_blocked = objection or doubt, result.verdict is Verdict.BLOCKED
    if result.verdict is Verdict.OK and moved and not objection and not urls.has_userinfo(course.url):
        course.url, course.kind = safe_url(moved) + fragment, course.kind or "redirect"
        return True
    if wants_archive and page.reason in archive.WORTH_ASKING and course.kind != "archived copy":
        copy = page.suggestion if page.suggestion != moved else None
        if copy and urls.is_web(copy):
            course.url, course.kind, course.is_broken = safe_url(copy) + fragment, "archived copy", True
            return True
    if course.kind and result.verdict is not Verdict.OK:
        course.kind, course.why_not = "", f"It might be {course.url}, but that is {result.verdict}: {result.detail}"
    elif result.is_broken:
        course.why_not, course.is_broken = result.detail, True
    elif result.verdict is Verdict.UNKNOWN:
        course.why_not, course.is_unknown = f"It could not be checked: {result.detail}", True
    elif course.is_blocked and not moved:
        course.why_not = f"It could not be checked: {result.detail}"
    elif moved and objection and not course.kind:
        course.why_not = f"It redirects to {moved}, but {objection}."
    return False
