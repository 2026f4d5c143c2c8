"""What an audit of an application fetches, where filters and tool pages stand behind every link."""

import random
import re
import threading
from urllib.parse import urlencode

import pytest

from tests.support.applications import NOINDEX, a, faults, page, query_of
from tests.support.processes import until
from tests.support.sites import Answer, html, links, status


def shop(request):
    """60 products in lists of 10, with filters that combine in any order."""
    query = query_of(request)
    if request.path.startswith("/item"):
        number = int(query["id"])
        return page(f"Item {number}", links("/manual.pdf") * (number == 59))
    if not request.path.startswith("/list"):
        return status(404)
    number = int(query.pop("page", 1))
    items = sorted(range(60), key=lambda each: random.Random(f"{query}{each}").random() if query else each)
    filters = (query | {key: value} for key in ("colour", "size", "brand", "sort") for value in "uvwxyz")
    onward = a(f"/list?{urlencode(query | {'page': number + 1})}", "Next") * (number < 6)
    listed = links(*(f"/item?id={each}" for each in items[10 * number - 10 : 10 * number]))
    return html(listed + onward + "".join(a(f"/list?{urlencode(each)}", "Filter") for each in filters), "All items")


@pytest.mark.parametrize("head", ["", NOINDEX], ids=["public", "staging"])
def test_filters_are_cut_and_named_but_every_page_of_the_list_is_read(site, client, head):
    def answer(request):
        found = shop(request)
        return found.replace("<main>", f"{head}<main>") if isinstance(found, str) else found

    host = site({"/": html(links("/list"), head=head)}, missing=answer)
    found = client.audit(host.url())
    assert faults(found, host) == {"/manual.pdf": {"/item?id=59"}}
    assert sum("/item" in each.url and each.reason == "ok" for each in found) == 60
    assert len(host.requests) < 150
    cut = sum(each.reason == "crawl_trap" for each in found)
    (notice,) = found.status.notices
    assert f"left out {cut:,} URLs" in notice and "--include-view" in notice
    pattern = re.search(r"nothing new: (\S+) \(\d+\)", notice)[1]
    lifted = client.audit(host.url(), include_view=pattern, max_pages=400)
    assert lifted.status.counts["ok"] > found.status.counts["ok"] and f" {pattern} " not in lifted.status.notices[-1]


def test_a_link_that_many_pages_repeat_uses_up_one_sample(site, client):
    posts = {f"/post/{name}": page(name, links("/doc?title=a&rev=1")) for name in "abcdefghijklmnop"}
    posts["/post/p"] += links("/doc?title=b&rev=1")
    host = site({"/": html(links(*posts)), "/doc?title=a&rev=1": html()} | posts)
    assert faults(client.audit(host.url()), host) == {"/doc?title=b&rev=1": {"/post/p"}}


def test_content_comes_before_views(site, client):
    host = site({"/": html(links("/list"))}, missing=shop)
    found = client.audit(host.url(), max_pages=80)
    assert faults(found, host) == {"/manual.pdf": {"/item?id=59"}}


@pytest.mark.parametrize("head", ["", NOINDEX], ids=["public", "staging"])
def test_products_that_differ_only_in_an_id_are_all_read(site, client, head):
    def answer(request):
        query = query_of(request)
        if "id" in query:
            number = int(query["id"])
            return status(404) if number == 77 else html(links("/gone") * (number == 119), f"Item {number}", head)
        number = int(query.get("page", 0))
        onward = a(f"/?page={number + 1}", "»") * (number < 11)
        return html(links(*(f"/?id={10 * number + n}" for n in range(10))) + onward, head=head)

    host = site(dict.fromkeys(("/robots.txt", "/gone"), status(404)), missing=answer)
    found = client.audit(host.url(), pattern_budget=3)
    assert faults(found, host) == {"/?id=77": {"/?page=7"}, "/gone": {"/?id=119"}}
    assert not found.status.notices


@pytest.mark.parametrize("onward", ["?page=2", "?at=20", "/page/2"])
def test_a_second_page_is_read_however_many_others_had_nothing_new(site, client, onward):
    routes = {"/": html(links(*(f"/topic/{n}" for n in range(40))))}
    for n in range(40):
        hints = f'<meta name="robots" content="noindex, follow"><link rel="canonical" href="/topic/{n}">'
        routes[f"/topic/{n}"] = page(f"Topic {n}", a(f"/topic/{n}{onward}", "Older posts"))
        routes[f"/topic/{n}{onward}"] = page(f"Topic {n}", links("/gone") * (n == 39), hints)
    host = site(routes)
    assert faults(client.audit(host.url()), host) == {"/gone": {f"/topic/39{onward}"}}


@pytest.mark.parametrize(
    ("page_path", "onward", "head"),
    [
        ("/en/{}", "/de/{}", '<meta name="robots" content="noindex">'),
        ("/products/{}", "/buy/{}", ""),
        ("/papers/{}", "/papers/{}/gallery", ""),
        ("/{}?lang=en", "/more-{}?lang=en", NOINDEX),
        ("/blog/{}", "/blog/{}/page/2", NOINDEX),
    ],
)
def test_content_that_looks_like_a_view_is_read(site, client, page_path, onward, head):
    names = [f"topic-{one}{other}" for one in "ghijk" for other in "ghijk"]
    routes = {"/": html(links(*map(page_path.format, names)))}
    for name in names:
        routes[page_path.format(name)] = page(name, links(onward.format(name)))
        routes[onward.format(name)] = html(links("/gone") * (name == names[-1]), name, head)
    host = site(routes)
    assert faults(client.audit(host.url()), host) == {"/gone": {onward.format(names[-1])}}


def test_pages_that_differ_only_in_their_picture_are_content(site, client):
    photos = {f"/album?name=summer&photo={n}": html(f'<img src="/photos/{n}.png">') for n in range(30)}
    images = {f"/photos/{n}.png": Answer("png", type="image/png") for n in range(29)}
    host = site({"/": html(links("/album?name=summer")), "/album?name=summer": html(links(*photos))} | photos | images)
    assert faults(client.audit(host.url()), host) == {"/photos/29.png": {"/album?name=summer&photo=29"}}


def test_a_calendar_ends_soon(site, client):
    def calendar(request):
        query = query_of(request)
        year, month = int(query["year"]), int(query["month"])
        days = "".join(a(f"/calendar?year={year}&month={month}&day={day}", day) for day in range(1, 29))
        around = (divmod(12 * year + month + step, 12) for step in (-1, 1))
        return html(days + "".join(a(f"/calendar?year={y}&month={m}", "»") for y, m in around), f"{month}/{year}")

    host = site({"/": html(links("/calendar?year=2026&month=3")), "/robots.txt": status(404)}, missing=calendar)
    client.audit(host.url())
    assert len(host.requests) < 100


def test_signed_in_the_language_that_all_links_carry_is_no_switch(site, client):
    products = [f"/shop?id={n}&language=en" for n in range(8)]
    routes = {"/": html(links(*products, "/shop?id=1&language=de"))} | {path: page(path) for path in products}
    host = site(routes)
    found = client.audit(host.url(), cookie="session=1")
    assert [found[host.url(path)].reason for path in products] == ["ok"] * 8
    assert found[host.url("/shop?id=1&language=de")].reason == "action_link"


def test_a_stopped_audit_has_its_referrers_and_a_running_one_names_what_grows(site, client):
    gate = threading.Event()

    def item(request):
        gate.wait(20)
        return html()

    items = {f"/shop/item/{n}": item for n in range(120)}
    host = site({"/": html(links("/gone", *items))} | items)
    job = client.submit(sites=host.url())
    try:
        until(lambda: client.status(job).counts["broken"])
        assert client.status(job).growing == host.url("/shop/item/*").partition("://")[2]
        client.cancel(job)
        assert faults(client.results(job), host) == {"/gone": {"/"}}
    finally:
        gate.set()


@pytest.mark.parametrize("seed", range(4))
def test_on_any_site_each_link_of_content_has_a_row_and_each_plain_one_a_verdict(site, client, seed):
    plain = [f"/{folder}/{name}" for folder in ("news", "shop") for name in ("ash", "box", "elm", "fir", "oak", "yew")]
    queries = ["?page=2", "?rev=1", "?sort=a&size=b", "?sort=b", "?tab=more"]
    linked = {}

    def answer(request):
        rng = random.Random(f"{seed} {request.path}")
        if request.path != "/" and (rng.random() < 0.2 or request.path.partition("?")[0] not in plain):
            return status(404)
        linked[request.path] = rng.sample(plain, 3) + [rng.choice(plain) + rng.choice(queries) for _ in range(6)]
        is_content = "?" not in request.path
        return page(
            request.path if is_content else "A view",
            links(*linked[request.path]),
            rng.choice(["", NOINDEX]) * (not is_content),
        )

    host = site(missing=answer)
    found = client.audit(host.url(), depth=[None, 4][seed % 2])
    assert found.status.finished == found.status.total == len(found)
    assert not found.status.counts["unknown"]
    for target in linked["/"]:
        assert found[host.url(target)].verdict != "skipped" or "?" in target
    for path, targets in linked.items() if seed % 2 == 0 else ():
        for result in (found[host.url(target)] for target in targets if "?" not in path + target):
            assert result.verdict == ("ok" if result.url.removeprefix(host.url("")) in linked else "broken")
