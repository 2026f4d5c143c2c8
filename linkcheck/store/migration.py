"""Upgrading stored data from formats 1 and 2 to format 3. Each step is safe to repeat, and the version is set last.

Credentials, which were stored by host, are bound to origins. On the embedded server, secrets are encrypted and the
data files are rewritten.
"""

import fcntl
import zlib
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from linkcheck.core import urls
from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.core.model.seeds import Seeds
from linkcheck.core.options import logins
from linkcheck.core.options.declarations import Options
from linkcheck.store import compaction, input_chunks, jobs, keys, removal, results, schedules, secret_key, tidying
from linkcheck.store.connection import FORMAT_VERSION, Store, StoreRefusal
from linkcheck.store.jobs import Job
from linkcheck.store.vault import Vault


def upgrade(store: Store) -> None:
    # If Redis refuses writes, the data can still be read, and a later command upgrades it.
    with ExitStack() as stack, store.explained(), suppress(StoreRefusal):
        if store.folder:
            fcntl.flock(stack.enter_context((store.folder / "upgrade.lock").open("ab")), fcntl.LOCK_EX)
        if int(store.redis.get(keys.FORMAT)) < FORMAT_VERSION:
            _upgrade(store)
            store.redis.set(keys.FORMAT, FORMAT_VERSION)


def _upgrade(store: Store) -> None:
    if store.folder:
        secret_key.load()  # fail here if there is no key, since errors below are suppressed
        _encrypt_jobs(store)
    for job in jobs.newest(store):
        with suppress(RunError, UsageError):
            spec, listed = job.spec(), (url for batch in results.url_batches(job) for url in batch)
            if not spec.locked:
                job.replace_spec(replace(spec, stored_options=_bound(spec.stored_options, spec.starts, listed)))
    _prepare_monitoring(store)
    for schedule in schedules.every(store):
        with suppress(RunError, UsageError):
            packed = schedules.packed_input(store, schedule.name)
            schedule.options = _bound(schedules.options_of(store, schedule), schedule.starts, Seeds(packed).urls())
            schedules.replace_contents(store, schedule, packed)
    if store.folder:
        tidying.rewrite_files(store)
        for copy in store.folder.glob("damaged-*"):  # backups from repairs, which hold unencrypted secrets
            copy.unlink()


def _prepare_monitoring(store: Store) -> None:
    """Links' histories start from the stored jobs. The runs of removed schedules must not pass for a namesake's."""
    store.redis.zunionstore(keys.UNRECORDED, [keys.JOBS])
    for job in jobs.newest(store):
        with suppress(RunError):
            if (name := job.spec().schedule) and job.name not in schedules.runs(store, name):
                schedules.detach(job)


def _bound(stored: dict[str, Any], starts: Sequence[str], listed: Iterable[str]) -> dict[str, Any]:
    """Binds credentials to origins. They may have come from `--cookie`, so they apply to the list over HTTP too."""
    bound = logins.bind(Options().updated(stored), starts, listed, trusts_list=True)
    return stored | {"hosts": bound.for_job()["hosts"]}


def _encrypt_jobs(store: Store) -> None:
    removal.empty_trash(store)
    for node in store.redis.zrange(keys.NODES, 0, -1):  # their leases hold tasks
        jobs.dismiss_node(store, node.decode(), died=False)
    plain_lists = set()  # jobs whose host queues hold no secrets
    for job in jobs.newest(store):
        if any(b"@" in zlib.decompress(chunk) for _, chunk in store.scan_hash(keys.job(job.uid, "packed"))):
            compaction.expand(job)
        if any(urls.has_userinfo(url) for batch in results.url_batches(job) for url in batch):
            _encrypt_input(job)
        elif _is_an_anonymous_list(job):
            plain_lists.add(keys.job(job.uid).encode())
    for key in set(store.redis.scan_iter(f"{keys.PREFIX}job:*:*", count=1000)):
        if not key.endswith((b":packed", b":tables")) and key.partition(b":queue:http")[0] not in plain_lists:
            _encrypt_key(store, key.decode())


def _is_an_anonymous_list(job: Job) -> bool:
    with suppress(RunError, UsageError):
        spec = job.spec()
        return not spec.crawls and not any(rule.has_secrets for rule in spec.options.hosts.values())
    return False


def _encrypt_input(job: Job) -> None:
    store, key = job.store, keys.job(job.uid, "extras")
    job.note_logins()
    input_chunks.copy_tables(job, job)
    for name, chunk in job.read("extras"):
        if name.startswith(("listed:", "workbook:")):
            store.redis.hset(key, name, store.vault.hide(store.vault.reveal(chunk, job.name)))


def _encrypt_key(store: Store, key: str) -> None:
    redis, changes, seal = store.redis, store.redis.pipeline(), partial(_seal, store.vault, key)
    kind = redis.type(key)
    if kind == b"hash":
        for name, value in redis.hscan_iter(key, count=1000):
            if (seal(name), seal(value)) != (name, value):
                changes.hdel(key, name).hset(key, seal(name), seal(value))
    elif kind == b"zset":
        for name, score in redis.zscan_iter(key, count=1000):
            if seal(name) != name:
                changes.zrem(key, name).zadd(key, {seal(name): score})
    elif kind == b"list":
        for place, entry in enumerate(entry for batch in store.list_batches(key, 1000) for entry in batch):
            if seal(entry) != entry:
                changes.lset(key, place, seal(entry))
    if seal(key.encode()) != key.encode():  # the queue of tasks that wait for a fact is named after it
        changes.rename(key, seal(key.encode()))
    changes.execute()


def _seal(vault: Vault, key: str, stored: bytes) -> bytes:
    if b"@" not in stored and b'"cookies":["' not in stored:
        return stored
    return vault.seal_entry(key, vault.unseal(stored.decode())).encode()
