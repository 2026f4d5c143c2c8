import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkcheck.core import data_files
from linkcheck.core.documents import links
from linkcheck.core.documents.page import Page
from linkcheck.core.verdicts import content, soft404
from tests.support.sites import PROSE

URL = "https://a.test/dir/page"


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
