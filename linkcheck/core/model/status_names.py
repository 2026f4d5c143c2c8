"""Naming a status for people. It stands apart so that a reader of results need not load a parser."""

from http import HTTPStatus

_PHRASES = {status.value: f"Status {status.value} {status.phrase}" for status in HTTPStatus}


def describe(status: int) -> str:
    return _PHRASES.get(status) or f"Status {status}"
