"""Completing a certificate chain as browsers do, with the issuer that the last certificate points to."""

from collections.abc import Sequence
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from OpenSSL import crypto

from linkcheck.core import urls
from linkcheck.core.model.findings import Notice

_DAY = 86_400


def issuer_url(certificate: str) -> str | None:
    try:
        access = x509.load_pem_x509_certificate(certificate.encode()).extensions.get_extension_for_class(
            x509.AuthorityInformationAccess
        )
        issuers = (
            each for each in access.value if each.access_method == x509.oid.AuthorityInformationAccessOID.CA_ISSUERS
        )
        found = (urls.resolve("about:blank", str(each.access_location.value)) for each in issuers)
        return next(filter(urls.is_web, found), None)
    except (ValueError, x509.ExtensionNotFound, x509.DuplicateExtension):
        return None


def as_pem(body: bytes) -> str | None:
    """Authorities publish issuers as DER, PEM or a PKCS #7 bundle."""
    readers = (
        lambda data: [x509.load_der_x509_certificate(data)],
        x509.load_pem_x509_certificates,
        pkcs7.load_der_pkcs7_certificates,
    )
    for read in readers:
        try:
            return str(read(body)[0].public_bytes(Encoding.PEM).decode())
        except (ValueError, IndexError):
            continue
    return None


def is_trusted(issuer: str, sent: Sequence[str], roots: crypto.X509Store) -> bool:
    """True where the issuer itself leads to a trusted root. The TLS library checks the rest of the chain."""
    subject, *others = (crypto.load_certificate(crypto.FILETYPE_PEM, pem.encode()) for pem in (issuer, *sent))
    try:
        crypto.X509StoreContext(roots, subject, others).verify_certificate()
    except crypto.X509StoreContextError:
        return False
    return True


def expiry(certificate: str) -> float | None:
    try:
        return x509.load_pem_x509_certificate(certificate.encode()).not_valid_after_utc.timestamp()
    except (ValueError, x509.InvalidVersion):
        return None


def expiry_warning(expires: float | None, now: float, days: int) -> Notice | None:
    if expires is None or not 0 <= expires - now < days * _DAY:
        return None
    return Notice(
        "certificate_expiring", f"The certificate expires on {datetime.fromtimestamp(expires, UTC):%Y-%m-%d}."
    )
