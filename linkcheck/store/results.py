"""Reading a job's results."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice

import msgspec

from linkcheck.core.model import history
from linkcheck.core.model.findings import Finding, Referrer
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import Result, result_from_finding
from linkcheck.store.jobs import Job
from linkcheck.store.messages import decode_finding

SHOWN_REFERRERS = 20
_BATCH = 1000
_LONGEST_SCAN = 20_000
_MOST_PICKED = 200_000  # URLs that are held in memory, to spare reading the other rows
_NOT_CHECKED = Finding("not_checked", "The job has not checked it.")
_fingerprint_decoder = msgspec.json.Decoder(Fingerprint)
_referrers_decoder = msgspec.json.Decoder(tuple[int, list[Referrer]])


def findings(job: Job, urls: Sequence[str]) -> list[Finding | None]:
    stored = job.look_up("rows", urls)
    return [decode_finding(each) if each and each != b"-" else None for each in stored]


def fingerprints(job: Job) -> Iterator[tuple[str, Fingerprint]]:
    """Those that the job has taken. They move to the history when it is done."""
    return ((url, _fingerprint_decoder.decode(stored)) for url, stored in job.read("fingerprints"))


def fingerprints_of(job: Job, targets: Sequence[str]) -> list[Fingerprint | None]:
    return [_fingerprint_decoder.decode(each) if each else None for each in job.look_up("fingerprints", targets)]


def for_urls(job: Job, urls: Sequence[str], all_referrers: bool = False) -> list[Result]:
    found = []
    for url, stored, memory in zip(urls, findings(job, urls), job.history.read(urls), strict=True):
        finding = stored or _NOT_CHECKED
        result = result_from_finding(url, finding)
        found.append(history.recalled(result, finding, memory.spells) if memory.spells else result)
    for result, referrers in zip(found, job.look_up("referrers", urls), strict=True):
        if referrers:
            result.referrer_count, places = _referrers_decoder.decode(referrers)
            result.referrers = places if all_referrers else places[:SHOWN_REFERRERS]
    return found


def url_batches(job: Job) -> Iterator[list[str]]:
    for batch in job.batches("order"):
        yield [url.decode() for url in batch]


def all_findings(job: Job) -> Iterator[tuple[str, Finding]]:
    for urls in url_batches(job):
        yield from ((url, each) for url, each in zip(urls, findings(job, urls), strict=True) if each)


def in_order(job: Job, all_referrers: bool = False, verdicts: Collection[str] | None = None) -> Iterator[Result]:
    """Yields one result for each URL, in input order. A URL without a finding has the reason `not_checked`."""
    for urls in url_batches(job) if verdicts is None else _candidates(job, verdicts):
        yield from (each for each in for_urls(job, urls, all_referrers) if verdicts is None or each.verdict in verdicts)


def _candidates(job: Job, wanted: Collection[str]) -> Iterator[list[str]]:
    """Batches of URLs in input order, among which are all that have one of these verdicts."""
    status = job.status()
    count = sum(status.counts[verdict] for verdict in wanted)
    if status.state is not JobState.DONE or count > _MOST_PICKED:
        yield from url_batches(job)
    elif count:
        picked = {url for url, verdict in verdicts(job) if verdict in wanted}
        urls = filter(picked.__contains__, chain.from_iterable(url_batches(job)))
        while batch := list(islice(urls, _BATCH)):
            yield batch


def after(
    job: Job, cursor: int, most: int, verdicts: Collection[str] = (), search: str = "", all_referrers: bool = False
) -> tuple[list[Result], int]:
    """Returns results in the order in which they finished, and the next cursor. One call scans a bounded amount."""
    prefixes, wanted = tuple(f"{verdict} ".encode() for verdict in verdicts) or b"", search.lower()
    urls: list[str] = []
    for entry in islice(chain.from_iterable(job.batches("log", cursor)), _LONGEST_SCAN if most else 0):
        cursor += 1
        if entry.startswith(prefixes) and wanted in (url := entry.partition(b" ")[2].decode()).lower():
            urls.append(url)
            if len(urls) == most:
                break
    return for_urls(job, urls, all_referrers), cursor


def verdicts(job: Job) -> Iterator[tuple[str, str]]:
    """Each finished URL with its verdict, without the cost of reading its finding."""
    for batch in job.batches("log"):
        for entry in batch:
            verdict, _, url = entry.decode().partition(" ")
            yield url, verdict


def with_verdicts(job: Job, verdicts: Collection[str]) -> Iterator[Result]:
    return from_all_pages(lambda cursor: after(job, cursor, _BATCH, verdicts))


def from_all_pages(read_page: Callable[[int], tuple[list[Result], int]]) -> Iterator[Result]:
    cursor = 0
    while True:
        found, next_cursor = read_page(cursor)
        if next_cursor == cursor:
            return
        cursor = next_cursor
        yield from found
