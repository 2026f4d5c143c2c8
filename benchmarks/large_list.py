"""Under `simulate`: takes $URLS as a spreadsheet through the server, and times what a person waits for."""

import json
import os
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import openpyxl
from playwright.sync_api import sync_playwright

from linkcheck import Client

BASE = "http://127.0.0.1:8080"
seconds = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    seconds[name].append(time.perf_counter() - started)


os.chdir(os.environ["SCRATCH"])
urls = Path(os.environ["URLS"]).read_text().splitlines()
rows = [
    ("Id", "Owner", "Link", "Price", "Note"),
    *((n, f"Team {n % 40}", url, n / 4, f"Row {n}") for n, url in enumerate(urls)),
]
book = openpyxl.Workbook(write_only=True)
sheet = book.create_sheet("Links")
for row in rows:
    sheet.append(row)
book.save("in.xlsx")

server = subprocess.Popen(["linkcheck", "serve", "--allow-private"])
time.sleep(4)
client, api = Client(base_url=BASE), httpx.Client(base_url=f"{BASE}/api/v1")
with timed("upload XLSX"):
    job = client.submit(files="in.xlsx")
while True:
    with timed("status"):
        status = api.get(f"/jobs/{job}").json()
    with timed("page of 100 results"):
        api.get(f"/jobs/{job}/results", params={"cursor": status["finished"] // 2}).raise_for_status()
    if status["state"] == "done":
        break
    time.sleep(0.5)
for name in ("out.xlsx", "out.html", os.environ["OUT"]):
    with timed(f"write {Path(name).suffix}"):
        client.report(job, name)
with timed("submit JSON"):
    client.submit(urls)
server.terminate()
server.wait()
written = openpyxl.load_workbook("out.xlsx", read_only=True)["Links"].iter_rows(max_col=5, values_only=True)
assert list(written) == rows, "the input's own columns have changed"

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-sandbox"]).new_page()
    with timed("open HTML"):
        page.goto(Path("out.html").resolve().as_uri())
        page.get_by_role("status").wait_for()
    with timed("filter HTML"):
        page.get_by_label("Show").select_option("all")
        page.get_by_label("Search").fill(urls[-1])
        page.get_by_text("of 1 link").wait_for()
print(
    json.dumps(
        {
            name: {"median": round(statistics.median(each), 3), "most": round(max(each), 3)}
            for name, each in seconds.items()
        }
    )
)
