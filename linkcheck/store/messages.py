"""What Python and the scripts say to each other. Lua's MessagePack has no binary type, so all data is text."""

from __future__ import annotations

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from linkcheck.core.model.findings import Finding
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import archive

RENDER_LANE = "~render"  # as in common.lua
PART_SIZE = 500  # rows and links in one part of a settlement, which bounds a script's work

_json = msgspec.json.Encoder()
_finding_decoder = msgspec.json.Decoder(Finding)
_task_decoder = msgspec.json.Decoder(Task)


def to_json(value: object) -> str:
    return _json.encode(value).decode()


def decode_finding(encoded: bytes | str) -> Finding:
    return _finding_decoder.decode(encoded)


def lane_of(url: str, task: Task) -> str:
    return f"api://{archive.PACE_NAME}" if task.kind is Kind.ARCHIVE else Location(url).origin


class Row(Struct):
    url: str
    verdict: str
    finding: str

    @classmethod
    def of(cls, url: str, finding: Finding) -> Row:
        return cls(url, finding.verdict, to_json(finding))


class NewUrl(Struct, omit_defaults=True):
    """A URL for a job: with its finding if it needs no request, or else with its lane and task."""

    url: str
    verdict: str | None = None
    finding: str | None = None
    lane: str | None = None
    state: str | None = None
    target: str | None = None
    pattern: str | None = None
    budget: int | None = None
    sitemap: str | None = None
    next_level: bool = False  # it waits until the crawl's present depth is done

    @classmethod
    def decided(cls, url: str, finding: Finding) -> NewUrl:
        return cls(url, finding.verdict, to_json(finding))

    @classmethod
    def to_fetch(cls, url: str, target: str, state: str | None) -> NewUrl:
        return cls(url, lane=Location(target).origin, state=state, target=None if target == url else target)


class Helper(Struct):
    fact: str
    url: str
    lane: str
    state: str

    @classmethod
    def of(cls, url: str, task: Task) -> Helper:
        return cls(task.fact, url, lane_of(url, task), to_json(task))


class Onward(Struct, omit_defaults=True):
    """Where a task that is not finished goes next."""

    target: str
    state: str
    lane: str
    wait: float | None = None
    awaits: Helper | None = None
    is_watch: bool = False  # it watches a host that was given up, so the job does not sit out its wait
    goes_last: bool = False


class Closure(Struct):
    """The finding that all of a host's URLs get, unasked, for a time."""

    until_: float
    finding: str


class PageRecord(Struct, omit_defaults=True):
    url: str
    record: str | None = None
    pattern: str | None = None
    runs: dict[str, str] = {}


class Settlement(Struct, omit_defaults=True):
    """What became of a lease, with all that it led to."""

    token: int
    partial: bool = False
    onward: Onward | None = None
    rows: list[Row] = []
    links: list[NewUrl] = []
    page: PageRecord | None = None
    helpers: list[Helper] = []
    anchors: dict[str, str] = {}
    facts: dict[str, str] = {}
    held: dict[str, str] = {}
    unread: dict[str, str] = {}
    scripted: dict[str, str] = {}
    closing_task: str | None = None  # to close the job once more, after the helpers that this starts
    limits: dict[str, str] = {}
    notices: dict[str, str] = {}
    proxy_bytes: dict[str, int] = {}
    incomplete: bool = False
    closed: Closure | None = None

    @property
    def weight(self) -> int:
        return 4 + len(self.rows) + len(self.links) + len(self.helpers) + len(self.held)

    def parts(self) -> Iterator[Settlement]:
        """Pieces of bounded size. All but the last are safe to repeat, and only the last releases the lease."""
        last = (max(len(self.rows), len(self.links), len(self.helpers), 1) - 1) // PART_SIZE * PART_SIZE
        for start in range(0, last, PART_SIZE):
            part, page = slice(start, start + PART_SIZE), self.page and PageRecord(self.page.url)
            yield Settlement(self.token, True, None, self.rows[part], self.links[part], page, self.helpers[part])
        rest = {"rows": self.rows[last:], "links": self.links[last:], "helpers": self.helpers[last:]}
        yield msgspec.structs.replace(self, **rest) if last else self


class HostUpdate(Struct, omit_defaults=True):
    key: str
    version: int
    state: str
    delay: float
    keep: int
    aside: bool = False
    families: str | None = None
    hold_until: float | None = None
    most_open: int = 0


class Permit(Struct):
    """A wish for a host's next turn, for a request that is in no queue. `task` comes back in the claim."""

    job: str
    lane: str
    task: str

    @classmethod
    def of(cls, job: str, url: str, task: Task) -> Permit:
        return cls(job, lane_of(task.url or url, task), f"0{url}\n{to_json(task)}")


class Offer(Struct, omit_defaults=True):
    """A worker's half of an exchange."""

    node: str
    lease_seconds: float
    want: int
    fresh: int
    first_token: int
    holds_suspect: bool = False
    job: str | None = None
    held: list[int] | None = None
    hosts: list[HostUpdate] = []
    settlements: list[Settlement] = []
    answered: list[int] = []
    free_tabs: int | None = None  # None for a node without a browser
    permits: list[Permit] = []


class FamilyShare(Struct):
    key: str
    rate: float
    state: str = ""


class Claim(Struct):
    """A lease on a task, with what Redis knows of its host."""

    token: int
    job: str
    lane: str
    task: str
    paced: bool = False
    in_parallel: bool = False  # with other requests to its host
    rate: float = 0.0
    host_state: str = ""
    families: list[FamilyShare] = []
    spellings: str = ""
    closed: str = ""  # the finding for all of its lane, if there is one
    is_permit: bool = False
    job_is_ending: bool = False  # nothing is left but the hosts that were given up

    @property
    def strikes(self) -> int:
        """How many workers died while they held this task."""
        return int(self.task[0])

    def target_and_state(self) -> tuple[str, str]:
        target, _, state = self.task[1:].partition("\n")
        return target, state

    def unpack(self) -> tuple[str, Task]:
        target, state = self.target_and_state()
        return target, _task_decoder.decode(state) if state else Task()

    def other_spellings(self) -> list[str]:
        return msgspec.json.decode(f"[{self.spellings[:-1]}]", type=list[str]) if self.spellings else []


class Answer(Struct):
    """Redis's half of an exchange."""

    now: float
    due: float
    claims: list[Claim]
    facts: list[tuple[str, str, str]]  # job, name, value
    dropped: list[int]
    job_is_over: bool


def limit(rate: float, most_open: int) -> str:
    return f"{1 / rate if rate else 0} {most_open}"
