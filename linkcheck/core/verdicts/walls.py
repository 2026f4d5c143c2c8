"""Recognising a bot wall. It is reported, never solved."""

import re
from collections.abc import Iterable

from linkcheck.core import data_files
from linkcheck.core.model.reply import Reply

_BODY_WINDOW = 32_768


class _Mark:
    def __init__(self, vendor: str, status: int = 0, header: str = "", value: str = "", body: str = "") -> None:
        self.vendor, self._status, self._header, self._value = vendor, status, header, value
        self._body = re.compile(body.encode()) if body else None

    def is_on(self, reply: Reply) -> bool:
        if self._header:
            return self._header in reply.headers and self._value in reply.headers[self._header].lower()
        if self._body:
            return self._body.search(reply.body, 0, _BODY_WINDOW) is not None
        return reply.status == self._status


_DATA = data_files.load("walls")
_CHALLENGES = [_Mark(**mark) for mark in _DATA["challenges"]]
_VENDORS = [_Mark(**mark) for mark in _DATA["vendors"]]


def challenger(reply: Reply) -> str | None:
    """The vendor whose challenge this is."""
    return _first(_CHALLENGES, reply)


def vendor(reply: Reply) -> str | None:
    """The vendor who sent this refusal."""
    return _first(_VENDORS, reply)


def _first(marks: Iterable[_Mark], reply: Reply) -> str | None:
    for mark in marks:
        if mark.is_on(reply):
            return mark.vendor
    return None
