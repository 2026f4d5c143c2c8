import pytest

from linkcheck.inputs.entries import urls_in
from tests.inputs.test_files import read, xlsx

A, B = "https://a.test/a?x=1", "https://b.test/b"


@pytest.mark.parametrize("between", [" ", "\n", "\r\n", ", ", "; ", ";", "|", "||", " | ", "\t", " ;\n", "\u00a0"])
def test_several_urls(between):
    assert urls_in(f"{A}{between}{B}") == [A, B]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{B} | Kilns",
            f"{B} | b.test",
            f"{B} - Kilns",
            f"{B} (archived)",
            f"{B}   Kilns",
            f"{B}\tKilns",
            f"{B}; old",
        ),
        *(f"Kilns - {B}", f"1. {B}", f"See {B}.", f"[Kilns]({B})", f"Kilns <{B}>", f"{B}\nis ours", f"{B} | {B}"),
    ],
)
def test_words_around_a_url_are_dropped(text):
    assert urls_in(text) == [B]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{B}/Annual Report - final.pdf", f"{B}/Smith, J.pdf", f"{B}?q=two words", f"{B};jsessionid=1", f"{B}|x"),
        *(f"{B}?compare={A}|{B}", f"{B}/w_100,{A}", "no link yet", "ftp://a.test/my file"),
    ],
)
def test_what_may_be_one_url_stays_whole(text):
    assert urls_in(text) == [text]


def test_host_names_printed_lists_and_hyperlinks_in_cells():
    rows = [["URL"], ["a.test; www.b.test"], [str([A, B])], [(f"{B}/1\n{B}/2", f"{B}/1")]]
    assert read(xlsx(S=rows)) == ["a.test", "www.b.test", A, B, f"{B}/1", f"{B}/2"]
