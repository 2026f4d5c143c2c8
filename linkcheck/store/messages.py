"""The messages between Python and the Lua scripts. Lua's MessagePack has no binary type, so all data is text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

import msgspec
from msgspec import Struct

from linkcheck.core.model.findings import Finding
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import archive

RENDER_QUEUE = "~render"  # as in common.lua
_SEARCH_QUEUE = "~search"
PART_SIZE = 500  # rows and links in one part of a settlement, so that no script blocks Redis for long

_json = msgspec.json.Encoder()
_finding_decoder = msgspec.json.Decoder(Finding)
_task_decoder = msgspec.json.Decoder(Task)


def to_json(value: object) -> str:
    return _json.encode(value).decode()


def flat(records: Sequence[tuple[object, ...]]) -> list[object]:
    """The records' width, their number, and all their fields. A table for each would cost Lua more than its work."""
    return [len(records[0]) if records else 1, len(records), *chain.from_iterable(records)]


def decode_finding(encoded: bytes | str) -> Finding:
    return _finding_decoder.decode(encoded)


def queue_name(url: str, task: Task) -> str:
    if task.kind is Kind.SEARCH:
        return _SEARCH_QUEUE
    return f"api://{archive.PACE_NAME}" if task.kind is Kind.ARCHIVE else Location(url).origin


class Row(Struct):
    url: str
    verdict: str
    finding: str

    @classmethod
    def of(cls, url: str, finding: Finding) -> Row:
        return cls(url, finding.verdict, to_json(finding))


class NewUrl(Struct, omit_defaults=True):
    """A URL to add to a job: with its finding if it needs no request, or else with its queue and task."""

    url: str
    verdict: str | None = None
    finding: str | None = None
    queue: str | None = None
    state: str | None = None  # the `Task` as JSON; None for a default one
    target: str | None = None  # the URL to fetch, where the input spells it differently
    pattern: str | None = None  # for a URL that may be part of a crawl trap: only `budget` of its pattern are taken
    budget: int | None = None
    sitemap: str | None = None
    attached: str | None = None  # a Referrer as JSON, where a sitemap gives it as an entry's image, video or alternate
    next_level: bool = False  # it waits until the crawl's present depth is done
    # For views.lua:
    parts: list[int] | None = None  # digests of the names in its URL
    view: str | None = None  # its pattern, unless it is to be fetched whatever page it is on
    is_suspect: bool = False  # it may lead to a view, even where it is on a content page
    is_owed: bool = False  # as a suspect on a content page, it is fetched whatever its pattern has brought
    is_paging: bool = False  # it leads to another page of the same list
    needs_new_part: bool = False  # it is a suspect unless its URL has a part that the job has not met

    @classmethod
    def decided(cls, url: str, finding: Finding) -> NewUrl:
        return cls(url, finding.verdict, to_json(finding))

    @classmethod
    def to_fetch(cls, url: str, target: str, state: str | None) -> NewUrl:
        return cls(url, queue=Location(target).origin, state=state, target=None if target == url else target)


class Helper(Struct):
    fact: str
    url: str
    queue: str
    state: str

    @classmethod
    def of(cls, url: str, task: Task) -> Helper:
        return cls(task.fact, url, queue_name(url, task), to_json(task))


class Requeue(Struct, omit_defaults=True):
    """Where a task that is not finished goes next."""

    target: str
    state: str
    queue: str
    wait: float | None = None
    awaits: Helper | None = None
    is_host_check: bool = False  # the job does not wait for such a task if nothing else is left
    goes_last: bool = False


class HostFinding(Struct):
    """The finding that a job gives all of an origin's URLs without a request, until it expires."""

    expires: float
    finding: str


class PageRecord(Struct, omit_defaults=True):
    url: str
    record: str | None = None
    pattern: str | None = None
    blocks: dict[str, str] = {}  # see core.documents.link_index
    # For views.lua:
    gist: list[int] = []  # see core.documents.gist
    steps: int | None = None  # how many segments and query keys its URL has
    heading: int | None = None  # a digest
    is_record: bool = False  # a new heading is enough to make it a page of its own
    may_be_a_revision: bool = False
    is_unlisted: bool = False  # it asks not to be indexed, unlike the start page
    is_view: bool = False  # whatever it says
    is_content: bool = False  # likewise


class Settlement(Struct, omit_defaults=True):
    """A worker's report on one lease: the result or the task's next step, and all that the visit adds to the job."""

    token: int
    partial: bool = False  # more parts follow, so the lease is kept
    requeue: Requeue | None = None  # None where the task is finished
    rows: list[Row] = []
    links: list[NewUrl] = []
    page: PageRecord | None = None
    helpers: list[Helper] = []
    # Each of the dicts is merged into one of the job's hashes, which keys.py describes.
    anchors: dict[str, str] = {}
    facts: dict[str, str] = {}
    fingerprints: dict[str, str] = {}
    former: dict[str, str] = {}
    held: dict[str, str] = {}
    intranet: dict[str, str] = {}
    unread: dict[str, str] = {}
    scripted: dict[str, str] = {}
    final_task: str | None = None  # to run the final step again, after the helpers that this starts
    limits: dict[str, str] = {}
    notices: dict[str, str] = {}
    proxy_bytes: dict[str, int] = {}
    incomplete: bool = False
    is_intranet: bool = False  # a start page has a private address, so the site's links may have such too
    host_finding: HostFinding | None = None

    @property
    def weight(self) -> int:
        return 4 + len(self.rows) + len(self.links) + len(self.helpers) + len(self.held)

    def as_result(self) -> tuple[object, ...] | None:
        """Its token, its one row and that page's fingerprint, if it has nothing else, as most do."""
        if len(self.rows) != 1 or self != Settlement(self.token, rows=self.rows, fingerprints=self.fingerprints):
            return None
        row = self.rows[0]
        if self.fingerprints.keys() - {row.url}:
            return None
        return str(self.token), row.url, row.verdict, row.finding, self.fingerprints.get(row.url, False)

    def parts(self) -> Iterator[Settlement]:
        """Splits a large settlement. Only the last part releases the lease; the others are safe to repeat."""
        last = (max(len(self.rows), len(self.links), len(self.helpers), 1) - 1) // PART_SIZE * PART_SIZE
        for start in range(0, last, PART_SIZE):
            part = slice(start, start + PART_SIZE)
            page = self.page and msgspec.structs.replace(self.page, record=None, pattern=None, blocks={})
            yield Settlement(self.token, True, None, self.rows[part], self.links[part], page, self.helpers[part])
        rest = {"rows": self.rows[last:], "links": self.links[last:], "helpers": self.helpers[last:]}
        yield msgspec.structs.replace(self, **rest) if last else self


class HostUpdate(Struct):
    """Its fields are the arguments of `update_host` in hosts.lua."""

    key: str
    version: int
    state: str
    delay: float
    keep: int  # seconds until the state expires
    one_at_a_time: bool = False
    groups: str | None = None
    hold_until: float | None = None
    most_open: int = 0


class Permit(Struct):
    """Asks for leave to send a side request, at its host's rate. It is granted as a lease on `task`."""

    job: str
    queue: str
    task: str

    @classmethod
    def of(cls, job: str, url: str, task: Task) -> Permit:
        return cls(job, queue_name(task.url or url, task), f"0{url}\n{to_json(task)}")


class ExchangeRequest(Struct):
    """What a worker sends in its one round trip to Redis, exchange.lua."""

    node: str
    lease_seconds: float
    want: int  # the most tasks to lease
    new_queues: int  # the most unassigned host queues to start, for each job
    first_token: int  # the new leases are numbered from here
    holds_suspect: bool = False  # it holds a task that may be what crashes workers
    job: str | None = None  # the only job to work on
    known: list[int] | None = None  # after a lost connection: the leases that it knows of. Its others are returned
    hosts: list[HostUpdate] = []
    settlements: list[Settlement] = []
    answered: list[int] = []  # leases whose request is over, so that the host can be asked again
    free_tabs: int | None = None  # how many pages it can render; None without a browser
    permits: list[Permit] = []

    def for_script(self) -> dict[str, object]:
        """With the hosts as a flat list, and likewise the settlements that are only `results`."""
        results = [settlement.as_result() for settlement in self.settlements]
        return msgspec.structs.asdict(self) | {
            "hosts": flat([*map(msgspec.structs.astuple, self.hosts)]),
            "results": flat([*filter(None, results)]),
            "settlements": [each for each, result in zip(self.settlements, results, strict=True) if not result],
        }


class GroupPace(Struct):
    key: str
    rate: float
    state: str = ""


class Lease(Struct):
    """A worker's hold on one task, with what Redis knows of the task's host."""

    token: int
    job: str
    queue: str
    task: str  # see `pack_task` in common.lua
    paced: bool = False  # it counts against its host's rate and open requests
    in_parallel: bool = False  # with other requests to its host
    others_waiting: int = 0  # in its queue
    rate: float = 0.0  # how fast the host is really being asked
    host_state: str = ""
    groups: list[GroupPace] = []
    spellings: str = ""  # other ways in which the input writes this URL: JSON strings, each followed by a comma
    host_finding: str = ""  # JSON: the finding for its whole origin, if there is one
    is_permit: bool = False
    job_is_ending: bool = False  # only checks of hosts that were given up are left, in the job or at this depth

    @property
    def crashes(self) -> int:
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


class ExchangeReply(Struct):
    now: float
    due: float  # when there may next be work
    leases: list[Lease]
    facts: list[tuple[str, str, str]]  # job, name, value
    dropped: list[int]  # the tokens of settlements that came after their lease was lost
    put_off: list[int]  # the tokens of those whose links were not all taken, and so are worth offering again
    job_is_over: bool


def limit(rate: float, most_open: int) -> str:
    """A job's limit for one host, as claim.lua reads it: the least delay, and the most open requests."""
    return f"{1 / rate if rate else 0} {most_open}"
