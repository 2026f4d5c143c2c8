"""The authorities that are trusted."""

import os

import certifi

from linkcheck.core.model.errors import UsageError


def bundle() -> str:
    path = os.environ.get("SSL_CERT_FILE") or certifi.where()
    if not os.path.isfile(path):
        raise UsageError(f"SSL_CERT_FILE names {path}, which is not a file")
    return path
