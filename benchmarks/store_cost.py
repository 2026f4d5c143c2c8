"""Under `simulate`: checks $URLS with a Redis of its own, and prints what that cost Redis and the workers."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import redis


def resident_mb(parent: int) -> int:
    """Of its largest child."""
    children = " ".join(path.read_text() for path in Path(f"/proc/{parent}/task").glob("*/children")).split()
    pages = (int(Path(f"/proc/{child}/statm").read_text().split()[1]) for child in children)
    return max(pages, default=0) * os.sysconf("SC_PAGE_SIZE") >> 20


settings = Path(__file__).resolve().parent.parent / "docker/redis.conf"
server = subprocess.Popen(
    ["redis-server", settings, "--port", "6400", "--dir", os.environ["SCRATCH"], "--loglevel", "warning"]
)
time.sleep(0.5)
client = redis.Redis(port=6400, protocol=2)
client.config_set("slowlog-max-len", 100_000)
empty = client.info("memory")["used_memory"]
command = [
    "linkcheck",
    "check",
    os.environ["URLS"],
    "-o",
    os.environ["OUT"],
    "--redis",
    "redis://127.0.0.1:6400",
    *sys.argv[1:],
]
worker_mb = []
with subprocess.Popen(command) as check:
    while check.poll() is None:
        worker_mb.append(resident_mb(check.pid))
        time.sleep(10)

urls, cpu = len(Path(os.environ["URLS"]).read_text().splitlines()), client.info("cpu")
scripts = sorted(
    entry["duration"] / 1000 for entry in client.slowlog_get(100_000) if entry["command"].startswith(b"EVAL")
)
figures = {
    "redis_bytes_a_url": round((client.info("memory")["used_memory"] - empty) / urls),
    "redis_cpu_us_a_url": round((cpu["used_cpu_sys"] + cpu["used_cpu_user"]) / urls * 1e6),
    "script_calls": client.info("commandstats")["cmdstat_evalsha"]["calls"],
    "scripts_over_50_ms": sum(duration > 50 for duration in scripts),
    "longest_scripts_ms": scripts[-5:],
    "worker_mb_every_10_s": worker_mb,
}
print(json.dumps(figures))
server.terminate()
