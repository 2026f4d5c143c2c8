"""Turns libcurl's and OpenSSL's error codes into a `Trouble` and its evidence, where no status line arrived."""

import errno
import os
import re

import pycurl

from linkcheck.core.model.reply import Trouble
from linkcheck.crawl.http.request import HttpRequest
from linkcheck.crawl.http.transfer import Transfer

_WEAK = (Trouble.TLS_TOO_OLD, "The certificate's key or signature is too weak")
_NO_ISSUER = (Trouble.ISSUER_MISSING, "The server does not send the certificate's issuer")
# libcurl checks the name itself, after OpenSSL has found nothing wrong.
_WRONG_NAME = (Trouble.CERTIFICATE_WRONG_NAME, "The certificate is for another name")
_VERIFY_RESULTS = {  # by OpenSSL's X509_V_ERR code
    0: _WRONG_NAME,
    1: _WRONG_NAME,
    2: _NO_ISSUER,
    9: (Trouble.CERTIFICATE_EXPIRED, "The certificate is not valid yet"),
    10: (Trouble.CERTIFICATE_EXPIRED, "The certificate has expired"),
    18: (Trouble.CERTIFICATE_SELF_SIGNED, "The certificate is self-signed"),
    20: _NO_ISSUER,
    21: _NO_ISSUER,
    62: _WRONG_NAME,
    64: _WRONG_NAME,
    66: _WEAK,
    67: _WEAK,
    68: _WEAK,
}
_OPENSSL_CODE = re.compile(r"error:0A000([0-9A-F]{3})")
# Unsupported protocol, the protocol-version alert, a small DH key, unsafe renegotiation, two old signature kinds.
_OUTDATED = frozenset({"102", "42E", "18A", "152", "14D", "172"})
_HANDSHAKE_FAILURE_ALERT = "410"
_OUR_ERRNOS = frozenset({errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EADDRNOTAVAIL, errno.ENETDOWN})
_NO_NETWORK = frozenset({errno.ENETUNREACH, errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL})
_E_PROXY = 97
_SOCKS_LOGIN = (Trouble.PROXY_FAULT, "The proxy refuses the credentials, or needs some")
_SOCKS_MISS = (Trouble.PROXY_MISS, "The proxy did not reach the host")
# By libcurl's CURLproxycode.
_SOCKS_ERRORS = {
    2: (Trouble.PROXY_FAULT, "The proxy does not speak SOCKS5"),
    12: _SOCKS_LOGIN,
    23: (Trouble.PROXY_DENIAL, "The proxy's rules forbid this target"),
    33: _SOCKS_LOGIN,
}
_NO_CLOSE_NOTIFY = re.compile("close_notify|unexpected eof", re.I)  # in libcurl's words, or in OpenSSL's
_STALLED_SHARE, _STALLED_AT_LEAST = 0.2, 1.0  # of a timeout, and in seconds: then the timeout may be our own fault


def classify(curl: pycurl.Curl, code: int, message: str, transfer: Transfer) -> tuple[Trouble, str]:
    request = transfer.request
    if code == pycurl.E_OPERATION_TIMEDOUT:
        return _timeout(request, transfer.is_connected, transfer.stalled)
    if code in (pycurl.E_COULDNT_CONNECT, pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_COULDNT_RESOLVE_HOST):
        return _no_connection(curl.getinfo(pycurl.OS_ERRNO), request)
    if code == _E_PROXY:
        return _SOCKS_ERRORS.get(curl.getinfo(pycurl.PROXY_ERROR), _SOCKS_MISS)
    if request.proxy.startswith("https:") and not curl.getinfo(pycurl.HTTP_CONNECTCODE) and not transfer.is_connected:
        return Trouble.PROXY_FAULT, "The TLS handshake with the proxy fails"
    if code == pycurl.E_PEER_FAILED_VERIFICATION:
        untrusted = (Trouble.CERTIFICATE_UNTRUSTED, "No trusted authority vouches for the certificate")
        return _VERIFY_RESULTS.get(curl.getinfo(pycurl.SSL_VERIFYRESULT), untrusted)
    if code == pycurl.E_SSL_CONNECT_ERROR:
        return _handshake(message)
    if code == pycurl.E_URL_MALFORMAT:
        return Trouble.UNSENDABLE_URL, "The URL can't be sent"
    if code == pycurl.E_ABORTED_BY_CALLBACK:
        return Trouble.PRIVATE_ADDRESS, "The connection leads to a private address"
    if code in (pycurl.E_SSL_CACERT_BADFILE, pycurl.E_OUT_OF_MEMORY):
        return Trouble.OFFLINE, "The worker is out of memory, or can't read its trusted certificates"
    if code in (pycurl.E_UNSUPPORTED_PROTOCOL, pycurl.E_FTP_WEIRD_SERVER_REPLY):
        return Trouble.RESET, "The server's answer is not HTTP"
    return Trouble.RESET, "The connection broke off before an answer"


def is_bare_close(code: int, message: str) -> bool:
    """Whether the server closed the connection without TLS's last message. Browsers take that as a normal end."""
    return code == pycurl.E_RECV_ERROR and _NO_CLOSE_NOTIFY.search(message) is not None


def _timeout(request: HttpRequest, connected: bool, stalled: float) -> tuple[Trouble, str]:
    allowed = request.timeout if connected else request.connect_timeout
    if stalled > max(_STALLED_SHARE * allowed, _STALLED_AT_LEAST):
        return Trouble.OFFLINE, "The worker was overloaded, or stood still"
    if connected:
        return Trouble.SILENCE, f"No answer within {allowed:g} s"
    return Trouble.CONNECT_TIMEOUT, f"No connection within {allowed:g} s"


def _no_connection(number: int, request: HttpRequest) -> tuple[Trouble, str]:
    if request.proxy and number not in _OUR_ERRNOS:
        return Trouble.PROXY_FAULT, "The proxy can't be reached"
    if number == errno.ECONNREFUSED:
        return Trouble.CONNECTION_REFUSED, "The connection is refused"
    if number in _NO_NETWORK | {0} and request.addresses and all(":" in address for address in request.addresses):
        return Trouble.NO_IPV6, "The host has only IPv6 addresses, and this worker has no IPv6"
    if number in (errno.ENETUNREACH, errno.EAFNOSUPPORT):
        return Trouble.NETWORK_UNREACHABLE, "No connection: network is unreachable"
    if not number or number in _OUR_ERRNOS:
        return Trouble.OFFLINE, f"This worker can't open connections ({os.strerror(number or errno.EMFILE).lower()})"
    return Trouble.NO_ROUTE, f"No connection: {os.strerror(number).lower()}"


def _handshake(message: str) -> tuple[Trouble, str]:
    code = match[1] if (match := _OPENSSL_CODE.search(message)) else ""
    if code in _OUTDATED:
        return Trouble.TLS_TOO_OLD, "The server speaks only outdated TLS"
    if code == _HANDSHAKE_FAILURE_ALERT:
        return Trouble.TLS_REFUSED, "The server refuses every cipher or the name in the TLS handshake"
    return Trouble.TLS_HANDSHAKE, "The TLS handshake fails"
