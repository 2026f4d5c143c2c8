"""The things a scenario is made of: hosts, their replies, and the truth about each link."""

from __future__ import annotations

import math
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from email.utils import formatdate
from typing import Literal

# alive: must be called ok.  dead: must be called broken or unreachable.
# walled: the server will not show it to this client; must be called neither.
Truth = Literal["alive", "dead", "walled"]

DIRECT = "127.0.0.1"  # the source address of a client that uses no proxy
REFUSING_PORT = 8081
SILENT_PORT = 8082
OPEN_PER_HOST = 4  # what a polite checker allows itself

counters: Counter[str] = Counter()


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    client: str


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: list[tuple[str, str]] = field(default_factory=list)
    content_type: str | None = "text/html; charset=utf-8"
    delay: float = 0.0
    act: Literal["send", "reset", "hang", "endless", "drip", "raw"] = "send"


def redirect(location: str, status: int = 301, *headers: tuple[str, str]) -> Reply:
    return Reply(status, headers=[("Location", location), *headers])


class Limiter:
    """A token bucket per client address, which may be shared by many hosts."""

    GRACE = 1.0  # requests already on their way when Retry-After was sent are not counted as early
    BAN = 20.0

    def __init__(self, rate: float, style: str) -> None:
        self.rate, self.style, self.burst = rate, style, max(4.0, rate)
        self.links = 0
        self._buckets: dict[str, tuple[float, float]] = {}
        self._told: tuple[float, float] = (0.0, 0.0)
        self._strikes: Counter[str] = Counter()
        self._banned: dict[str, float] = {}

    def refuse(self, client: str) -> Reply | None:
        now = time.monotonic()
        if self._told[0] + self.GRACE < now < self._told[1]:
            counters["retry_after_ignored"] += 1
        if self._banned.get(client, 0.0) > now:
            counters["throttled"] += 1
            return Reply(403, b"<h1>Access denied</h1>", [("Server", "AkamaiGHost")])
        tokens, then = self._buckets.get(client, (self.burst, now))
        tokens = min(self.burst, tokens + (now - then) * self.rate)
        self._buckets[client] = (tokens - 1 if tokens >= 1 else tokens, now)
        if tokens >= 1:
            return None
        counters["throttled"] += 1
        return self._refusal(client, now)

    def _refusal(self, client: str, now: float) -> Reply:
        if self.style == "silence":
            return Reply(act="hang")
        if self.style == "ban":
            self._strikes[client] += 1
            if self._strikes[client] % 25 == 0:
                self._banned[client] = now + self.BAN
                counters["bans"] += 1
        reply = Reply(503 if self.style == "503" else 429)
        if self.style in ("seconds", "date"):
            if now >= self._told[1]:
                self._told = (now, now + 3)
            wait = math.ceil(self._told[1] - now)
            date = formatdate(math.ceil(time.time()) + wait, usegmt=True)
            reply.headers.append(("Retry-After", str(wait) if self.style == "seconds" else date))
        return reply


@dataclass
class Host:
    name: str
    address: str
    answer: Callable[[Request], Reply]
    tls: Literal["none", "valid", "expired", "self-signed", "wrong-name"] = "valid"
    dns: Literal["ok", "nxdomain", "servfail-at-first"] = "ok"
    port: int | None = None
    latency: float = 0.0
    gzip: bool = False
    limiter: Limiter | None = None
    links: int = 0
    open_requests: int = 0

    def url(self, path: str) -> str:
        port = f":{self.port}" if self.port else ""
        return f"{'http' if self.tls == 'none' else 'https'}://{self.name}{port}{path}"


class World:
    SYLLABLES = tuple(c + v for c in "bdfgklmnprstvz" for v in "aeiou")

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.hosts: dict[str, Host] = {}
        self.links: dict[str, tuple[Truth, str]] = {}  # url -> (truth, kind)
        self.start: list[str] = []  # for an audit: what the checker is given in place of the links
        self.open_to_proxies: set[str] = set()  # kinds that are walled only for DIRECT

    def word(self, syllables: int = 3) -> str:
        return "".join(self.rng.choices(self.SYLLABLES, k=syllables))

    def path(self) -> str:
        section = self.rng.choice(["blog", "docs", "products", "news", "p", "wiki"])
        ending = self.rng.choice(["", "", "/", ".html", f"?id={self.rng.randrange(10**5)}"])
        return f"/{section}/{self.word()}-{self.word()}{ending}"

    def host(self, answer: Callable[[Request], Reply], name: str = "", address: str = "", **traits) -> Host:
        n = len(self.hosts)
        name = name or f"{self.word()}{n}.sim"
        address = address or f"127.{1 + n // 62500}.{n // 250 % 250}.{1 + n % 250}"
        self.hosts[name] = Host(name, address, answer, **traits)
        return self.hosts[name]

    def link(self, host: Host, path: str, truth: Truth, kind: str) -> None:
        self.links[host.url(path)] = (truth, kind)
        host.links += 1
        if host.limiter:
            host.limiter.links += 1

    def floor_seconds(self) -> float:
        """The least time in which one address can fetch every link once, given rate limits and latency."""
        limiters = {host.limiter for host in self.hosts.values() if host.limiter}
        by_rate = [(limiter.links - limiter.burst) / limiter.rate for limiter in limiters]
        return max(by_rate + [host.links * host.latency / OPEN_PER_HOST for host in self.hosts.values()])
