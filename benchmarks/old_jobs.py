"""What twenty finished jobs of 75,000 URLs cost the embedded server, and a check of one URL that starts it.

The URLs are made of random words, so they compress no better than real ones. Every fourth redirects, and every tenth
fails. No request leaves this machine.
"""

import fcntl
import json
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from linkcheck.core.model.findings import Finding, Hop, Notice
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import jobs, results
from linkcheck.store.connection import Store
from linkcheck.store.messages import NewUrl
from linkcheck.store.opening import open_store

JOBS, SIZE = 20, 75_000
draw = random.Random(1)
WORDS = ["".join(draw.choices(string.ascii_lowercase, k=draw.randint(3, 9))) for _ in range(8000)]


def row(number: int) -> NewUrl:
    url = f"https://www.{draw.choice(WORDS)}.test/{draw.choice(WORDS)}/{'-'.join(draw.choices(WORDS, k=3))}-{number}"
    facts = (1, draw.randrange(40, 2000), int(time.time()) + number // 200)
    if number % 10 == 0:
        return NewUrl.decided(url, Finding("not_found", "Status 404 Not Found.", 404, *facts))
    if number % 4 == 1:
        moved = Notice("permanent_redirect", f"It has moved for good to {url}/.")
        detail = "Status 200 OK after 1 redirect."
        return NewUrl.decided(url, Finding("redirected", detail, 200, *facts, f"{url}/", (Hop(url, 301),), (moved,)))
    return NewUrl.decided(url, Finding("ok", "", 200, *facts))


def opened(folder: Path) -> closing[Store]:
    return closing(open_store(Options(data_dir=str(folder))))


def add_job(store: Store, name: str, size: int) -> jobs.Job:
    spec = JobSpec(sources=[f"{name}.csv"], stored_options=Options().for_job())
    job = jobs.create(store, name, spec)[0]
    for start in range(0, size, 5000):
        job.add([row(each) for each in range(start, min(start + 5000, size))])
    job.start()
    return job


def fill(folder: Path) -> None:
    with opened(folder) as store:
        for number in range(JOBS):
            add_job(store, f"job{number}", SIZE)


def seconds_until_stopped(folder: Path) -> float:
    started = time.monotonic()
    with (folder / "keeper.lock").open() as keeper:
        fcntl.flock(keeper, fcntl.LOCK_EX)
    return time.monotonic() - started


def check_from_cold(folder: Path) -> float:
    started = time.monotonic()
    words = ["check", "http://127.0.0.1:9/", "--retries", "0", "--quiet", "--data-dir", str(folder)]
    subprocess.run([sys.executable, "-m", "linkcheck", *words])
    taken = time.monotonic() - started
    seconds_until_stopped(folder)
    return taken


def measure(full: Path, empty: Path) -> dict[str, float]:
    figures = {"tidying_s": seconds_until_stopped(full)}
    times = [(check_from_cold(empty), check_from_cold(full)) for _ in range(5)]
    figures["empty_s"], figures["full_s"] = map(statistics.median, zip(*times, strict=True))
    figures["disk_mb"] = sum(file.stat().st_size for file in full.rglob("*") if file.is_file()) / 1e6
    with opened(full) as store:
        figures["resident_mb"] = store.redis.info("memory")["used_memory_rss"] / 1e6
        started = time.process_time()
        assert sum(1 for _ in results.in_order(jobs.find(store, "job0"))) == SIZE
        figures["reading_a_job_cpu_s"] = time.process_time() - started
    return {name: round(value, 2) for name, value in figures.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fill(Path(scratch, "full"))
        print(json.dumps(measure(Path(scratch, "full"), Path(scratch, "empty"))))
