"""Runs each case at a size and at ten times that, and prints how CPU time and memory grow.

    python benchmarks/growth.py            all cases, as a Markdown table
    python benchmarks/growth.py CASE SIZE  one run, as JSON

Each run has a process of its own. Its CPU time leaves out making the input and most imports, which would hide the
growth. Its memory is the peak of the whole process. The final step needs `redis-server`, whose CPU time counts.
"""

import base64
import gc
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module
from itertools import accumulate
from pathlib import Path

from linkcheck.cli.main import main as command_line
from linkcheck.core.documents import link_index
from linkcheck.core.model.findings import Finding, Link, PageFacts
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.moves.search import Lost, Search
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.verdicts import fingerprints
from linkcheck.core.verdicts.content import Content

SITE = "http://127.0.0.1:9"  # it is never asked
rng = random.Random(1)
WORDS = ["".join(rng.choice("bdfgklmnprtvz") + rng.choice("aeiou") for _ in range(4)) for _ in range(20_000)]
FREQUENCIES = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
figures = {"cpu_s": 0.0}


def words(count: int) -> list[str]:
    return rng.choices(WORDS, cum_weights=FREQUENCIES, k=count)


def names(count: int) -> list[str]:
    found: dict[str, None] = {}
    while len(found) < count:
        found["-".join(words(3))] = None
    return list(found)


@contextmanager
def measured() -> Iterator[None]:
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak of memory
    started = time.process_time()
    yield
    figures["cpu_s"] += time.process_time() - started
    figures["peak_mb"] = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024


def run(command: str, *options: str) -> str:
    for module in ("auditing", "fixing"):
        import_module(f"linkcheck.cli.{module}")
    with io.TextIOWrapper(io.BytesIO()) as out, redirect_stdout(out), redirect_stderr(out):
        with measured():
            command_line([command, ".", "--offline", *options])
        out.seek(0)
        return out.read()


def audit(broken: int) -> None:
    said = run("audit", "--max-page-size", "200000000")
    assert f"{broken:,} broken" in said, said[-1000:]


def missing_anchors(size: int) -> None:
    Path("page.md").write_text("".join(f"## {name}\n\n[see](#{name}s)\n\n" for name in names(size)))
    audit(size)


def mistyped_anchors(size: int) -> None:
    Path("page.md").write_text("".join(f"## {name}\n\n[see](#{name}x)\n\n" for name in names(size)))
    assert run("fix").count("\n+[see]") == size


def mends(size: int, unverifiable: int) -> None:
    """A URL in a heading is part of its anchor, so mending it would break the links to that heading."""
    lines = [f"## At <htps://host{n}.org/>\n\n" for n in range(unverifiable)]
    lines += (f"[see](Guide.md?{n})\n\nText {n}.\n\n" for n in range(size))
    rng.shuffle(lines)
    Path("page.md").write_text("".join(lines))
    Path("guide.md").write_text("# Guide\n")
    said = run("fix")
    assert said.count("\n+[see]") == size and "\n+##" not in said and "written safely" in said, said[-1000:]


def image(megabytes: int) -> str:
    return f"![plot](data:image/png;base64,{base64.b64encode(rng.randbytes(750_000 * megabytes)).decode()})"


def notebook(size: int) -> None:
    cells = [{"cell_type": "markdown", "source": ["# Größe\n", image(size), "\n[next](gone.md)"]}]
    Path("page.ipynb").write_text(json.dumps({"cells": cells}))
    del cells
    audit(1)


def markdown(size: int) -> None:
    Path("page.md").write_text(f"# Größe\n{image(size)}\n[next](gone.md)\n")
    audit(1)


def fingerprint(title: str, text: list[str]) -> Fingerprint:
    return fingerprints.take(Content(title=title.replace("-", " "), lines=[" ".join(text)]), 1000)


def moves(size: int) -> None:
    """A fifth as many dead links as pages. Of those, a third each were moved, moved and edited, and deleted."""
    pages, lost = {}, []
    for n, name in enumerate(names(size + size // 15)):
        text, folder = words(48), WORDS[n % 97]
        if n >= size or n % 15 < 2:
            before = text if n % 15 == 0 else text[:38] + words(10)
            lost.append(Lost(f"{SITE}/old/{folder}/{name}.html", fingerprint(name, before), [name]))
        if n < size:
            pages[f"{SITE}/{folder}/{name}/"] = fingerprint(name, text)
    gc.freeze()
    gc.set_threshold(20_000, 20, 100)  # as in a worker
    with measured():
        search = Search(lost, [])
        for url, page in pages.items():
            search.add_page(url, page)
        found = search.successors()
    assert len(found) > size // 8


def final_step(size: int) -> None:
    """A real worker takes a job whose pages are all in. Each has a menu, and links to five others' anchors."""
    from linkcheck.crawl.worker import process
    from linkcheck.crawl.worker.node import WorkerNode
    from linkcheck.store import jobs
    from linkcheck.store.connection import Store
    from linkcheck.store.messages import NewUrl, to_json

    with subprocess.Popen(
        ["redis-server", "--port", "0", "--unixsocket", "redis", "--save", ""], stdout=subprocess.DEVNULL
    ) as server:
        try:
            while not os.path.exists("redis"):
                time.sleep(0.05)
            store = Store(f"unix://{os.getcwd()}/redis")
            store.check()
            job, _ = jobs.create(store, "site", JobSpec(audit=True, starts=[f"{SITE}/"]))
            titles = {f"{SITE}/{WORDS[n % 97]}/{name}": name for n, name in enumerate(names(size))}
            pages, rows, blocks = list(titles), {}, {}
            for n, page in enumerate(pages):
                rows[page] = Finding("ok", "", 200, page=PageFacts("text/html", titles[page]))
                rows[outside := f"http://127.0.0.2:9/{n}"] = Finding("ok", "", 200)
                linked = [*pages[:100], *(f"{other}#part-{n % 8}" for other in rng.sample(pages, 5)), outside]
                if n % 25 == 0:
                    rows[f"{page}-old"] = Finding("not_found", "", 404)
                    linked += [f"{page}-old", f"{page}#parts"]
                links = [Link(url, "see", "a", line, written=url) for line, url in enumerate(linked, 1)]
                blocks[page] = link_index.encode_page(its := list(link_index.blocks(links)))
                job.write("runs", ((block.digest, block.encoded) for block in its[-6 if n else 0 :]))
            job.add([NewUrl.decided(url, finding) for url, finding in rows.items()])
            job.write("pages", blocks.items())
            job.write("anchors", ((page, to_json([f"part-{n}" for n in range(8)])) for page in pages))
            job.write("sitemap", ((page, f"{SITE}/sitemap.xml") for page in pages))
            job.write("fingerprints", ((page, to_json(fingerprint(titles[page], words(48)))) for page in pages))
            del titles, pages, rows, blocks
            job.start()
            before = store.redis.info("all")
            with measured():
                process.work(WorkerNode(store, Options(), job, "worker"), "WARNING")
            after = store.redis.info("all")
            figures["cpu_s"] += sum(after[name] - before[name] for name in ("used_cpu_sys", "used_cpu_user"))
            figures["round_trips"] = after["total_writes_processed"] - before["total_writes_processed"]
            status = job.status()
            assert status.is_over and not status.notices and status.counts["broken"] == 2 * size // 25, status
        finally:
            server.terminate()


CASES: dict[str, tuple[str, int, Callable[[int], None]]] = {
    "anchors": ("`audit`: missing anchors on a page with as many others", 6000, missing_anchors),
    "typos": ("`fix`: mistyped anchors on one page", 1000, mistyped_anchors),
    "mends": ("`fix`: mends in one file, and one that can't be verified", 1000, lambda size: mends(size, 1)),
    "bad-mends": ("`fix`: mends, and a tenth as many that can't be", 1000, lambda size: mends(size, size // 10)),
    "notebook": ("`audit`: MB of inline image in a notebook", 10, notebook),
    "markdown": ("`audit`: MB of inline image in Markdown", 10, markdown),
    "final-step": ("An audit's final step: pages", 5000, final_step),
    "moves": ("Matching moved pages: pages, with a fifth as many dead links", 10_000, moves),
}


def table() -> None:
    print(
        "| Case | Size | CPU | Memory | Ten times the size: CPU | Memory | CPU ratio |\n|---|--:|--:|--:|--:|--:|--:|"
    )
    for name, (title, size, _) in CASES.items():
        commands = ([sys.executable, __file__, name, str(each)] for each in (size, 10 * size))
        small, large = (json.loads(subprocess.check_output(command)) for command in commands)
        cells = " | ".join(f"{each['cpu_s']:.2f} s | {each['peak_mb']:,} MB" for each in (small, large))
        print(f"| {title} | {size:,} | {cells} | {large['cpu_s'] / small['cpu_s']:.1f} |", flush=True)


if sys.argv[1:]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        CASES[sys.argv[1]][2](int(sys.argv[2]))
    print(json.dumps(figures))
else:
    table()
