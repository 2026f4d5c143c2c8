"""Encrypting secrets before they go into the embedded server, so that its files never hold one in plain text.

Only the secret is replaced ("sealed") by a token, so results can still be read on a machine without the key.
The cipher (AES-SIV) gives the same token for the same secret, so a URL with a password can still be looked up.
Nothing is encrypted in a shared Redis, since its workers have no key in common.
"""

import base64
import hashlib
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import msgspec

from linkcheck.core.model.errors import RunError
from linkcheck.core.options.declarations import SECRET_OPTIONS
from linkcheck.core.options.host_rules import SECRET_KEYS
from linkcheck.core.text import with_each_text
from linkcheck.core.urls.userinfo import USERINFO, may_have_userinfo
from linkcheck.store import secret_key

MARK = "~sealed."
PLACES = "places"  # stored among a schedule's options: the paths or URLs of its list. A URL may hold an access token
_HIDDEN_WHOLE = (*SECRET_OPTIONS, PLACES)
_TOKEN = re.compile(r"~sealed\.([A-Za-z0-9_-]{22,})~")
_COOKIES = '"cookies":["'  # marks a task's cookies, which a site set during redirects
LOCKED_COOKIES = (_COOKIES + MARK).encode()  # in a task that has been unsealed, this shows another key
_COOKIE_JAR = r'(?<="cookies":\[")(?:[^"\\]|\\.|",")++'
_SEALABLE = re.compile(f"(?P<login>(?i:{USERINFO.pattern}))|{_TOKEN.pattern}|{_COOKIE_JAR}")
# The Lua scripts JSON-escape URLs but can't see inside a token, so characters that need escaping are left outside.
_NEEDS_NO_ESCAPE = re.compile(r'[^"\\@\x00-\x1f]+')
_MARK_BYTES = MARK.encode()
_SIGNS = (b"@", _MARK_BYTES, _COOKIES.encode())


class LockedError(RunError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} has secrets that were encrypted with another key. Give that key in {secret_key.VARIABLE}, or "
            "start anew with the secrets"
        )


class Vault:
    def __init__(self, is_on: bool) -> None:
        self.is_on = is_on

    def encode(self, request: object) -> bytes:
        """Encodes a script's argument as MessagePack, with its secrets sealed."""
        encoded = msgspec.msgpack.encode(request)
        if not (self.is_on and may_hold_secrets(encoded)):
            return encoded
        return msgspec.msgpack.encode(with_each_text(msgspec.msgpack.decode(encoded), self.seal, keys_too=True))

    def decode(self, answer: bytes) -> bytes:
        """Unseals the secrets in a script's MessagePack reply."""
        if not (self.is_on and _MARK_BYTES in answer):
            return answer
        return msgspec.msgpack.encode(with_each_text(msgspec.msgpack.decode(answer), self.unseal, keys_too=True))

    def seal(self, text: str) -> str:
        """Replaces the logins in URLs, and a task's cookies, with tokens."""
        has_signs = self.is_on and (may_have_userinfo(text) or MARK in text or _COOKIES in text)
        return _SEALABLE.sub(self._sealed, text) if has_signs else text

    def seal_entry(self, key: str, text: str) -> str:
        """Seals text that the scripts have already put together for one of a job's keys."""
        if key.endswith(":log") and " " in text:
            verdict, _, url = text.partition(" ")
            return f"{verdict} {self.seal(url)}"
        # Lua's JSON escapes slashes, which would hide a login from `seal`.
        return self.seal(text.replace("\\/", "/") if key.endswith((":spellings", ":cut")) else text)

    def unseal(self, text: str) -> str:
        """Decrypts the tokens in the text. Tokens made with another key are left as they are."""
        if not (self.is_on and MARK in text):
            return text
        return _TOKEN.sub(lambda found: (self._open(found) or found[0].encode()).decode(), text)

    def unseal_bytes(self, stored: bytes) -> bytes:
        return self.unseal(stored.decode()).encode() if self.is_on and _MARK_BYTES in stored else stored

    def has_locked_login(self, url: str) -> bool:
        """Whether the URL's login is still a token. Sending that as the password would make a working link fail."""
        return self.is_on and MARK in url and (login := USERINFO.search(url)) is not None and MARK in login[0]

    def hide(self, content: bytes) -> bytes:
        """Encrypts all of the content. This is for compressed data, in which secrets can't be picked out."""
        return self._token(content).encode() if self.is_on else content

    def reveal(self, stored: bytes, owner: str) -> bytes:
        found = _TOKEN.fullmatch(stored.decode()) if self.is_on and stored.startswith(_MARK_BYTES) else None
        if found and (content := self._open(found)) is None:
            raise LockedError(owner)
        return content if found and content else stored

    def hide_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        secret = [name for name in _HIDDEN_WHOLE if self.is_on and _holds_a_secret(name, options.get(name))]
        return {**options, **{name: self._token(msgspec.json.encode(options[name])) for name in secret}}

    def reveal_options(self, stored: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """The options that can be read, and the names of those that need another key."""
        options, locked = dict(stored), []
        for name in _HIDDEN_WHOLE if self.is_on else ():
            if isinstance(options.get(name), str) and (found := _TOKEN.fullmatch(options[name])):
                if content := self._open(found):
                    options[name] = msgspec.json.decode(content)
                else:
                    del options[name]
                    locked.append(name)
        return options, locked

    @cached_property
    def _cipher(self) -> Any:
        from cryptography.hazmat.primitives.ciphers.aead import AESSIV

        return AESSIV(hashlib.sha512(secret_key.load()).digest())

    def _sealed(self, found: re.Match[str]) -> str:
        if found["login"]:
            return _NEEDS_NO_ESCAPE.sub(lambda chunk: self._token_unless_foreign(chunk[0]), found[0])
        return self._token_unless_foreign(found[0])

    def _token_unless_foreign(self, secret: str) -> str:
        """Seals even our own tokens. Otherwise a link that quotes a stolen token would be sent with the secret."""
        token = _TOKEN.fullmatch(secret)
        return secret if token and self._open(token) is None else self._token(secret)

    def _token(self, secret: str | bytes) -> str:
        encrypted = self._cipher.encrypt(secret.encode() if isinstance(secret, str) else secret, None)
        return f"{MARK}{base64.urlsafe_b64encode(encrypted).decode().rstrip('=')}~"

    def _open(self, token: re.Match[str]) -> bytes | None:
        from cryptography.exceptions import InvalidTag

        cipher = self._cipher
        try:
            return bytes(cipher.decrypt(base64.urlsafe_b64decode(token[1] + "=="), None))
        except (InvalidTag, ValueError):
            return None


def may_hold_secrets(data: bytes) -> bool:
    """False only if neither sealing nor unsealing would change any text in the data."""
    return any(sign in data for sign in _SIGNS)


def _holds_a_secret(name: str, value: Any) -> bool:
    if name == "hosts" and value:
        return any(table.get(key) for table in value.values() for key in SECRET_KEYS)
    return any("://" in place for place in value or ()) if name == PLACES else bool(value)
