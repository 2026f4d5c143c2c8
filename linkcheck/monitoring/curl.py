"""One blocking HTTP request, outside any job: to a webhook, or for a schedule's list."""

import socket
from collections.abc import Mapping
from typing import Any, NamedTuple

from linkcheck.config import trust_roots
from linkcheck.core.urls import addresses


class Answer(NamedTuple):
    fault: str  # empty after a status of 2xx. It never names the URL, which may be a secret
    media_type: str = ""


def request(url: str, user_agent: str, public_only: bool, settings: Mapping[str, Any]) -> Answer:
    """`settings` are further libcurl options, by name."""
    import pycurl

    refused = []

    def open_public_socket(_: int, address: Any) -> socket.socket | int:
        if addresses.is_public(address.addr[0]):
            return socket.socket(address.family, address.socktype, address.protocol)
        refused.append(address)
        return pycurl.SOCKET_BAD

    usual = {"URL": url, "USERAGENT": user_agent.encode(), "NOSIGNAL": 1, "CAINFO": trust_roots.bundle()}
    guard = {"PROXY": "", "OPENSOCKETFUNCTION": open_public_socket} if public_only else {}
    curl = pycurl.Curl()
    try:
        for name, value in {**usual, "WRITEFUNCTION": len, **settings, **guard}.items():
            curl.setopt(getattr(pycurl, name), value)
        curl.setopt(pycurl.REDIR_PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.perform()
        code, media_type = curl.getinfo(pycurl.RESPONSE_CODE), curl.getinfo(pycurl.CONTENT_TYPE) or ""
        return Answer("" if 200 <= code < 300 else f"status {code}", media_type.partition(";")[0].strip().lower())
    except pycurl.error as error:
        if error.args[0] == pycurl.E_FILESIZE_EXCEEDED:
            return Answer("it is too large")
        return Answer("its address is private" if refused else f"no answer (libcurl error {error.args[0]})")
    finally:
        curl.close()
