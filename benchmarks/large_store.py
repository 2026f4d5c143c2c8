"""What reading costs as a store grows tenfold: one large job's report and its screen, and many jobs' list and metrics.

`large_store.py [ROWS [JOBS]]` gives the smaller sizes. CPU is that of all processes: the command or the server, Redis
and Chromium. No request leaves this machine.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
from old_jobs import add_job
from playwright.sync_api import sync_playwright

from linkcheck.store import compaction, keys, recording
from linkcheck.store.connection import Store

COMMAND = [sys.executable, "-P", "-m", "linkcheck"]
REPEATS = 10  # of a request that is too short for the kernel's clock ticks
cpu_s: dict[str, list[float]] = defaultdict(list)
memory_mb: dict[str, list[float]] = defaultdict(list)


def cpu_of(*pids: int) -> float:
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def peak_mb(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


@contextmanager
def measured(name: str, cpu: Callable[[], float], repeats: int = 1) -> Iterator[None]:
    before = cpu()
    yield
    cpu_s[name].append((cpu() - before) / repeats)


@contextmanager
def listening(*words: str) -> Iterator[tuple[int, int]]:
    """Runs a server on a free port, and yields its pid and that port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [*words, "--port", str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while True:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                assert server.poll() is None, f"{words} has ended"
                time.sleep(0.1)
            yield server.pid, port
        finally:
            server.terminate()


@contextmanager
def new_store() -> Iterator[tuple[Store, int]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        listening("redis-server", "--bind", "127.0.0.1", "--save", "", "--dir", folder) as (pid, port),
        closing(Store(f"redis://127.0.0.1:{port}")) as store,
    ):
        store.check()
        yield store, pid


def report(store: Store, redis: int, size: int) -> None:
    name, before, peak = "JSON Lines report of a compacted job", cpu_of(redis), 0.0
    with tempfile.TemporaryDirectory() as folder:
        words = ["report", "large", "-o", f"{folder}/out.jsonl", "--redis", store.url]
        with subprocess.Popen([*COMMAND, *words], stdout=subprocess.DEVNULL) as command:
            # The peak that `wait4` gives would include this script's, from before the exec.
            while not os.waitid(os.P_PID, command.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                time.sleep(0.05)
                with suppress(IndexError):  # it has just ended
                    peak = peak_mb(command.pid)
            cpu_s[name].append(cpu_of(redis, command.pid) - before)
        with open(f"{folder}/out.jsonl") as written:
            assert sum(1 for _ in written) == size
    memory_mb[name].append(peak)


def dashboard(store: Store, redis: int, size: int) -> None:
    with listening(*COMMAND, "serve", "--redis", store.url) as (server, port), sync_playwright() as playwright:
        flags = ["--no-sandbox", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, session = browser.new_page(), browser.new_browser_cdp_session()
        page.set_default_timeout(900_000)

        def processes() -> list[dict]:
            return session.send("SystemInfo.getProcessInfo")["processInfo"]

        def cpu() -> float:
            return cpu_of(redis, server) + sum(each["cpuTime"] for each in processes())

        with measured(whole := "Dashboard: until it has counted all results (memory: the tab's)", cpu):
            with measured("Dashboard: until it lists all that needs attention", cpu):
                page.goto(f"http://127.0.0.1:{port}/#/jobs/large")
                page.get_by_text(f"of {size // 10:,} links").wait_for()
            page.get_by_label("Show").select_option("all")
            page.get_by_text(f"of {size:,} links").wait_for()
        with measured("Dashboard: sorting all results", cpu):
            page.get_by_role("button", name="Link", exact=True).click()
            page.locator("th[aria-sort]", has_text="Link").wait_for()
        with measured(search := "Dashboard: searching all results (memory: the server's)", cpu):
            page.get_by_label("Search").fill(f"-{size - 1}")
            page.get_by_text("of 1 link").wait_for()
        memory_mb[whole].append(max(peak_mb(each["id"]) for each in processes() if each["type"] == "renderer"))
        memory_mb[search].append(peak_mb(server))


def large_job(size: int) -> None:
    with new_store() as (store, redis):
        job = add_job(store, "large", size)
        recording.catch_up(store)
        assert compaction.compact(job)
        report(store, redis, size)
        dashboard(store, redis, size)


def many_jobs(count: int) -> None:
    with new_store() as (store, redis):
        for number in range(count):
            add_job(store, f"job{number}", 5)
        store.redis.delete(keys.UNRECORDED)
        with listening(*COMMAND, "serve", "--redis", store.url) as (server, port):
            client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=900, trust_env=False)
            for name, path in (("Searching the jobs", "/api/v1/jobs?limit=25&search=job1"), ("`/metrics`", "/metrics")):
                client.get(path).raise_for_status()
                with measured(name, lambda: cpu_of(redis, server), REPEATS):
                    for _ in range(REPEATS):
                        client.get(path).raise_for_status()
                memory_mb[name].append(peak_mb(server))


def compare(measure: Callable[[int], None], size: int, unit: str) -> None:
    cpu_s.clear()
    measure(size)
    measure(10 * size)
    for name, (small, large) in cpu_s.items():
        memory = " and ".join(f"{each:.0f}" for each in memory_mb[name])
        cells = (
            name,
            f"{size:,} and {10 * size:,} {unit}",
            f"{small:.2f} and {large:.2f}",
            f"{large / small:.1f}",
            memory,
        )
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    given = [*map(int, sys.argv[1:])]
    rows, stored_jobs = given + [75_000, 200][len(given) :]
    print("| What | Sizes | CPU, s | Ratio | Peak MB |\n|---|---|---|---|---|")
    compare(large_job, rows, "rows")
    compare(many_jobs, stored_jobs, "jobs")
