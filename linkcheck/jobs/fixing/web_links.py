"""Mends for links to the web. Whatever is proposed has been asked for itself, and worked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from linkcheck.core import urls
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.results import Result
from linkcheck.core.urls import mending
from linkcheck.core.verdicts import archive
from linkcheck.jobs.fixing.spelling import safe_url

Ask = Callable[[list[str]], Iterable[Result]]
_ROUNDS = 4  # a mended scheme, its redirect, and that target's own check


@dataclass
class Course:
    """One link's way to its mend. All URLs keep the link's fragment."""

    url: str
    kind: str = ""  # of the mend, if `url` is one
    why_not: str = ""  # where something is amiss, and there is no mend
    is_broken: bool = False
    is_unknown: bool = False


def follow(courses: Iterable[Course], ask: Ask, known: dict[str, Result], wants_archive: bool) -> None:
    """`known` has the answers so far, and gets the new ones."""
    waiting = list(courses)
    for _ in range(_ROUNDS):
        wanted = sorted({each for course in waiting for each in (course.url, _page(course.url))} - known.keys())
        known |= {result.url: result for result in ask(wanted)} if wanted else {}
        waiting = [each for each in waiting if _goes_on(each, known[_page(each.url)], known[each.url], wants_archive)]
    for course in waiting:
        course.kind, course.why_not = "", "Its redirects don't come to rest."


def _page(url: str) -> str:
    return url.partition("#")[0]


def _goes_on(course: Course, page: Result, result: Result, wants_archive: bool) -> bool:
    """`result` is for the URL with its fragment."""
    fragment = course.url[len(_page(course.url)) :]
    moved, objection = mending.new_home(page)
    if result.verdict is Verdict.OK and moved and not objection and urls.without_userinfo(course.url) == course.url:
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
    elif moved and objection and not course.kind:
        course.why_not = f"It redirects to {moved}, but {objection}."
    return False
