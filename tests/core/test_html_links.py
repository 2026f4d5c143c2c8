"""Reading HTML and CSS for links."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkcheck.core.documents import links
from linkcheck.core.documents.html_encoding import decode_text
from linkcheck.core.documents.html_nesting import flattened, may_nest_deeply
from linkcheck.core.documents.page import Page

URL = "https://a.test/dir/page"


def read(markup, encoding="utf-8"):
    return links.from_page(Page(URL, markup.encode(encoding), f"text/html; charset={encoding}"))


def found(markup, encoding="utf-8"):
    return [link.url.removeprefix("https://a.test") for link in read(markup, encoding)]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<link rel=stylesheet href=/a disabled><link rel=icon href=/b disabled>", ["/b"]),
        ('<base href="/other/"><a href="x">', ["/other/x"]),
        ('<base href="/"><a href="#x"></a><a href="#y" data-bs-toggle="tab"></a>', ["/#x", "/dir/page#y"]),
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
        ('<a href="/x"></a><a href="/x#a"></a><a href="/x">', ["/x", "/x#a", "/x"]),
        ('<a href="/once"><p>mended</a> nesting', ["/once"]),
        ('<img src="/a.png\u00a0"><img srcset="/b\u202fc.png 1x">', ["/a.png%C2%A0", "/b%E2%80%AFc.png"]),
        ('<template><img src="/no"></template><p><template shadowrootmode=open><a href="/yes">', ["/yes"]),
        ('<img data-src="/a" data-srcset="/b 2x"><img data-src="41"><img data-src="/{width}.png">', ["/a", "/b"]),
        ('<meta property="og:image" content="/a"><meta name="twitter:image" content="b.png">', ["/a", "/dir/b.png"]),
        (
            '<script type="application/ld+json">{"url": "/no", "image": ["\\/a", {"url": "/b"}, {"@id": "/#no"}],'
            '"publisher": {"logo": "/c?d&amp;e"}}</script><script type="application/ld+json">{"image": "/no"</script>',
            ["/a", "/b", "/c?d&e"],
        ),
        (
            "<body background=/a><table background=b.gif><tr><td background=#fff><th background=red>",
            ["/a", "/dir/b.gif"],
        ),
        ("<div background=/no.png></div><template><table background=/no.png></table></template>", []),
        (
            """<base href=/o/><iframe srcdoc="<img src=a><a href='#b'>&lt;a href=&quot;?c&amp;amp;d&quot;>">""",
            ["/o/a", "/o/?c&d"],
        ),
        (
            "<iframe srcdoc='<base href=/o/><img src=a>'></iframe><iframe srcdoc></iframe><img src=a>",
            ["/o/a", "/dir/a"],
        ),
        ("<iframe data-linkcheck-ignore srcdoc='<img src=/no>'></iframe><p srcdoc='<img src=/no>'>", []),
        (
            '<script type=importmap>{"imports": {"a": "./a.js", "/b.js": "/c.js", "d/": "/d/", "e": "e", "f": null},'
            '"scopes": {"/no/": {"a": "/b.js"}}, "integrity": {"/c.js": "sha384-/x"}}</script>',
            ["/dir/a.js", "/c.js", "/b.js"],
        ),
        (
            '<script type=importmap>{"imports": ["/no"]}</script><script type=importmap>{"imports": {"a": "/no"',
            [],
        ),
        ('<link rel=shortlink href="/?p=1"><link rel=alternate type="text/xml+oembed" href="/o">', []),
        ("<style>@namespace url(no); a{content:'url(no)';b:myurl(no);c:url(/a\\)b)}</style>", ["/a)b"]),
        ("""<style>a{b:image-set("/a" type("image/avif"), "/b" 2x);content:"no"}</style>""", ["/a", "/b"]),
        ("<div data-proofer-ignore><a href=/no></a></div><img data-linkcheck-ignore src=/no><a href=/a>", ["/a"]),
        ("<a href=/a><!-- linkcheck-disable --><a href=/no><!--linkcheck-enable--><a href=/b>", ["/a", "/b"]),
        ("<!-- linkcheck-disable-next-line -->\n<a\nhref=/no>\n<a href=/a>", ["/a"]),
        ("<a href=/no><!-- markdown-link-check-disable-line -->\n<a href=/a>", ["/a"]),
        ("<script>'<!-- linkcheck-disable -->'</script><a href=/a>", ["/a"]),
        pytest.param("<span>" * 20_000 + "<p><a href=/a>x</a>" * 3, ["/a"] * 3, id="unclosed tags"),
        pytest.param(f'<img srcset="data:,a{"," * 50_000}b, /a">', ["/a"], id="commas"),
    ],
)
def test_extraction(markup, expected):
    assert found(markup) == expected


def test_each_place_has_its_spelling_line_and_column():
    markup = (
        '<p>é😀\r\n<a title="/a?b&c"\r\n  href = " /a?b&amp;c ">x</a><img srcset="a.png 1x,\n a.png 2x">\r'
        '<i style="b:url(&quot;c&#46;png&quot;)"><style>\n@import "d\\2e css";</style>'
    )
    assert [(link.written, link.line, link.column) for link in read(markup)] == [
        ("/a?b&amp;c", 3, 12),
        ("a.png", 3, 43),
        ("a.png", 4, 2),
        ("c&#46;png", 5, 23),
        ("d\\2e css", 6, 10),
    ]


def test_places_in_a_frames_document_are_those_in_the_outer_page():
    inner = '<p title="é.png">\r\n<img src="é.png" alt="A kiln"><iframe srcdoc="<a href=/a?b&amp;amp;c>Go</a>">'
    markup = f'<p>\n<iframe srcdoc="{html.escape(inner)}"></iframe>'
    taken = read(markup)
    assert [(link.url, link.element, link.text, link.written, link.line) for link in taken] == [
        ("https://a.test/dir/%C3%A9.png", "img", "A kiln", "é.png", 3),
        ("https://a.test/a?b&c", "a", "Go", "/a?b&amp;amp;amp;c", 3),
    ]
    assert [link.column for link in taken] == [markup.split("\n")[2].index(link.written) + 1 for link in taken]


@given(st.lists(st.tuples(st.text("<p>\né ", max_size=5), st.text("a&é'\"/;,", min_size=1, max_size=6)), max_size=5))
def test_a_spelling_stands_where_it_is_said_to(parts):
    markup = "".join(f'{html.escape(before)}<a href="{html.escape(href)}">' for before, href in parts)
    taken = read(markup)
    assert [html.unescape(link.written) for link in taken] == [href for _, href in parts]
    assert all(markup.split("\n")[link.line - 1].startswith(link.written, link.column - 1) for link in taken)


def test_a_style_sheet_gives_every_place():
    taken = links.from_style_sheet(URL, "@import url(a.css);\np{b:url('c');d:url(c);e:url(f.woff2)}")
    assert [(link.written, link.line, link.column, link.expects) for link in taken] == [
        ("a.css", 1, 13, "style sheet"),
        ("c", 2, 10, "image"),
        ("c", 2, 20, "image"),
        ("f.woff2", 2, 29, ""),
    ]


@pytest.mark.parametrize(
    ("markup", "expects"),
    [
        ("<img src=a>", "image"),
        ("<link rel=modulepreload href=a>", "script"),
        ("<link rel=preload as=style href=a>", "style sheet"),
        ("<link rel=preload as=fetch href=a>", ""),
        ("<script src=a></script>", "script"),
        ("<link rel=StyleSheet href=a>", "style sheet"),
        ("<body background=a.gif>", "image"),
        ("<iframe srcdoc='<img src=a>'>", "image"),
        ('<script type=importmap>{"imports": {"a": "/a"}}</script>', "script"),
        ("<link rel=next href=a>", ""),
        ("<iframe src=a>", ""),
        ("<script type=text/template src=a></script>", ""),
        ("<img src=a width=1 height=1>", ""),
        ("<img src=#none>", ""),
    ],
)
def test_what_a_link_expects(markup, expects):
    assert [link.expects for link in read(markup)] == [expects]


@pytest.mark.parametrize(
    ("attribute", "acts"),
    [
        ("data-method=delete", True),
        ("data-turbo-method=POST", True),
        ("data-turbo-confirm='Sure?'", True),
        ("hx-delete=/a", True),
        ("""onclick="return confirm('Sure?')\"""", True),
        ("data-method=get", False),
        ("data-method=email", False),
        ("hx-get=/a", False),
        ("onclick=track()", False),
        ("title=confirm", False),
    ],
)
def test_a_link_that_acts(attribute, acts):
    assert [link.acts for link in read(f"<a href=/a {attribute}>")] == [acts]


def test_a_script_closes_itself_only_in_xhtml():
    body = b'<title/><script src="/s"/><a href="/a"/>'
    assert [link.written for link in links.from_page(Page(URL, body, "application/xhtml+xml"))] == ["/s", "/a"]
    assert links.from_page(Page(URL, body, "text/html")) == []


def test_a_query_is_sent_in_the_encoding_of_its_page():
    assert found('<a href="/é?é=&#1078;#é">', "cp1252") == ["/%C3%A9?%E9=%26%231078%3B#%C3%A9"]
    assert found('<a href="/?é">', "utf-16") == ["/?%C3%A9"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Страница не найдена", "cp1251"),
        ("ページが見つかりません", "shift_jis"),
        ("Café au lait, tous les étés", "cp1252"),
    ],
)
@pytest.mark.parametrize("ending", ["", "<meta", "<META"])
def test_an_undeclared_encoding_is_guessed(text, encoding, ending):
    assert links.from_page(Page(URL, f"<a href=a>{text}</a>{ending}".encode(encoding)))[0].text == text


def test_a_meta_tag_declares_nothing_outside_html():
    assert decode_text("é `<meta charset=gbk>`".encode()) == ("utf-8", "é `<meta charset=gbk>`")


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("0;url=/a", "/a"),
        ("0 ; URL = '/a'", "/a"),
        (".5,/a", "/a"),
        ("; url=/a", None),
        ("9;url=/a", None),
        ("0", None),
    ],
)
def test_an_immediate_refresh(content, target):
    meta = f'<meta http-equiv=Refresh content="{content}">'
    assert Page(URL, meta.encode()).immediate_refresh() == (target and "https://a.test" + target)
    assert Page(URL, f"<template>{meta}</template>".encode()).immediate_refresh() is None


def test_only_a_page_that_nests_too_deep_is_flattened():
    sound = "<div><p>a<br></div>" * 5000
    assert flattened(sound) == sound
    assert not may_nest_deeply(b"<div><p>a</p></div>" * 5000)
    assert may_nest_deeply(b"<b>" * 10_000 + b"</b>" * 10_000)
    assert flattened("<b>" * 10_000).count("</b>") == 9920
