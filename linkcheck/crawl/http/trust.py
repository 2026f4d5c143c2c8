"""The authorities that this worker trusts."""

import os
from functools import cache

import certifi
from OpenSSL import crypto

from linkcheck.core.errors import UsageError


@cache
def bundle() -> str:
    path = os.environ.get("SSL_CERT_FILE") or certifi.where()
    if not os.path.isfile(path):
        raise UsageError(f"SSL_CERT_FILE names {path}, which is not a file")
    return path


@cache
def roots() -> crypto.X509Store:
    store = crypto.X509Store()
    store.load_locations(bundle())
    return store
