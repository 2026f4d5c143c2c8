"""What a weekly schedule costs Redis after a year: `python benchmarks/a_year.py [URLS]`. No request leaves loopback.

A real worker makes 52 runs, with second looks and mail. After each, every job is made a week older, so that the usual
retention applies. Of the links, 5% are dead from the start, 0.2% die each week, 2% fail in a third of the weeks, and
20% redirect.
"""

import asyncio
import json
import random
import socket
import string
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink

from linkcheck import Client
from linkcheck.store import compaction, jobs, keys, removal
from linkcheck.store.connection import Store

WEEKS, HOSTS, WEEK = 52, 100, 7 * 86_400
SIZE = int(sys.argv[1]) if sys.argv[1:] else 7500
week = 0


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def status_of(path: str) -> int:
    fate = random.Random(path.rstrip("/")).random()
    if fate < 0.05 + 0.002 * week:
        return 404
    if fate > 0.98 and random.Random(f"{path} {week}").random() < 1 / 3:
        return 500
    return 301 if 0.5 < fate < 0.7 and not path.endswith("/") else 200


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while line := await reader.readline():
        await reader.readuntil(b"\r\n\r\n")
        path = line.split()[1].decode()
        writer.write(f"HTTP/1.1 {status_of(path)} X\r\nLocation: {path}/\r\nContent-Length: 0\r\n\r\n".encode())


async def serve(port: int) -> None:
    server = await asyncio.start_server(answer, [f"127.0.1.{1 + host}" for host in range(HOSTS)], port)
    await server.serve_forever()


def listed(port: int) -> list[str]:
    draw = random.Random(1)
    words = ["".join(draw.choices(string.ascii_lowercase, k=draw.randint(3, 9))) for _ in range(8000)]
    paths = (f"{draw.choice(words)}/{'-'.join(draw.choices(words, k=3))}" for _ in range(SIZE))
    return [f"http://127.0.1.{1 + number % HOSTS}:{port}/{path}-{number}" for number, path in enumerate(paths)]


def run_a_week(client: Client, store: Store) -> None:
    client.wait(client.run_schedule("weekly"))
    while store.redis.exists(keys.REVIEWS, keys.OUTBOX):
        time.sleep(0.1)
    for job in jobs.newest(store):
        store.redis.hincrbyfloat(keys.job(job.uid), "touched", -WEEK if job.field("is_packed") else 0)
    store.redis.delete(keys.SWEPT)
    removal.delete_expired(store)
    compaction.compact_finished(store)


def bytes_by_kind(store: Store) -> Counter[str]:
    found = Counter[str]()
    for key in store.redis.scan_iter(count=1000):
        kind = "jobs" if b":job:" in key else "history" if key.endswith(b":history") else "the rest"
        found[kind] += store.redis.memory_usage(key, samples=0) or 0
    return found


if __name__ == "__main__":
    web, mail, port = free_port(), free_port(), free_port()
    url = f"redis://127.0.0.1:{port}"
    threading.Thread(target=asyncio.run, args=(serve(web),), daemon=True).start()
    Controller(Sink(), "127.0.0.1", mail).start()
    with tempfile.TemporaryDirectory() as folder:
        words = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--dir", folder, "--save", ""]
        processes = [subprocess.Popen(words, stdout=subprocess.DEVNULL)]
        time.sleep(0.5)
        words = ["worker", "--redis", url, "--smtp", f"smtp://127.0.0.1:{mail}", "--mail-from", "links@agency.test"]
        processes.append(subprocess.Popen([sys.executable, "-m", "linkcheck", *words], stderr=subprocess.DEVNULL))
        try:
            quick = {"host_rate": 0, "retries": 0, "retry_backoff": 0.01, "soft_404": False, "confirm_after": 0.1}
            client, store = Client(url, workers=0, **quick), Store(url)
            client.add_schedule("weekly", listed(web), cron="0 0 29 2 *", notify="editor@client.test")
            for week in range(WEEKS):
                run_a_week(client, store)
                print(f"week {week + 1}", end="\r", file=sys.stderr)
            sizes = bytes_by_kind(store)
            figures = {kind: round(size / SIZE) for kind, size in (sizes + Counter(all=sizes.total())).items()}
            print(json.dumps({"bytes_a_url": figures, "stored_runs": jobs.count(store)}))
        finally:
            for process in processes:
                process.kill()
