"""The authorities that are trusted."""

import hashlib
import os
import re
import ssl
import tempfile
from functools import cache
from pathlib import Path

import certifi
import platformdirs

from linkcheck.core.model.errors import UsageError

# Where Debian, Red Hat, SUSE, and Alpine and the BSDs keep theirs. An office's own root is added there.
_SYSTEM_STORES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----")


def bundle() -> str:
    """The file that SSL_CERT_FILE names, or else one with the roots of both certifi and the system."""
    path = os.environ.get("SSL_CERT_FILE")
    if path and not os.path.isfile(path):
        raise UsageError(f"SSL_CERT_FILE names {path}, which is not a file")
    return path or _merged((certifi.where(), ssl.get_default_verify_paths().openssl_cafile, *_SYSTEM_STORES))


@cache
def _merged(stores: tuple[str, ...]) -> str:
    """In one file, since libcurl parses the roots anew for every connection if it is given more than that."""
    texts = [Path(store).read_bytes() for store in stores if os.path.isfile(store) and os.access(store, os.R_OK)]
    merged = b"\n".join(dict.fromkeys(_CERTIFICATE.findall(b"\n".join(texts)))) + b"\n"
    try:
        folder = platformdirs.user_cache_path("linkcheck", ensure_exists=True)
        descriptor, draft = tempfile.mkstemp(dir=folder)
    except OSError:  # as in a container without a home
        folder = Path(tempfile.mkdtemp(prefix="linkcheck-"))
        descriptor, draft = tempfile.mkstemp(dir=folder)
    with open(descriptor, "wb") as file:
        file.write(merged)
    return str(Path(draft).replace(folder / f"roots-{hashlib.sha256(merged).hexdigest()[:16]}.pem"))
