"""Which pages need a probe, which URL is made up, and when two pages are the same."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkcheck.core import urls
from linkcheck.core.model.inquiry import Stage
from linkcheck.core.verdicts import naming, probes, sketches
from linkcheck.core.verdicts.examination import sketch
from tests.support.examining import ARTICLE, examined, page, probed

SITE = "https://pottery.test"


@pytest.mark.parametrize(
    ("path", "markup", "stage"),
    [
        ("/blog/salt-firing", f"<title>Salt firing at home | Pottery</title>{ARTICLE}", None),
        ("/blog/glasur-für-anfänger", f"<h1>Glasur für Anfänger</h1>{ARTICLE}", None),
        ("/story/salt-firing/4711", f"<title>Salt firing</title>{ARTICLE}", None),
        ("/about", "<title>About us | Pottery</title><p>Two potters.", None),
        ("/", "<p>Hello", None),
        ("/de/index.html?from=mail", "<p>Hallo", None),
        ("/blog/salt-firing", f"<title>Pottery</title>{ARTICLE}", Stage.SHARED),
        ("/blog/salt-firing", f"<link rel=canonical href=/blog/salt-firing>{ARTICLE}", Stage.SHARED),
        ("/blog/salt-firing", f"<title>salt-firing</title>{ARTICLE}", Stage.SHARED),
        ("/news/4711", f"<title>News</title>{ARTICLE}", Stage.SHARED),
        ("/pottery", f"<title>Pottery</title>{ARTICLE}", Stage.SHARED),
        ("/mugs", f"<title>We make mugs and plates by hand</title>{ARTICLE}", Stage.SHARED),
        ("/blog/salt-firing", "<h1>Hello</h1>", Stage.BESIDE),
        ("/blog/salt-firing", f"<h1>Page not found</h1>{ARTICLE}", Stage.BESIDE),
        ("/blog/salt-firing", f"<link rel=canonical href=/><title>Salt firing</title>{ARTICLE}", Stage.BESIDE),
    ],
)
def test_which_probe_a_page_needs(path, markup, stage):
    inquiry = examined(markup, url=urls.normalise(SITE + path)).inquiry
    assert (inquiry and inquiry.stage) == stage


@pytest.mark.parametrize("path", ["/", "/index.php", "/en", "/pt-BR/", "/zh-hans/home", "/uk/default.aspx"])
def test_home_pages(path):
    assert naming.is_home(SITE + path)


@pytest.mark.parametrize("path", ["/go-sdk/", "/go/", "/it-jobs/", "/en/prices", "/docs/index.html"])
def test_what_is_no_home_page(path):
    assert not naming.is_home(SITE + path)


@pytest.mark.parametrize(
    ("path", "shape"),
    [
        ("/blog/salt-firing?page=2", "/blog/WORD"),
        ("/blog/salt-firing/", "/blog/WORD/"),
        ("/blog/index.html", "/WORD/"),
        ("/p/4711/mug.html", "/p/NUMBER/WORD.html"),
        ("/p/4711", "/p/NUMBER"),
        ("/news/4711-new-kiln", "/news/NUMBER-WORD"),
        ("/news/new-kiln-4711.php", "/news/WORD-NUMBER.php"),
        ("/2019/03/17/new-kiln", "/2018/03/17/WORD"),
        ("/caf%C3%A9/menu", "/caf%C3%A9/WORD"),
    ],
)
def test_a_made_up_url_has_the_shape_of_its_link(path, shape):
    made_up = probes.made_up_url(SITE + path, "seed").removeprefix(SITE)
    assert re.sub("9[0-9]{8}", "NUMBER", re.sub("[a-p]{20}", "WORD", made_up)) == shape


@given(st.text("ab/19.-%?é", max_size=20), st.booleans())
def test_any_link_has_a_made_up_url_on_its_own_origin(path, at_root):
    link = urls.normalise(f"{SITE}/{path}")
    made_up = probes.made_up_url(link, "seed", at_root)
    assert made_up != link and urls.Location(urls.normalise(made_up)).origin == SITE


def test_a_host_gets_a_probe_for_each_section_only_as_far_as_its_size_allows():
    def subjects(size, is_audited=False):
        sections = probes.Sections()
        sections.note_link(others_waiting=size - 1)
        return len({sections.subject(f"{SITE}/{name}/page", is_audited) for name in "abcdefgh"})

    assert [subjects(8), subjects(100), subjects(10_000), subjects(8, is_audited=True)] == [1, 3, 8, 8]


def test_a_suspect_pages_probe_serves_the_host_only_if_it_is_the_first():
    first, late = probes.Sections(), probes.Sections()
    assert late.subject(f"{SITE}/a/page", False) == SITE
    for sections in (first, late):
        sections.offer(f"{SITE}/b/short", f"{SITE}/b/made-up")
    assert [each.subject(f"{SITE}/c/page", False) for each in (first, late)] == [f"{SITE}/b/made-up", SITE]


MENU = "".join(f"<li>Department {chr(97 + n % 26)}{chr(97 + n // 26)} and all that it offers" for n in range(300))
CALLS_ITSELF_HOME = "<link rel=canonical href=/>"


def teasers(name):
    return "".join(f"<p>{name} story number {n}, which we show today" for n in range(40))


@pytest.mark.parametrize(
    ("of_link", "of_probe", "is_same"),
    [
        (f"{MENU}<p>Made at 12:01:33 for 5f3a9c01d2", f"{MENU}<p>Made at 12:01:35 for 77be02aa41", True),
        ("<title>Old mug</title><p>Nothing on /shop/old-mug", "<title>Xyz</title><p>Nothing on /shop/xyz", True),
        ("<link rel=canonical href=/shop/old-mug><p>Hi", "<link rel=canonical href=/shop/xyz><p>Hi", True),
        ("<p>Our old mug is back", "<p>Our old mug is back", True),
        (CALLS_ITSELF_HOME + MENU + teasers("One"), CALLS_ITSELF_HOME + MENU + teasers("Other"), True),
        (f"{MENU}<p>A blue mug of salt-glazed stoneware, which holds half a litre and weighs a pound", MENU, False),
        ("<title>Shop</title><img src=mug.jpg>", "<title>Shop</title><img src=none.jpg>", False),
        ("<title>Shop</title><a href=/a>Mugs</a>", "<title>Shop</title>", False),
        ("<link rel=canonical href=/shop/old-mug><p>Hi", "<link rel=canonical href=/shop/old-mug><p>Hi", False),
        ("<a href=/shop/old-mug/care>Care</a>", "<a href=/shop/old-mug/care>Care</a>", False),
        ("<meta property=og:title content='A blue cup'><div id=root>", "<div id=root>", False),
    ],
)
def test_whether_two_pages_are_the_same(of_link, of_probe, is_same):
    link, made_up = f"{SITE}/shop/old-mug", f"{SITE}/shop/xyz"
    drawn = sketch([link], link, page(of_link)), sketch([made_up], made_up, page(of_probe))
    assert sketches.are_alike(*drawn, is_suspect=CALLS_ITSELF_HOME in of_link) == is_same


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ("<h1>Moths ate it</h1>", "soft_404"),
        (f"{ARTICLE}<input type=password>", "soft_404"),
        ("<h1>Page not found</h1><input type=password>", "soft_404"),
        ("<div id=root></div><script src=a.js></script>", "needs_browser"),
        (
            f"<div id=root></div><script src=a.js></script><p>{'We help you to plan your firings. ' * 20}",
            "needs_browser",
        ),
        (f"<nav>{'<a href=/a>Mugs</a>' * 40}</nav><main>Price: </main><script src=a.js></script>", "needs_browser"),
        ("<h1>Members</h1><input type=password>", "login_required"),
        ("<h1>Brewery</h1><p>Please enter your date of birth.", "forbidden"),
        ("<h1>Sorry</h1><p>Quote 17048709769241302277 if you write to us.", "forbidden"),
        ("<h1>Default page</h1><p>Upload your website to public_html.", "parked"),
    ],
)
def test_what_a_page_that_any_path_gets_stands_for(markup, reason):
    assert probed(markup).reason == reason


def test_a_probe_that_meets_a_wall_proves_nothing():
    assert probed("<title>Acme</title><p>Verify you are human").status == 0
