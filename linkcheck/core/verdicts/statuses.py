"""Reading a reply that has a status line."""

from http import HTTPStatus

from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.options.judging import JudgingOptions
from linkcheck.core.verdicts import walls

_TROUBLES = {
    401: Trouble.UNAUTHORIZED,
    402: Trouble.UNACCEPTABLE,
    403: Trouble.FORBIDDEN,
    404: Trouble.NOT_FOUND,
    405: Trouble.UNACCEPTABLE,
    406: Trouble.UNACCEPTABLE,
    407: Trouble.UNAUTHORIZED,
    408: Trouble.SERVER_ERROR,
    410: Trouble.GONE,
    412: Trouble.UNACCEPTABLE,
    418: Trouble.UNACCEPTABLE,
    420: Trouble.TOO_MANY_REQUESTS,
    421: Trouble.SERVER_ERROR,
    423: Trouble.UNACCEPTABLE,
    425: Trouble.SERVER_ERROR,
    426: Trouble.UNACCEPTABLE,
    429: Trouble.TOO_MANY_REQUESTS,
    451: Trouble.UNACCEPTABLE,
    503: Trouble.UNAVAILABLE,
    511: Trouble.UNAUTHORIZED,
}
_PHRASES = {status.value: f"Status {status.value} {status.phrase}" for status in HTTPStatus}


def describe(status: int) -> str:
    return _PHRASES.get(status) or f"Status {status}"


def diagnose(reply: Reply, url: str, options: JudgingOptions) -> tuple[Trouble | None, str]:
    """The trouble that the reply shows, if any, and the evidence. A wall counts before the status."""
    status, evidence = reply.status, describe(reply.status)
    if challenger := walls.challenger(reply):
        return Trouble.WALL, f"{challenger} answered with a bot challenge (status {status})"
    if status < 400:
        return None, evidence
    trouble = _TROUBLES.get(status) or (Trouble.CLIENT_ERROR if status < 500 else Trouble.SERVER_ERROR)
    if status in (403, 429, 503) and (vendor := walls.vendor(reply)):
        return Trouble.VENDOR_FORBIDDEN if status == 403 else trouble, f"{evidence} from {vendor}'s bot protection"
    return trouble, evidence
