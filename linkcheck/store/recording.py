"""Adding the checks of jobs that have ended to their links' histories, each check exactly once."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from msgspec.structs import replace

from linkcheck.core.model import history as rules
from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.model.history import Memory
from linkcheck.core.model.jobs import JobState
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import history, jobs, keys, results
from linkcheck.store.connection import Store, StoreRefusal
from linkcheck.store.history import History
from linkcheck.store.jobs import Job, UnreadableJobError

_BATCH = 1000


def catch_up(store: Store, wait: float = 60.0) -> None:
    """Records the jobs in the order in which they ended, or waits for the process that is doing so.

    If Redis refuses writes, they stay queued.
    """
    if not store.redis.exists(keys.UNRECORDED):
        return
    with suppress(StoreRefusal), store.lock("history", wait) as is_held:
        while is_held and (waiting := store.redis.zrange(keys.UNRECORDED, 0, 0)):
            uid = waiting[0].decode()
            with suppress(JobNotFoundError, UnreadableJobError):
                if job := jobs.by_uid(store, uid):
                    record(job)
            store.redis.zrem(keys.UNRECORDED, uid)
            history.forget_unchecked(store)


def record(job: Job) -> None:
    """Records the job's checks so far. Several processes may do so at once."""
    spec = jobs.decode_spec(job.stored_spec(), job.store.vault, with_options=True)
    if "hosts" in spec.locked:  # without its logins, we can't tell whose checks these are
        return
    histories = [History(job.store, name, spec.options.hosts) for name in {None, spec.schedule}]
    is_done = job.state() is JobState.DONE
    with_page = partial(_with_page, float(job.field("ended") or 0))
    while _record_batch(job, spec, histories, with_page if is_done else None):
        pass
    taken = results.fingerprints(job)  # of a job that is done, only pages that are listed in other spellings are left
    while batch := dict(islice(taken, _BATCH)):
        job.history.merge(batch, with_page)
    if is_done:
        job.store.redis.unlink(keys.job(job.uid, "fingerprints"))


def _record_batch(
    job: Job, spec: JobSpec, histories: list[History], with_page: Callable[[Memory, Fingerprint], Memory] | None
) -> bool:
    """Returns whether there was anything to record. With `with_page` it also moves those links' fingerprints, so that
    each memory is written once, and Redis never holds all fingerprints twice."""
    store, key = job.store, keys.job(job.uid)
    with store.unless_changed(key, *(each.key for each in histories)) as changes:
        created, recorded = store.redis.hmget(key, "created", "recorded")
        cursor = int(recorded or 0)
        entries = list(islice(chain.from_iterable(job.batches("log", cursor)), _BATCH)) if created else []
        listed = [entry.partition(b" ")[2].decode() for entry in entries]
        # A finding from before the job began was copied from another job, by --cache or a recheck.
        checks = {
            url: finding
            for url, finding in zip(listed, results.findings(job, listed), strict=True)
            if finding and rules.is_remembered(finding) and finding.checked_at >= int(float(created))
        }
        taken = zip(listed, results.fingerprints_of(job, listed), strict=True) if with_page else ()
        pages = {url: page for url, page in taken if page}
        for each in histories:
            # A page goes only into the history that it was compared with. In another, it might replace one that it
            # took over.
            is_own = each.key == job.history.key
            of_pages = [(pages, with_page)] if is_own and with_page else []
            each.update(changes, (checks, partial(_with_check, spec, is_own)), *of_pages)
        if pages:
            changes.hdel(keys.job(job.uid, "fingerprints"), *map(store.vault.seal, pages))
        if entries:
            changes.hset(key, "recorded", cursor + len(entries))
    return bool(entries)


def _with_check(spec: JobSpec, knew_memory: bool, memory: Memory, finding: Finding) -> Memory:
    """An `ok` does not count if the job could not have found the last fault again."""
    last = "taken_over" if memory.is_taken_over else memory.spells[-1].reason if memory.spells else ""
    could_find = spec.looks_for(last) and (knew_memory or last != "taken_over")
    if finding.verdict is Verdict.OK and not could_find:
        return memory
    return replace(memory, spells=rules.with_check(memory.spells, finding.reason, finding.checked_at))


def _with_page(ended: float, memory: Memory, page: Fingerprint) -> Memory:
    if memory.page and memory.page.seen_at > page.seen_at:
        return memory
    # All of a job's pages get one time, which later shows that they existed side by side.
    page = page if page.changed_at else replace(page, seen_at=max(page.seen_at, ended))
    return replace(memory, page=page, page_since=memory.page_since or page.seen_at)
