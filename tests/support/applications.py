"""Pages for tests of audits of applications."""

import random
from urllib.parse import parse_qsl, urlsplit

from tests.support.sites import html

NOINDEX = '<meta name="robots" content="noindex, nofollow">'


def text(subject):
    """A paragraph that no other subject has."""
    rng = random.Random(subject)
    return f"<p>{' '.join(''.join(rng.choices('ghiklmnoprstu', k=6)) for _ in range(20))}</p>"


def page(subject, body="", head=""):
    return html(text(subject) + body, subject, head)


def a(url, label):
    return f'<a href="{url}">{label}</a>'


def query_of(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def faults(found, host):
    return {
        each.url.removeprefix(host.url("")): {url.removeprefix(host.url("")) for url in each.pages}
        for each in found.broken
    }
