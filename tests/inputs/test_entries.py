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
        *(f"{B} | Kilns", f"{B} | b.test", f"{B}   Kilns", f"{B}\tNode.js", f"{B}; old", f"{B}\nis ours", f"{B} | {B}"),
        *(f"Kilns - {B}", f"1. {B}", f"See {B}.", f"[Kilns]({B})", f"Kilns <{B}>", f"Node.js {B}", f"{B} | "),
    ],
)
def test_words_around_a_url_are_dropped(text):
    assert urls_in(text) == [B]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{B}/Annual Report - final.pdf", f"{B}/Smith, J.pdf", f"{B}?q=two words", f"{B};jsessionid=1", f"{B}|x"),
        *(f"{B}?compare={A}|{B}", f"{B}/w_100,{A}", "no link yet", "ftp://a.test/my file"),
        *(f"{B} (1).jpg?v=3", f"{B} - Team/Forms/", f"{B} (planet)", '10.0.0.1 - - "GET /a"', "0.0.0.0 a.test"),
        *("https://me:two words@a.test/", "http://radio.test/;", f"{B}/clk;1;{A}"),
    ],
)
def test_what_may_be_one_url_stays_whole(text):
    assert urls_in(text) == [text]


def test_host_names_printed_lists_and_hyperlinks_in_cells():
    rows = [["URL"], ["a.test; www.b.test"], [str([A, B])], [(f"{B}/1\n{B}/2", f"{B}/1")]]
    assert read(xlsx(S=rows)) == ["a.test", "www.b.test", A, B, f"{B}/1", f"{B}/2"]


def test_mistyped_and_relative_entries_beside_a_good_one_are_kept():
    assert urls_in(f"{B}\nhtp:/typo\n- /my file.pdf; c.test/x") == [B, "htp:/typo", "/my file.pdf", "c.test/x"]
    assert read(f'[{{"urls": ["/b", "{A}", "/c"]}}]', base_url="https://b.test/") == [B, A, "https://b.test/c"]


def test_dashes_set_titles_off_if_most_lines_have_them():
    assert read(f"{A} - Learn Node.js\n{B} – Kilns") == [A, B]
    assert read(f"{A}\n{B} - Team") == [A, f"{B} - Team"]
    assert read(f"Tea {A}\nMilk: {B}\nCoffee | {B}/2") == [A, B, f"{B}/2"]


@pytest.mark.parametrize(
    "text",
    [
        f"Title\tURL\nRedirect rules explained\t{B}",
        f"<Links for March>\n{B}",
        f"Name,Homepage\nAsh,{B}\n" + "Clay,none\n" * 6,
        f"URL,Title\n{A},Tea\n{B},Tea,coffee\n{A},Tea",
        f"{A} {A};\n{B}\n{B}",
        f"{B}\n" + "https://a.test/?q=red shoes\n" * 6,
    ],
)
def test_what_only_resembles_another_format_is_read(text):
    assert B in read(text)
