"""The CA certificates that TLS connections are verified against."""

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

# The system bundles of Debian, Red Hat, SUSE, and Alpine or BSD. A company's private root CA is installed there.
_SYSTEM_STORES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----")


def bundle() -> str:
    """Returns the path of the CA bundle: SSL_CERT_FILE if set, or else certifi's roots merged with the system's."""
    path = os.environ.get("SSL_CERT_FILE")
    if path and not os.path.isfile(path):
        raise UsageError(f"SSL_CERT_FILE names {path}, which is not a file")
    return path or _merged((certifi.where(), ssl.get_default_verify_paths().openssl_cafile, *_SYSTEM_STORES))


@cache
def _merged(stores: tuple[str, ...]) -> str:
    """Merges the stores into one file. Given more than that, libcurl parses the roots again for each connection."""
    texts = [Path(store).read_bytes() for store in stores if os.path.isfile(store) and os.access(store, os.R_OK)]
    merged = b"\n".join(dict.fromkeys(_CERTIFICATE.findall(b"\n".join(texts)))) + b"\n"
    try:
        folder = platformdirs.user_cache_path("linkcheck", ensure_exists=True)
        descriptor, draft = tempfile.mkstemp(dir=folder)
    except OSError:  # for example, in a container without a home folder
        folder = Path(tempfile.mkdtemp(prefix="linkcheck-"))
        descriptor, draft = tempfile.mkstemp(dir=folder)
    with open(descriptor, "wb") as file:
        file.write(merged)
    return str(Path(draft).replace(folder / f"roots-{hashlib.sha256(merged).hexdigest()[:16]}.pem"))
