"""What URLs alone say of views, and which findings belong together."""

import pytest

from linkcheck.core.crawling import groups, views
from linkcheck.core.model.findings import Finding, Referrer
from linkcheck.core.model.results import result_from_finding

SITE = "https://a.test"


@pytest.mark.parametrize(
    ("page", "link", "is_about_it"),
    [
        ("/shoes", "/shoes?sort=price", True),
        ("/shoes?page=3", "/shoes?sort=price", True),
        ("/shoes?size=9&sort=name", "/shoes?size=9&sort=price", True),
        ("/wiki/Dark_roast", "/login?returnto=Dark+roast", True),
        ("/wiki/Dark_roast", "/login?next=%2Fwiki%2FDark_roast", True),
        ("/repo/src/main/a.md", "/repo/blame/main/a.md", True),
        ("/thread.php?tid=5", "/reply.php?tid=5&quote=9", True),
        ("/w.php?title=Beans", "/w.php/Backlinks/Beans", True),
        ("/item?id=7", "/item?id=8", False),
        ("/shoes?sort=price", "/shoes", False),
        ("/docs", "/docs/install", False),
        ("/docs/install", "/docs", False),
        ("/a/index.html", "/b/index.html", False),
        ("/blog/beans", "/files/beans.pdf", False),
    ],
)
def test_a_link_that_names_its_page(page, link, is_about_it):
    assert views.Subject(SITE + page).is_in(SITE + link) is is_about_it


@pytest.mark.parametrize(
    ("page", "link", "text", "is_paging"),
    [
        ("/list", "/list?page=2", "", True),
        ("/list?cat=4&start=20", "/list?cat=4&start=40", "", True),
        ("/wiki/Recipes", "/w?title=Recipes&pagefrom=Turkish", "next page", True),
        ("/list", "/list?seq=2", "2", True),
        ("/list/page/2/", "/list/page/3/", "", True),
        ("/topic/5", "/topic/5/2", "Weiter", True),
        ("/list", "/list?per_page=50", "50", False),
        ("/list", "/list?page=1&sort=name", "Name", False),
        ("/list", "/other?page=2", "2", False),
        ("/events?from=2026-03-01", "/events?from=2026-04-01", "Next", False),
        ("/events/2026/3", "/events/2026/4", "Next", False),
    ],
)
def test_a_lists_next_page(page, link, text, is_paging):
    assert views.Subject(SITE + page).is_continued_by(SITE + link, text) is is_paging


@pytest.mark.parametrize(
    ("known", "url", "is_new"),
    [
        ("/cal?day=2026-03-01", "/cal?day=2031-12-24", False),
        ("/list?sort=id,name", "/list?sort=name,id", False),
        (f"/archive/{'a1' * 20}.zip", f"/archive/{'b2' * 20}.zip", False),
        ("/item?id=1&page=7", "/item?id=7", True),
        ("/red/shoes", "/red-shoes", True),
    ],
)
def test_a_url_with_a_new_part(known, url, is_new):
    assert bool(views.parts(SITE + url) - views.parts(SITE + known)) is is_new


@pytest.mark.parametrize(
    ("url", "is_past"),
    [
        ("/w?title=Beans&oldid=4", True),
        ("/wiki/Beans?action=history", True),
        (f"/repo/src/commit/{'a1' * 20}/README.md", True),
        ("/index.php?view=history", False),
        ("/parts/gear?rev=B", False),
        (f"/download/{'a1' * 20}", False),
    ],
)
def test_a_revision_or_form(url, is_past):
    assert views.is_revision_or_form(SITE + url) is is_past


def test_only_findings_with_one_cause_are_grouped():
    def fault(url, page, text, reason="not_found"):
        result = result_from_finding(url if "://" in url else SITE + url, Finding(reason, "Dead."))
        result.referrers = [Referrer(SITE + page, text)]
        return result

    together = [
        [fault(f"/backlinks/{name}", f"/wiki/{name}", "Backlinks") for name in ("ant", "bee")],
        [fault(f"/{name}/contact.html", f"/{name}/", "Contact") for name in ("ant", "bee")],
        [fault(f"https://gone.test/{name}", "/", name, "no_such_domain") for name in ("ant", "bee")],
        [fault(f"/edit?message={n}", f"/all?page={n % 2}", f"Message {n}") for n in range(25)],
    ]
    apart = [fault(f"/news/{name}", "/news", "Read more") for name in ("ant", "bee")]
    apart += [fault(f"/{name}/index.html", "/news", "Read more") for name in ("cow", "dog")]
    apart += [fault(f"/item?id={number}", "/list", "Details") for number in (1, 2)]
    names = groups.of([*apart, *(each for group in together for each in group)])
    assert [len({names[each.url] for each in group}) for group in together] == [1, 1, 1, 1]
    assert (len(names), len(set(names.values()))) == (31, 4)
