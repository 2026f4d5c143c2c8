"""Following redirects hop by hop, as a browser does."""

import zlib
from collections.abc import Callable

from linkcheck.core import urls
from linkcheck.core.model.findings import Finding, Hop, Notice
from linkcheck.core.model.outcome import Done, Redirect
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import HttpMode, Task, Tls

MAX_HOPS = 20
_LONG_CHAIN = 3

Screen = Callable[[str], Finding | None]


def follow(task: Task, url: str, reply: Reply, location: str, screen: Screen, now: float) -> Redirect | Done:
    """Records the hop from `url` in the task. `screen` gives the finding for a URL that must not be fetched."""
    status = reply.status

    def end(reason: str, detail: str) -> Done:
        return Done(task.finding(reason, detail, status, now))

    try:
        onward, fragment = urls.split_fragment(urls.resolve(url, location))
    except urls.InvalidUrlError:
        return end("bad_redirect", f"Status {status} points at something that is not a URL.")
    task.hops.append(Hop(urls.without_userinfo(url), status))
    task.visited.append(_state(url, task.cookies))
    task.url, task.cookies = onward, reply.cookies
    task.redirect_has_fragment |= bool(fragment)
    if screened := screen(onward):
        return end(screened.reason, f"It redirects to a URL that is not checked. {screened.detail}")
    # A repeated URL alone is no loop: it may have set a cookie.
    if _state(onward, reply.cookies) in task.visited:
        return end("redirect_loop", f"The redirects come back to {urls.without_userinfo(onward)}.")
    if len(task.hops) > MAX_HOPS:
        return end("redirect_loop", f"It still redirects after {MAX_HOPS} hops.")
    if urls.Location(onward).origin != urls.Location(url).origin:
        task.tls, task.http_mode, task.denied_by = Tls.VERIFIED, HttpMode.USUAL, []
        task.renders_signed_in = False
    task.attempts -= 1  # the next hop belongs to the same try
    task.failures, task.throttles, task.refused_at = 0, 0, 0.0
    return Redirect(onward)


def _state(url: str, cookies: list[str]) -> int:
    # Only a cookie's name and value count, the last two columns of its line. Its expiry may change every time.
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
    if len(hops) >= _LONG_CHAIN:
        notices.append(Notice("redirect_chain", f"It takes {len(hops)} redirects to reach {final_url}."))
    if final_url.startswith("http:") and any(hop.url.startswith("https:") for hop in hops):
        notices.append(Notice("https_downgrade", f"An HTTPS link ends on plain HTTP at {final_url}."))
    return notices
