import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkcheck.core import data_files
from linkcheck.core.documents import links
from linkcheck.core.documents.page import Page
from linkcheck.core.verdicts import content, soft404
from tests.support.sites import PROSE

URL = "https://a.test/dir/page"


def found(markup):
    return [link.url.removeprefix("https://a.test") for link in links.from_page(Page(URL, markup.encode()))]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<base href="/other/"><a href="x">', ["/other/x"]),
        (
            '<img srcset="/w_1,h_2/a.png 1x,b.png 2x, data:image/png;base64,AA 3x, c.png,">',
            ["/w_1,h_2/a.png", "/dir/b.png", "/dir/c.png"],
        ),
        ("<style>@import 'a.css'; /* url(no.png) */ p{background:URL( b.png )}</style>", ["/dir/a.css", "/dir/b.png"]),
        ('<p style="background:url(&quot;/a.png&quot;);fill:url(#id)">', ["/a.png"]),
        ('<link rel="preconnect" href="//x.test"><link rel="dns-prefetch" href="//y.test">', []),
        ('<link rel="canonical" href="/c"><link rel="alternate" href="/feed">', ["/c", "/feed"]),
        (
            '<code><a href="/real">x</a> https://sample.test/ &lt;a href="/no"&gt;</code><!-- <a href="/no"> -->',
            ["/real"],
        ),
        ('<a href="/s?a=1&amp;b=2&copy=3">', ["/s?a=1&b=2&copy=3"]),
        ('<a href="  /a\n/b c ">', ["/a/b%20c"]),
        ('<form method="post" action="/send"></form><a href="/cdn-cgi/l/email-protection#ab">', []),
        (
            '<a href="http://[bad"></a><a href="/good"></a><a href="javascript:void(0)"></a><a href="#">',
            ["http://[bad", "/good"],
        ),
        (
            '<script src="/s"></script><iframe src="/f"></iframe><video poster="/p"><source src="/v"><track src="/t">',
            ["/s", "/f", "/p", "/v", "/t"],
        ),
        ('<meta http-equiv="refresh" content="9; url=/next"><meta http-equiv="refresh" content="9">', ["/next"]),
        ('<svg><use href="/i.svg#a"/><use href="#b"/><image xlink:href="/p.png"/></svg>', ["/i.svg", "/p.png"]),
        pytest.param(f"<style>a{{b:url(/c);d:{'9' * 5000}}}</style>", ["/c"], id="a huge number"),
        ("<div>" * 300 + '<a href="/deep">', ["/deep"]),
        ('<html><body></body></html><a href="/after">', ["/after"]),
    ],
)
def test_extraction(markup, expected):
    assert found(markup) == expected


def is_gone(markup):
    return bool(soft404.weigh(URL, URL, content.read(Page(URL, markup.encode()))).gone)


@pytest.mark.parametrize(
    "heading",
    [
        *(
            "Page introuvable",
            "Página no encontrada",
            "Pagina non trovata",
            "Sidan kunde inte hittas",
            "Sivua ei löytynyt",
        ),
        *(
            "Nie znaleziono strony",
            "Sayfa bulunamadı",
            "Η σελίδα δεν βρέθηκε",
            "Сторінку не знайдено",
            "الصفحة غير موجودة",
        ),
        *("הדף לא נמצא", "पृष्ठ नहीं मिला", "ไม่พบหน้า", "Không tìm thấy trang", "页面不存在", "페이지를 찾을 수 없습니다"),
        *("This product is no longer available", "Oops! That page can’t be found."),
    ],
)
def test_not_found_wordings(heading):
    assert is_gone(f"<title>Acme</title><h1>{heading}</h1>")


def test_there_are_phrases_for_thirty_languages():
    assert sum("absent" in language for language in data_files.load("not_found").values()) >= 30


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>Prices</h1><script>show('Page not found')</script>",
        "<h1>Prices</h1><div hidden><h1>Page not found</h1></div>",
        "<nav><h2>Page not found</h2></nav><h1>Prices</h1>",
        f"<h1>Page not found</h1>{PROSE * 3}",
        "<h1>Designing a good 404 page</h1><p>Some notes.</p>",
        "<h1>Peugeot 404</h1><p>A family car.</p>",
    ],
)
def test_what_is_no_not_found_page(markup):
    assert not is_gone(markup)


def test_a_long_menu_or_hidden_text_does_not_hide_a_not_found_page():
    assert is_gone(f"<div hidden>{PROSE * 9}</div><footer>{PROSE * 9}</footer><h1>Page not found</h1>")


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
    page = Page(URL, body)
    assert all(link.url for link in links.from_page(page))
    assert page.immediate_refresh() != URL
    assert content.read(page).length >= 0
