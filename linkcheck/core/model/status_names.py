"""Names of HTTP statuses. This is a separate module so that reading results does not import the HTML parser."""

from http import HTTPStatus

_PHRASES = {status.value: f"Status {status.value} {status.phrase}" for status in HTTPStatus}


def describe(status: int) -> str:
    return _PHRASES.get(status) or f"Status {status}"
