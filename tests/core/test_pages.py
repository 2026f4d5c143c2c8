"""Judging a reply by what it says."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkcheck.core.model.reply import Reply
from linkcheck.core.verdicts import skimming
from tests.support.examining import ARTICLE, URL, examined, reason

HOME = "https://a.test/"
MENU = "".join(f"<a href=/{number}>Plan</a>" for number in range(20))


def is_gone(markup):
    return reason(markup) == "soft_404"


NOT_FOUND_HEADINGS = {
    "en": "Page not found",
    "de": "Seite nicht gefunden",
    "fr": "Page introuvable",
    "es": "Página no encontrada",
    "pt": "Página não encontrada",
    "it": "Pagina non trovata",
    "nl": "Pagina niet gevonden",
    "sv": "Sidan kunde inte hittas",
    "da": "Siden blev ikke fundet",
    "no": "Fant ikke siden",
    "fi": "Sivua ei löytynyt",
    "et": "Lehte ei leitud",
    "lv": "Lapa nav atrasta",
    "lt": "Puslapis nerastas",
    "pl": "Nie znaleziono strony",
    "cs": "Stránka nenalezena",
    "sk": "Stránka sa nenašla",
    "sl": "Strani ni mogoče najti",
    "hr": "Stranica nije pronađena",
    "hu": "Az oldal nem található",
    "ro": "Pagina nu a fost găsită",
    "ca": "No s'ha trobat la pàgina",
    "el": "Η σελίδα δεν βρέθηκε",
    "tr": "Sayfa bulunamadı",
    "ru": "Страница не найдена",
    "uk": "Сторінку не знайдено",
    "bg": "Страницата не е намерена",
    "sr": "Страница није пронађена",
    "ar": "الصفحة غير موجودة",
    "fa": "صفحه پیدا نشد",
    "he": "הדף לא נמצא",
    "hi": "पृष्ठ नहीं मिला",
    "bn": "পৃষ্ঠাটি পাওয়া যায়নি",
    "id": "Halaman tidak ditemukan",
    "ms": "Halaman tidak dijumpai",
    "tl": "Hindi natagpuan ang pahina",
    "sw": "Ukurasa haujapatikana",
    "vi": "Không tìm thấy trang",
    "th": "ไม่พบหน้า",
    "ja": "ページが見つかりません",
    "zh": "页面不存在",
    "ko": "페이지를 찾을 수 없습니다",
}


@pytest.mark.parametrize("heading", ["This product is no longer available", "Oops! That page can’t be found."])
def test_not_found_wordings(heading):
    assert is_gone(f"<title>Acme</title><h1>{heading}</h1>")


def test_a_not_found_page_is_recognised_in_at_least_thirty_languages():
    pages = {language: f"<title>Acme</title><h1>{heading}</h1>" for language, heading in NOT_FOUND_HEADINGS.items()}
    assert len(set(pages.values())) >= 30
    assert [language for language, markup in pages.items() if not is_gone(markup)] == []


@pytest.mark.parametrize(
    "markup",
    [
        f"<div hidden>{ARTICLE}</div><footer>{ARTICLE}</footer><h1>Page not found</h1>",
        f"<h1>Acme</h1><h2>Page not found</h2><div class=cookie-bar>{ARTICLE}</div>",
        "<h1>Acme</h1><div>Since 1999</div><div>Sorry, the story that you asked for was removed.</div>",
        "<title>Error 404</title><p>Our lighthouse keeper looked everywhere." + " Try the menu, or write to us." * 9,
        "<h1>Recipe does not exist</h1><p>" + "This site stores cookies to count its visitors. " * 12,
        "<h1>Widget does not exist</h1>",
        "<title>Acme</title><p>404: odd module",
        "<title>Sorry, but this page does not exist</title>",
        "<h1>Account Suspended</h1><p>Ask your host.</p>",
        "<title>Routing Error</title><p>No route matches GET /x",
        "<p>Zadana podstrona nie zostala odnaleziona",
        "<body class='blog error404'><h1>Well, that is odd</h1>",
        "<title>Page not found</title><div id=root></div><script src=a.js></script>",
    ],
)
def test_signs_that_add_up(markup):
    assert is_gone(markup)


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>Prices</h1><script>show('Page not found')</script>",
        "<h1>Prices</h1><div hidden><h1>Page not found</h1></div>",
        "<h1>Prices</h1><template><h1>Page not found</h1></template>",
        "<nav><h2>Page not found</h2></nav><h1>Prices</h1>",
        f"<h1>Page not found</h1>{ARTICLE}",
        "<h1>Designing a good 404 page</h1><p>Some notes.</p>",
        "<h1>Peugeot 404</h1><p>A family car.</p>",
        "<h1>open()</h1><p>If the file does not exist, it is made.</p>",
        "<h1>Notes</h1><p>The server said “page not found”.</p>",
        "<h1>Prices</h1><p v-if=failed>Page not found</p>",
        "<meta property=og:type content=product><h1>Mug</h1><p>This product is unavailable</p>",
        "<title>Tag: 404</title><h1>404</h1>",
        "<h1>404</h1><a href=/a>Handling 404 in Rails</a>",
        "<title>My site is gone since the update - Forum</title><script src=a.js></script>",
        "<title>Missing hiker not found yet</title><h1>Missing hiker not found yet</h1><p>Watch the video.",
    ],
)
def test_what_is_no_not_found_page(markup):
    assert reason(markup) == ""


def test_the_reference_page_of_an_error_is_alive():
    markup = "<title>NotFound</title><h1>Struct NotFound</h1><p>The resource was not found.</p>"
    assert is_gone(markup)
    assert reason(markup, url="https://a.test/api/struct.NotFound.html") == ""


def test_a_main_role_in_capitals():
    assert is_gone(f"<div ROLE=MAIN>This page has been removed.</div><div>{ARTICLE}</div>")


TILES = "".join(f"<p>Our kilns of series {name} fire evenly</p>" for name in "ABCDEFGH")


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Contact</title><h1>Contact</h1><p>(404) 555-0100</p>",
        "<title>Acme</title><p>Call 404-555-0100",
        "<title>maxAge - Acme API</title><h1>maxAge</h1><p>This property was removed in version 3.</p>",
        "<title>Video unavailable, so a podcast</title><h1>Video unavailable, so a podcast</h1><p>Listen to our talk "
        "on wood firing, which we recorded in the workshop.",
        "<title>Broken redirects - Wiki</title><h1>Broken redirects</h1><p>These redirects link to non-existent pages:",
        "<title>team [Wiki]</title><h1>Media Manager</h1><p>Nothing was found.",
        f"<title>Acme</title><h2>No Results Found</h2><p>The page you requested could not be found.</p>{TILES}",
    ],
)
def test_words_alone_convict_only_where_they_are_the_whole_page(markup):
    assert reason(markup) == ""


def test_a_notice_above_the_message_hides_no_title():
    assert is_gone(f"<title>Acme - Not Found</title><h1>Acme</h1><p>In 2020 we joined another firm.{TILES}")


@pytest.mark.parametrize(
    "markup",
    [
        "<title>kiln.test</title><h1>kiln.test is for sale</h1>" + ARTICLE,
        "<title>Hosting</title><p>The domain kiln.test has been registered with us.",
        "<title>This domain was registered at Acme</title><div id=root></div><script src=a.js></script>",
        "<title>kiln.test</title><p>The future home of kiln.test. Check back soon.<p>Register a domain",
        "<h1>It lives</h1><p>To change this page, upload your website to the folder of your hosting account.",
        "<h1>Herzlich willkommen</h1><p>Diese Domain wurde soeben für einen Kunden freigeschaltet.",
        "<title>other.com is for sale | Names</title><p>Buy now, or lease to own.",
        "<title>Welcome to nginx!</title>",
        "<title>Index of /</title><a href='?C=N'>Name</a><a href=cgi-bin/>cgi-bin/</a>",
        "<div id=target></div><script>window.park = 'e30='</script>",
    ],
)
def test_a_domain_without_a_site(markup):
    assert reason(markup, url="https://www.kiln.test/") == "parked"


@pytest.mark.parametrize(
    ("markup", "url"),
    [
        (f"<title>How to tell that a domain is for sale</title>{ARTICLE}", URL),
        ("<title>Our year in review, with figures</title><p>Each domain for sale cost us little.", URL),
        ("<title>Example Domain</title><p>This domain is for use in examples.", HOME),
        ("<title>a.test - Cars for sale</title><p>Parking is free.", HOME),
        (f"<title>a.test: Domains for sale</title>{MENU}{ARTICLE}", HOME),
        (f"<title>It works!</title>{MENU}", HOME),
        ("<title>a.test - Bäckerei</title><p>Inhaber: Rosa Klein<p>Unser Laden kommt demnächst.", HOME),
        ("<h1>Old maps</h1><p>Prints of public domain maps are for sale in our shop.", HOME),
        ("<h1>Domaine Rosa</h1><p>Les vins de ce domaine sont en vente à la cave.", HOME),
        ("<h1>a.test</h1><p>a.test is hosted by our computing club, and mirrors Debian.", HOME),
        ("<title>The Mills - a.test</title><p>New album coming soon.<p>Booking inquiries by mail.", HOME),
        ("<h1>a.test</h1><p>The API server is up and running.", HOME),
        ("<h1>Check if a domain is available</h1><p>Fast WHOIS lookup.", HOME),
        ("<h1>192.0.2.1</h1><p>We do not store your location or your IP address.", HOME),
        ("<h1>The API is up and running</h1>", HOME),
        ("<title>Coming soon</title><p>Our bakery opens in May.", HOME),
        ("<h1>Domaine des Roses</h1><p>Le domaine a été créé en 1920. Nos vins sont en vente.", HOME),
        (f"<h1>Hosting</h1><p>Buy now, and upload your website to your new domain.{MENU}", HOME),
        ("<h1>Deploying</h1><p>Upload your website to the web server, which has a default page.", URL),
        ("<title>Welcome to nginx!</title>", "http://127.0.0.1/"),
        ("<title>Index of /</title><a href=a.zip>a.zip</a>", URL),
    ],
)
def test_what_is_no_parked_domain(markup, url):
    assert reason(markup, url=url) == ""


@pytest.mark.parametrize(
    ("markup", "is_shell"),
    [
        ("<title>App</title><div id=root></div>", True),
        ("<title>App</title><div id=x>Loading…</div>", True),
        (
            "<title>App</title><h1>App</h1><noscript>Turn on JavaScript.</noscript><a href=/a>a</a><a href=/b>b</a>",
            True,
        ),
        ("<div id=app><img src=spinner.gif></div><p>© 2020 Acme</p><a href=/a>Terms</a><p>Made in Leeds", True),
        ("<p>You need to enable JavaScript to use this.</p>", True),
        ("<p>Hello, world.</p>", False),
        ("<h1>Hello</h1>", False),
        ("<p>Loading a kiln takes some patience and care", False),
        ("<iframe src=/player></iframe>", False),
        ("<div id=root><h1>Prices</h1><a href=/a>Mugs</a></div>", False),
        (f"<div id=app></div>{ARTICLE}", False),
    ],
)
def test_app_shells(markup, is_shell):
    assert examined(markup + "<script src=a.js></script>").is_script_only == is_shell
    assert not examined(markup).is_script_only


@pytest.mark.parametrize(
    ("middle", "is_shell"),
    [
        ("<h1>Tags</h1><ul><li><a href=/v1>v1</a></ul>", False),
        ("<table><tr><td><a href=/a>Ann</a><td><a href=/b>Bo</a></table>", False),
        ("{menu}<h1>Tags</h1><p>0 tags</p><div id=tooltip></div>", False),
        ("{menu}<a href=/ann><img src=ann.png>Ann</a>", False),
        ("{menu}<div class=list></div><div id=dialog hidden></div>", False),
        ("{menu}<div id=chart></div>", True),
        ("{menu}<h1>Tags</h1><div id=app></div>", True),
        ("{menu}<h1>Tags</h1><p>Loading…</p>", True),
        ("<footer><ul><li><a href=/terms>Terms</a></ul></footer>", True),
    ],
)
def test_a_short_list_is_no_shell_though_its_site_asks_for_scripts(middle, is_shell):
    menu = "<nav>" + "".join(f"<a href=/{name}>{name}</a>" for name in "abcdef") + "</nav>"
    start = "<title>Tags</title><script src=a.js></script><body><noscript>This site needs JavaScript.</noscript>"
    assert examined(start + middle.format(menu=menu)).is_script_only == is_shell


@pytest.mark.parametrize("markup", ["<h1>Acme</h1><div id=shop></div>", "<acme-shop><h1>Acme</h1></acme-shop>"])
def test_beside_a_bundle_the_apps_element_may_have_any_name(markup):
    assert examined(markup + "<script src=/assets/index-B4x9kQ2a.js></script>").is_script_only
    assert not examined(markup + "<script src=/counter.js></script>").is_script_only


@pytest.mark.parametrize("expects", ["image", "script", "style sheet"])
def test_a_page_in_place_of_a_resource(expects):
    assert reason(f"\n<!-- a --><!DOCTYPE html>{ARTICLE}", expects=expects) == "wrong_type"
    for sound in ("<?xml version='1.0'?><svg><title>a</title></svg>", "GIF89a", "write('<html>')", ""):
        assert reason(sound, expects=expects) == ""


def test_a_long_page_is_judged_by_its_opening_alone():
    long = "<body>" + ARTICLE * 20
    assert 0 < len(skimming.excerpt(long.encode())) < len(long) / 10
    assert examined(long + "<meta http-equiv=refresh content='0;url=/b'>").onward == "https://a.test/b"
    assert is_gone(f"<body><nav>{long}</nav><p>Page not found")
    assert examined(f"<body><h1>Page not found</h1><main>{long}</main>").inquiry.suspicion
    assert is_gone(f"<body><script>'<h1>Hi</h1>{long}'</script><p>Page not found")


@pytest.mark.parametrize("icon", ["<svg><style/></svg>", "<svg><style type='text/css'/></svg>"])
def test_an_icons_empty_style_sheet_hides_nothing_from_the_opening(icon):
    page = f"<body>{icon}{ARTICLE * 20}<meta http-equiv=refresh content='0;url=/b'><style></style>"
    assert examined(page).onward == "https://a.test/b"


def test_the_opening_leaves_out_scripts_and_styles_but_no_text():
    code = f"<style media=all>{'a{}' * 5000}</style><script>{'f();' * 5000}</script>"
    opening = skimming.excerpt(f"{code}<body><main>{code}<styled-box>Not found</styled-box><style></style><p>".encode())
    emptied = b"<style></style><script></script>"
    assert opening == emptied + b"<body><main>" + emptied + b"<styled-box>Not found</styled-box><style></style>"


def test_a_control_character_as_a_value_spoils_no_link():
    assert len(examined("<meta http-equiv=refresh content=\x1f><a href=/a>a</a>", wants_links=True).links) == 1


SOUP = [
    "<a href=",
    "<img srcset=",
    "<style>",
    "url(",
    "<meta http-equiv=refresh content=",
    "<base href=",
    "<main>",
    "<h1>",
    '"',
    ">",
    ",",
    "404",
    "\0",
    "\x0c",
    "//[",
]


@given(st.lists(st.sampled_from(SOUP).map(str.encode) | st.binary(max_size=4), max_size=25).map(b"".join))
def test_any_bytes_can_be_read_as_a_page(body):
    def read(body, **wishes):
        reply = Reply(200, headers={"content-type": "text/html"}, body=body)
        return examined(reply, wants_links=True, wants_anchors=True, **wishes)

    seen = read(body)
    assert all(link.url for link in seen.links or ())
    assert seen.onward != URL
    # A link before the bytes is still found, unless they make the page redirect.
    seen = read(b"<a href=https://b.test/>Kilns</a>" + body, finds_soft_404s=False)
    if not seen.onward:
        assert seen.links[0].url == "https://b.test/"
