"""Middleware that checks each request's API key, Host and Origin headers and size, and adds security headers."""

import hashlib
import hmac
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.core.model.schedules import ClientKey
from linkcheck.core.urls.addresses import is_loopback

_NEEDS_KEY = ("/api/", "/metrics")
_SHORTEST_KEY = 8
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    address: str = "127.0.0.1"
    key: str | None = field(default=None, repr=False)
    names: Sequence[str] = ()
    most_bytes: int = 100_000_000

    def __post_init__(self) -> None:
        if self.key is None and (self.names or not is_loopback(self.address)):
            raise UsageError("to be reached from other machines, the server needs a key: set LINKCHECK_API_KEY")
        if self.key is not None and len(self.key) < _SHORTEST_KEY:
            raise UsageError(f"the API key must have at least {_SHORTEST_KEY} characters")

    def allows_host(self, authority: str) -> bool:
        """Checks the Host header. This stops DNS rebinding, where a site points its name at this machine."""
        host = authority if authority.endswith("]") else authority.rpartition(":")[0] or authority
        # On a public address without --allow-host, any name is accepted, and the API key is the protection.
        is_open = not self.names and not is_loopback(self.address)
        return is_open or is_loopback(host.lower()) or host.lower() in map(str.lower, self.names)

    def is_authorised(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        # Compare digests, which have a fixed length, so that timing does not reveal the key's length either.
        keys = given.strip().encode("latin-1"), (self.key or "").encode()
        digests = (hashlib.sha256(key).digest() for key in keys)
        return self.key is None or (hmac.compare_digest(*digests) and scheme.lower() == "bearer")


class Guard:
    """It leaves a client's key in the request's state, and `clients.authorise` decides what that may reach."""

    def __init__(self, app: ASGIApp, access: Access, find_client: Callable[[str], ClientKey | None]) -> None:
        self._app, self._access, self._find_client = app, access, find_client
        self._too_large = f"the request is larger than {access.most_bytes:,} bytes"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._access.most_bytes:
                raise HTTPException(413, self._too_large)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "http" and (refusal := await self._refusal(scope)):
            challenge = {"WWW-Authenticate": "Bearer"} if refusal[0] == 401 else None
            await JSONResponse({"detail": refusal[1]}, refusal[0], challenge)(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive_limited, send_with_headers)

    async def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        path, headers = scope["path"], Headers(scope=scope)
        host, origin, length = headers.get("host", ""), headers.get("origin"), headers.get("content-length", "")
        if not self._access.allows_host(host):
            return 403, "Host: this server does not answer to that name; see --allow-host"
        is_guarded = path.startswith(_NEEDS_KEY)
        is_foreign = origin is not None and origin.partition("://")[2].lower() != host.lower()
        if is_foreign or (is_guarded and headers.get("sec-fetch-site") in ("cross-site", "same-site")):
            return 403, "Origin: other sites' pages may not use this server"
        client, authorization = None, headers.get("authorization", "")
        if is_guarded and not self._access.is_authorised(authorization):
            scheme, _, given = authorization.partition(" ")
            try:
                if scheme.lower() == "bearer" and path.startswith("/api/"):
                    client = await run_in_threadpool(self._find_client, given.strip())
            except RunError:
                return 503, "Redis does not answer"
            if client is None:
                advice = "the key is wrong, or has been revoked" if given else "send the API key as 'Bearer KEY'"
                return 401, f"Authorization: {advice}"
        scope["state"] = {**scope.get("state", {}), "client": client}
        if length.isdecimal() and int(length) > self._access.most_bytes:
            return 413, self._too_large
        return None
