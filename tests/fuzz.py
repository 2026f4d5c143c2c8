"""Feeds mutated samples to the project's own parsers: python -m tests.fuzz SECONDS [PARSER...]

Any exception that the parser does not promise, and any input that takes over two seconds, is a finding.
"""

import contextlib
import io
import random
import sys
import time
import traceback
import zipfile

from linkcheck import UsageError
from linkcheck.core.crawling import actions, screening, sitemaps, traps
from linkcheck.core.documents import registry
from linkcheck.core.hosts import rate_headers
from linkcheck.core.model.reply import Reply
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.ignore import IgnorePolicy
from linkcheck.core.options.proxy_urls import proxy_url
from linkcheck.core.verdicts import probes, soft404, statuses
from tests.core.test_pages import SOUP, URL
from tests.inputs.test_files import TEXTS, A, ods, read, xlsx
from tests.support.examining import examined, probed
from tests.support.sites import html


def page(data):
    charset = random.choice(["", "utf-16", "idna", "hex", "shift_jis", "x-user-defined", "iso-2022-kr"])
    reply = Reply(random.choice([200, 403]), {"content-type": f"text/html; charset={charset}"}, data)
    in_full = examined(reply, wants_links=True, wants_anchors=True)
    return statuses.diagnose(reply, URL, Options(), 0), examined(reply), in_full, probed(data.decode(errors="replace"))


def url(data):
    text = data.decode(errors="replace")
    with contextlib.suppress(ValueError):
        proxy_url(text)
    rate_headers.retry_after({"retry-after": text, "date": text}, 0)
    rate_headers.allowance(
        dict.fromkeys(("ratelimit", "ratelimit-reset", "x-ratelimit-remaining", "x-ratelimit-reset"), text), 0
    )
    if isinstance(target := screening.screen_listed(text, IgnorePolicy(domains=["a.test"])), str):
        return (
            actions.evidence(target, text),
            traps.pattern(target),
            traps.grows_for_ever(target),
            probes.made_up_url(target, ""),
            soft404.sends_home(target, URL),
        )
    return None


def text_file(data):
    with contextlib.suppress(UsageError):
        read(data, random.choice(["a.csv", "a.txt", "a.json"]), random.choice([None, None, "url", "2"]))
    sitemaps.from_body(data)


def document(data):
    return [
        reader.read(URL, data)
        for reader in registry.READERS
        if reader.is_text and reader not in (registry.NOTEBOOK, registry.MANIFEST)
    ]


def workbook(data):
    with contextlib.suppress(UsageError):
        read(data)


def mutated(data):
    for _ in range(random.randint(1, 4)):
        at, length = random.randrange(len(data) + 1), random.randint(0, 12)
        copied = data[random.randrange(len(data) + 1) :][:length]
        inserted = random.choice(
            [
                b"",
                random.randbytes(2),
                random.choice(SOUP).encode(),
                b"99999",
                copied,
                copied * random.choice([2, 3000]),
            ]
        )
        data = data[:at] + inserted + data[at + random.choice([0, length]) :]
    return data


def with_a_mutated_part(data):
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        chosen = random.choice([name for name in source.namelist() if "theme" not in name and "docProps" not in name])
        for name in source.namelist():
            archive.writestr(name, mutated(source.read(name)) if name == chosen else source.read(name))
    return mutated(out.getvalue()) if random.random() < 0.2 else out.getvalue()


MARKUP = '<base href=/x/><img srcset="a 1x,b (c) 2x"><p style="a:url(b)">'
MARKUP += '<meta http-equiv=refresh content="0;url=a"><h1>404</h1>'
PARSERS = {
    page: [html(MARKUP), MARKUP, "<title>Page not found | é</title><script>id='a'</script>domain for sale"],
    url: [A, "http://me:pw@[::1]:80/a/1/?sid=123456789012345", "p.test:80:u:p", "Mon, 04 Jan 2027 10:00:00 GMT"],
    text_file: list(TEXTS.values()),
    document: [
        "---\na\n---\n# A {#b}\n[a](b 'c') ![d][e] <f@g.test> http://h.test/(i).\n\n[e]: <j>\n" + MARKUP,
        "@import 'a';b{c:url(d)}",
    ],
    workbook: [
        xlsx(S=[["n", "url"], [1.5, ("x", A)], [2, f'=HYPERLINK("{A}")']]),
        ods([["url"], [f'<text:a xlink:href="{A}">x<text:s/></text:a>']]),
    ],
}


def main(seconds, names):
    findings = set()
    for parse, samples in PARSERS.items():
        runs, deadline = 0, time.monotonic() + (seconds if not names or parse.__name__ in names else 0)
        while (started := time.monotonic()) < deadline:
            sample, runs, finding = random.choice(samples), runs + 1, None
            data = mutated(sample.encode()) if isinstance(sample, str) else with_a_mutated_part(sample)
            try:
                parse(data)
                finding = f"{parse.__name__} is slow" if time.monotonic() - started > 2 else None
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                finding = f"{type(error).__name__} at {traceback.extract_tb(error.__traceback__)[-1][:2]}"
            if finding and finding not in findings:
                findings.add(finding)
                with open(f"finding-{parse.__name__}-{len(findings)}.bin", "wb") as file:
                    file.write(data)
                print(f"{finding}: see {file.name}", flush=True)
        print(f"{parse.__name__}: {runs:,} inputs", flush=True)
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), sys.argv[2:]))
