"""Takes a side request through its redirects and further tries."""

import asyncio
from collections.abc import Awaitable, Callable

from linkcheck.core import urls
from linkcheck.core.model.outcome import Redirect, Retry
from linkcheck.core.model.reply import Reply
from linkcheck.crawl.frontier.client import FrontierClient
from linkcheck.crawl.frontier.side_requests import SideRequest

_MOST_VISITS = 30  # hops and further tries of one request
_LONGEST_WAIT = 20.0
_KEEP_THE_METHOD = (307, 308)


async def fetch(
    frontier: FrontierClient, request: SideRequest, may_follow: Callable[[str], Awaitable[bool]] | None = None
) -> Reply:
    """The last reply, or an empty one if a redirect may not be followed. The request's task tells where it ended."""
    for _ in range(_MOST_VISITS):
        outcome, reply, request.task = await frontier.fetch_aside(request)
        has_posted = reply.was_attempted and request.method == "POST"  # and so must not be repeated
        if isinstance(outcome, Redirect):
            if may_follow and not await may_follow(outcome.url):
                return Reply()
            _redirect(request, outcome.url, reply.status)
        elif not isinstance(outcome, Retry) or outcome.wait > _LONGEST_WAIT or has_posted:
            return reply if reply.was_attempted else Reply(evidence="Its host is not being asked just now")
        else:
            await asyncio.sleep(outcome.wait)
    return Reply(evidence="It was tried too often")


def _redirect(request: SideRequest, onward: str, status: int) -> None:
    """Headers, cookies and the body were meant for the first URL's origin, and go to no other."""
    stays = urls.Location(onward).origin == urls.Location(request.url).origin
    if not stays:
        kept = {name: value for name, value in request.headers.items() if name in ("accept", "origin")}
        request.headers, request.cookies = kept, {}
    if not (stays and status in _KEEP_THE_METHOD):
        request.method, request.body = "GET", b""
        request.headers.pop("content-type", None)
