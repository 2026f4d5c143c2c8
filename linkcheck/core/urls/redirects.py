"""Following redirects hop by hop, as a browser does."""

import zlib

from linkcheck.core import urls
from linkcheck.core.model.findings import Finding, Hop, Notice
from linkcheck.core.model.task import Task, Tls
from linkcheck.core.options.ignore import IgnorePolicy
from linkcheck.core.urls.screening import screen

MAX_HOPS = 20


def follow(
    task: Task, url: str, status: int, location: str, cookies: list[str], ignore: IgnorePolicy
) -> Finding | None:
    """Moves the task on to `location`, or returns the finding with which the chain ends."""
    try:
        onward = urls.split_fragment(urls.resolve(url, location))[0]
    except urls.InvalidUrlError:
        return Finding("bad_redirect", f"Status {status} points at something that is not a URL.", status)
    task.hops.append(Hop(urls.without_userinfo(url), status))
    task.visited.append(_state(url, task.cookies))
    task.url, task.cookies = onward, cookies
    if screened := screen(onward, ignore):
        return Finding(screened.reason, f"It redirects to a URL that is not checked. {screened.detail}", status)
    # A repeated URL alone is no loop: it may have set a cookie.
    if _state(onward, cookies) in task.visited:
        return Finding("redirect_loop", f"The redirects come back to {urls.without_userinfo(onward)}.", status)
    if len(task.hops) > MAX_HOPS:
        return Finding("redirect_loop", f"It still redirects after {MAX_HOPS} hops.", status)
    if urls.Location(onward).origin != urls.Location(url).origin:
        task.tls = Tls.VERIFIED
    return None


def _state(url: str, cookies: list[str]) -> int:
    # The last two columns of a jar's line are name and value; the others hold an expiry that may change every time.
    return zlib.crc32("\n".join([url, *sorted("\t".join(line.split("\t")[-2:]) for line in cookies)]).encode())


def replacement(hops: list[Hop], final_url: str) -> str | None:
    """Where the link has moved for good: the end of the permanent redirects that open the chain."""
    chain = [*(hop.url for hop in hops), final_url]
    permanent = next((n for n, hop in enumerate(hops) if hop.status_code not in (301, 308)), len(hops))
    return chain[permanent] if chain[permanent] != chain[0] else None


def warnings(hops: list[Hop], final_url: str) -> list[Notice]:
    notices = []
    if moved_to := replacement(hops, final_url):
        notices.append(Notice("permanent_redirect", f"It has moved for good to {moved_to}."))
    if final_url.startswith("http:") and any(hop.url.startswith("https:") for hop in hops):
        notices.append(Notice("https_downgrade", f"An HTTPS link ends on plain HTTP at {final_url}."))
    return notices
