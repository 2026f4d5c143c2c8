"""Creating, finding, stopping and describing jobs."""

from __future__ import annotations

import secrets
import socket
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import msgspec

from linkcheck.core.crawling import scope, views
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.hosts.pacing import START_RATE
from linkcheck.core.model.errors import JobNotFoundError, RunError, UsageError
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobState, JobStatus, Node, WaitingHost, name_as_text
from linkcheck.core.model.results import iso_time
from linkcheck.core.model.task import FinalStage, Kind, Task
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.text import counted
from linkcheck.core.urls import has_userinfo
from linkcheck.core.verdicts import archive
from linkcheck.store import keys, removal
from linkcheck.store.connection import Store
from linkcheck.store.history import History
from linkcheck.store.messages import Helper, NewUrl, limit, to_json
from linkcheck.store.parts import Parts
from linkcheck.store.vault import Vault

_LATELY_THROTTLED = 600.0
_NEWEST = 100
_ADDED_AT_ONCE = 250  # kept small, since Redis serves no other client while a script runs


class UnreadableJobError(RunError):
    """This release can't decode the job's stored specification. Redis itself is fine."""


class JobDeletedError(RunError):
    """The job was deleted before a write, so nothing was stored."""


class LeaseLostError(RunError):
    """A write was refused because another worker has taken over the task's lease."""


def _encode_spec(spec: JobSpec, vault: Vault) -> str:
    fields = {name: getattr(spec, name) for name in JobSpec.__dataclass_fields__ if name != "locked"}
    return to_json(fields | {"stored_options": vault.hide_options(spec.stored_options)})


def decode_spec(stored: str, vault: Vault, with_options: bool = False) -> JobSpec:
    try:
        spec = msgspec.json.decode(stored, type=JobSpec)
        spec.stored_options, spec.locked = vault.reveal_options(spec.stored_options)
        if with_options:
            spec.ignore  # noqa: B018 (reads the options, and compiles their patterns)
    except (msgspec.DecodeError, UsageError) as error:
        problem = f"this release can't read the job, which a later one may have stored: {error}"
        raise UnreadableJobError(problem) from None
    return spec


class _Backlog(msgspec.Struct):
    queue: str
    queued: int
    state: str = "{}"
    gap: float = 0.0


@dataclass(frozen=True)
class Job:
    """A handle on one stored job."""

    store: Store
    uid: str
    name: str
    lease: tuple[str, int] | None = None  # worker and token; if set, writes succeed only while this lease is held

    def under_lease(self, node: str, token: int) -> Job:
        return replace(self, lease=(node, token))

    def field(self, name: str) -> str | None:
        value = self.store.redis.hget(keys.job(self.uid), name)
        return None if value is None else self.store.vault.unseal(value.decode())

    def spec(self) -> JobSpec:
        return decode_spec(self.stored_spec(), self.store.vault)

    def stored_spec(self) -> str:
        return self._existing(self.field("spec"))

    def replace_spec(self, spec: JobSpec) -> None:
        self.set_fields(spec=_encode_spec(spec, self.store.vault))

    def set_fields(self, **fields: object) -> None:
        self.store.run("set_fields", job=self.uid, fields=fields)

    def say_finishing(self, activity: str) -> None:
        """Tells those who wait what the final step is doing."""
        self.set_fields(finishing=activity)

    def has_logins(self) -> bool:
        """Whether any of the job's listed URLs contains a password or a token."""
        return self.field("has_logins") is not None

    def note_logins(self) -> None:
        self.set_fields(has_logins=1)

    def state(self) -> JobState:
        return JobState(self._existing(self.field("state")))

    def _existing(self, value: str | None) -> str:
        if value is None:
            raise JobNotFoundError(f"job {self.name} has been deleted")
        return value

    def add(self, links: Sequence[NewUrl]) -> None:
        if any(has_userinfo(link.url) for link in links):
            self.note_logins()
        for start in range(0, len(links), _ADDED_AT_ONCE):
            self._change("add_urls", links=links[start : start + _ADDED_AT_ONCE])

    def write(self, part: keys.JobPart, entries: Iterable[tuple[str, str]]) -> None:
        """Sets entries in one of the job's hashes."""
        entries = iter(entries)
        while batch := dict(islice(entries, 500)):
            self._change("write_part", part=part, entries=batch)

    def limit_host(self, host: str, its_limit: str) -> None:
        self._change("write_part", part="limits", entries={host: its_limit})
        self.set_fields(has_limits=1)

    def _change(self, script: str, **request: object) -> None:
        answer = self.store.run(script, job=self.uid, lease=self.lease, **request)
        if answer == b"deleted":
            self._remove_late_tables()
            raise JobDeletedError(f"job {self.name} was deleted while it was being written")
        if answer == b"lease lost":
            raise LeaseLostError(f"another worker has taken over job {self.name}")

    def read(self, part: keys.JobPart) -> Iterator[tuple[str, bytes]]:
        return self._parts.read(part)

    def look_up(self, part: keys.JobPart, names: Sequence[str]) -> list[bytes | None]:
        return self._parts.look_up(part, names)

    def batches(self, part: keys.JobPart, start: int = 0) -> Iterator[list[bytes]]:
        """Yields the entries of one of the job's lists in batches, from index `start`."""
        return self._parts.batches(part, start)

    @cached_property
    def _parts(self) -> Parts:
        return Parts(self.store, self.uid)

    @cached_property
    def history(self) -> History:
        """The history that its results show. A schedule has its own, so that no client learns of another's checks."""
        spec = self.spec()
        return History(self.store, spec.schedule, spec.options.hosts)

    def note(self, subject: str, notice: str) -> None:
        with suppress(JobDeletedError):
            self.write("notices", [(subject, notice)])

    def start(self, fields: Mapping[str, str] | None = None, helpers: Sequence[Helper] = ()) -> None:
        if not self.store.run("start_job", job=self.uid, fields=fields or {}, helpers=helpers):
            self._remove_late_tables()

    def _remove_late_tables(self) -> None:
        """Tables are binary and bypass the scripts, so they can be written after the job's deletion. This cleans up."""
        self.store.redis.unlink(keys.job(self.uid, "tables"))

    def cancel(self) -> None:
        self.store.run("stop_job", job=self.uid)

    def delete(self) -> None:
        removal.delete(self.store, self.uid)

    def baseline(self) -> Job | None:
        uid = self.field("baseline")
        return by_uid(self.store, uid) if uid else None

    def status(self, with_hosts: bool = False) -> JobStatus:
        pipeline = self.store.redis.pipeline(transaction=False)
        pipeline.hgetall(keys.job(self.uid)).hvals(keys.job(self.uid, "notices"))
        pipeline.hgetall(keys.job(self.uid, "proxy_bytes")).time()
        pipeline.llen(f"{keys.job(self.uid)}:queue:~render").exists(keys.BROWSER)
        stored, notices, proxy_bytes, clock, to_render, has_browser = pipeline.execute()
        vault = self.store.vault
        fields = {name.decode(): vault.unseal(value.decode()) for name, value in stored.items()}
        spec = JobSpec()
        with suppress(UnreadableJobError):  # the job must still be listed, so that it can be deleted
            spec = decode_spec(self._existing(fields.get("spec")), vault)
        counts = {verdict.value: int(fields.get(verdict, 0)) for verdict in Verdict}
        created, ended = float(fields["created"]), float(fields.get("ended", 0))
        notices = sorted(vault.unseal(notice.decode()) for notice in notices)
        if "met_page_limit" in fields:
            notices.insert(0, f"The crawl was cut short at its limit of {counted(int(fields['most_pages']), 'page')}.")
        if fields["state"] == JobState.LOADING:
            notices.append("It has not read all of its input, so its total is not the whole.")
        if to_render and not has_browser and fields["state"] == JobState.RUNNING:
            notices.append(
                f"No running worker has the browser that {counted(to_render, 'page needs', 'pages need')}. "
                "Start a worker where Chromium and the extra `render` are installed."
            )
        finishing = fields.get("finishing") if fields["state"] == JobState.RUNNING else None
        return JobStatus(
            id=self.name,
            state=JobState(fields["state"]),
            kind="audit" if spec.audit else "list",
            sources=spec.sources,
            total=int(fields.get("total", 0)),
            finished=sum(counts.values()),
            counts=counts,
            created_at=iso_time(created),
            finished_at=iso_time(ended) if ended else None,
            elapsed_s=round(max((ended or clock[0] + clock[1] / 1e6) - created, 0.0), 1),
            schedule=spec.schedule if spec.is_a_run else None,
            baseline=fields.get("baseline_name"),
            notices=notices,
            incomplete="incomplete" in fields,
            proxy_bytes={label.decode(): int(amount) for label, amount in sorted(proxy_bytes.items())},
            waiting=self._waiting(clock[0]) if with_hosts and not ended else [],
            growing=self._growing(spec) if with_hosts and not ended and spec.starts and not finishing else None,
            finishing=finishing,
        )

    def _growing(self, spec: JobSpec) -> str | None:
        newest = [url.decode() for url in self.store.redis.lrange(keys.job(self.uid, "order"), -_NEWEST, -1)]
        for name, count in views.patterns(newest).most_common(1):
            is_own = scope.is_same_site(map(scope.of_site, spec.starts), f"http://{name}", subdomains=True)
            return name if is_own and count >= _NEWEST / 4 else None
        return None

    def _waiting(self, now: float) -> list[WaitingHost]:
        waiting = []
        for backlog in msgspec.msgpack.decode(self.store.run("backlog", job=self.uid), type=list[_Backlog]):
            host = msgspec.json.decode(backlog.state, type=HostState)
            throttled = now - host.pace.cut_at < _LATELY_THROTTLED
            state = "set aside" if host.breaker.times_opened else "throttled" if throttled else "steady"
            rate = round(1 / backlog.gap, 1) if backlog.gap and not host.breaker.times_opened else 0.0
            if backlog.queued:
                why = "" if state == "steady" else host.why
                waiting.append(WaitingHost(backlog.queue.partition("//")[2], backlog.queued, rate, state, why))
        return waiting


def create(store: Store, name: str, spec: JobSpec) -> tuple[Job, bool]:
    """Returns the job of that name, and whether this call created it."""
    if store.evicts_by:
        raise RunError(
            f"Redis's eviction policy {store.evicts_by} would lose parts of jobs when memory is full; "
            "set maxmemory-policy to noeviction"
        )
    options, uid = spec.options, secrets.token_hex(5)
    first_stage = FinalStage.FORMER_PAGES if spec.crawls else FinalStage.MOVES
    fields = {
        "spec": _encode_spec(spec, store.vault),
        "least_delay": 1 / options.host_rate if options.host_rate else 0,
        "start_delay": 1 / START_RATE,
        "most_open": options.host_concurrency,
        "retention": options.retention,
        "most_pages": options.max_pages,
        "has_webhook": 1 if options.webhook else None,
        "is_scheduled": 1 if spec.is_a_run else None,
        "needs_review": 1 if spec.is_a_run or options.notify or options.owner else None,
        "closing_task": to_json(Task(Kind.FINAL_STEP, stage=first_stage)) if spec.has_final_step else None,
    }
    own_settings = {host: options.for_host(host) for host in options.hosts if "://" not in host}
    limits = {host: limit(each.rate, each.concurrency) for host, each in own_settings.items()}
    if options.suggest_archive:
        limits[archive.PACE_NAME] = limit(archive.RATE, 1)
    holder = store.run("create_job", uid=uid, name=name, fields=fields, limits=limits).decode()
    return Job(store, holder, name), holder == uid


def find(store: Store, name: str) -> Job:
    name = name_as_text(name)
    uid = store.redis.hget(keys.NAMES, name.encode(errors="replace"))
    if uid is None:
        raise JobNotFoundError(f"there is no job named {name!r}")
    return Job(store, uid.decode(), name)


def exists(store: Store, name: str) -> bool:
    return bool(store.redis.hexists(keys.NAMES, name))


def was_deleted(store: Store, name: str) -> bool:
    """Whether a job of this name was deleted in the last hour, as opposed to being lost in a failover."""
    return bool(store.redis.exists(keys.deleted(name)))


def by_uid(store: Store, uid: str) -> Job | None:
    name = store.redis.hget(keys.job(uid), "name")
    return Job(store, uid, name.decode()) if name else None


def last_of_series(store: Store, series: str) -> Job | None:
    uid = store.redis.hget(keys.SERIES, series)
    return by_uid(store, uid.decode()) if uid else None


def count(store: Store) -> int:
    return int(store.redis.zcard(keys.JOBS))


def newest(store: Store, most: int | None = None, skip: int = 0) -> list[Job]:
    found = store.redis.zrevrangebyscore(keys.JOBS, "+inf", "-inf", start=skip, num=-1 if most is None else most)
    uids = [uid.decode() for uid in found]
    pipeline = store.redis.pipeline(transaction=False)
    for uid in uids:
        pipeline.hget(keys.job(uid), "name")
    return [Job(store, uid, name.decode()) for uid, name in zip(uids, pipeline.execute(), strict=True) if name]


def new_node_name() -> str:
    return f"{socket.gethostname()}-{secrets.token_hex(4)}"


def has_browser(store: Store) -> bool:
    """Whether a running worker can render pages."""
    return bool(store.redis.exists(keys.BROWSER))


def live_nodes(store: Store) -> list[Node]:
    names = [name.decode() for name in store.redis.zrangebyscore(keys.NODES, store.now(), "+inf")]
    return [Node(name, store.redis.hlen(keys.leases(name))) for name in sorted(names)]


def dismiss_node(store: Store, node: str, died: bool) -> None:
    while not store.run("dismiss_node", node=node, crashed=died):
        pass
