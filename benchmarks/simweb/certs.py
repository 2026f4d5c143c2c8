"""A throw-away certificate authority, and the TLS context that picks each host's certificate."""

from __future__ import annotations

import datetime as dt
import ssl
from collections import defaultdict
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as ser
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from .model import World

NAMES_PER_CERTIFICATE = 20


def server_context(world: World, folder: Path) -> ssl.SSLContext:
    """Writes the authority's certificate to `folder`/ca.pem."""
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    (folder / "ca.pem").write_bytes(_certificate("simweb CA", ca_key, "simweb CA", ca_key, None))
    key_pem = key.private_bytes(ser.Encoding.PEM, ser.PrivateFormat.PKCS8, ser.NoEncryption())

    def context(kind: str, names: list[str]) -> ssl.SSLContext:
        issuer = ("leaf", key) if kind == "self-signed" else ("simweb CA", ca_key)
        names = ["elsewhere.sim"] if kind == "wrong-name" else names
        (folder / "leaf.pem").write_bytes(_certificate("leaf", key, *issuer, names, kind == "expired") + key_pem)
        made = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        made.load_cert_chain(folder / "leaf.pem")
        return made

    by_kind, by_name = defaultdict(list), {}
    for host in world.hosts.values():
        by_kind[host.tls].append(host.name)
    for kind, names in by_kind.items():
        for start in range(0, len(names), NAMES_PER_CERTIFICATE):
            batch = names[start : start + NAMES_PER_CERTIFICATE]
            by_name |= dict.fromkeys(batch, context(kind, batch))

    def choose(connection: ssl.SSLObject, name: str | None, default: ssl.SSLContext) -> None:
        connection.context = by_name.get(name, default)

    default = context("wrong-name", [])
    default.sni_callback = choose
    return default


def _certificate(subject, key, issuer, issuer_key, names, expired=False) -> bytes:
    def name(text: str) -> x509.Name:
        return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])

    now, is_ca = dt.datetime.now(dt.UTC), names is None
    builder = (
        x509.CertificateBuilder()
        .subject_name(name(subject))
        .issuer_name(name(issuer))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - dt.timedelta(days=60))
        .not_valid_after(now + dt.timedelta(days=-1 if expired else 60))
        .add_extension(x509.BasicConstraints(ca=is_ca, path_length=None), critical=True)
        .add_extension(x509.KeyUsage(True, False, False, False, False, is_ca, is_ca, False, False), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()), critical=False)
    )
    if not is_ca:
        builder = builder.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, names)), critical=False)
        builder = builder.add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    return builder.sign(issuer_key, hashes.SHA256()).public_bytes(ser.Encoding.PEM)
