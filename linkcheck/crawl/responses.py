"""The Response that carries what came back, from the download handler through our middlewares to the spider."""

from typing import cast

from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from linkcheck.core.model.reply import Reply
from linkcheck.crawl.http.request import HttpRequest

_SUBCLASSES: dict[type[Response], type[Response]] = {}


class ReplyResponse(Response):
    """Has the `Reply` that `core` works on. Unlike Scrapy's own, it also exists where no server answered."""

    reply: Reply
    sent: HttpRequest | None  # None where nothing was sent


class NoReplyError(DownloadFailedError):
    """No status line arrived. The user's middlewares see this error, as they expect, and ours see its response."""

    def __init__(self, reply: Reply, sent: HttpRequest | None = None) -> None:
        super().__init__(reply.evidence)
        self.response = empty_response(reply, sent)


def empty_response(reply: Reply, sent: HttpRequest | None = None) -> ReplyResponse:
    return with_reply(ReplyResponse("about:blank", 599), reply, sent)


def with_reply(response: Response, reply: Reply, sent: HttpRequest | None) -> ReplyResponse:
    if not hasattr(response, "__dict__"):  # Scrapy's own classes have slots, and so take no further attribute
        response = response.replace(cls=reply_class(type(response)))
    carrier = cast(ReplyResponse, response)
    carrier.reply, carrier.sent = reply, sent
    return carrier


def reply_class(kind: type[Response]) -> type[Response]:
    """A subclass of both, so that the user's components can still use `css`, `text` and `json`."""
    if kind not in _SUBCLASSES:
        _SUBCLASSES[kind] = type(kind.__name__, (ReplyResponse, kind), {})
    return _SUBCLASSES[kind]
