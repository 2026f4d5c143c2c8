import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from linkcheck.core import urls
from linkcheck.core.crawling import screening
from linkcheck.core.hosts import proxies
from linkcheck.core.model.findings import Finding
from linkcheck.core.options.ignore import IgnorePolicy
from linkcheck.core.options.proxy_urls import proxy_url
from linkcheck.core.urls import addresses, userinfo

PARTS = [
    "http://",
    "HTTPS://",
    "//",
    "a.test",
    "ü",
    "[::1]",
    ":80",
    ":",
    "@",
    "/",
    "..",
    "?",
    "#",
    "%",
    "%2F",
    " ",
    "\\",
    "\t",
    "0x7f.1",
    "\0",
]
URL_LIKE = st.lists(st.sampled_from(PARTS) | st.text(max_size=2), max_size=9).map("".join)


@given(URL_LIKE)
def test_any_text_gives_a_finding_or_a_target_that_is_stable_and_safe_to_send(text):
    target = screening.screen_listed(text, IgnorePolicy(domains=["x.test"]))
    if not isinstance(target, Finding):
        assert urls.normalise(target) == target
        assert target.isascii() and not set(target) & set(" \t\r\n\0#")
        assert 0 <= urls.Location(target).port < 65_536


@given(st.lists(st.sampled_from(["http://", "//", "https:/", ":\\\\", "a", ":", "@", "/", '"', ",", '",', " "])))
@example(["a", ":", '",', "@"])
def test_the_quick_look_for_a_login_misses_none(pieces):
    text = "".join(pieces)
    assert userinfo.may_have_userinfo(text) or not userinfo.USERINFO.search(text)


@given(st.text(min_size=1).filter(str.isprintable))
def test_a_password_never_shows(password):
    url = urls.resolve(
        "about:blank", f"https://me:s3cret{''.join(c for c in password if c not in '/?#' + chr(92))}@a.test/x"
    )
    assert (urls.without_userinfo(url), urls.without_password(url)) == ("https://a.test/x", "https://me:***@a.test/x")


@pytest.mark.parametrize(
    ("given_as", "url"),
    [
        ("www.a.test/x", "https://www.a.test/x"),
        (" <http://A.test:80> ", "http://a.test/"),
        ("localhost:8000", "https://localhost:8000/"),
    ],
)
def test_spellings(given_as, url):
    assert urls.normalise(given_as) == url


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("a.b.co.uk", "b.co.uk"),
        ("me.github.io", "github.io"),
        ("wiki.team.corp", "team.corp"),
        ("10.0.0.1", "10.0.0.1"),
    ],
)
def test_registrable_domains(host, domain):
    assert urls.registrable_domain(host) == domain


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.1.1",
        "192.168.0.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fe80::1%eth0",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ],
)
def test_the_private_address_rule(address):
    public = "93.184.216.34"
    assert addresses.permitted([address], None) == ([address], True)  # listed: an intranet
    assert addresses.permitted([public, address], None) == ([public], False)
    assert addresses.permitted([address], False) == ([], False)  # by a redirect, a link or a later DNS answer
    assert addresses.permitted([public, address], True) == ([public, address], True)


@pytest.mark.parametrize(
    ("line", "url"),
    [
        ("p.test:8000", "http://p.test:8000"),
        ("p.test:8000:me-{session}:p@ss:x", "http://me-{session}:p%40ss%3Ax@p.test:8000"),
        ("me:pw@p.test:1", "http://me:pw@p.test:1"),
        ("socks5://me:p%40@p.test:1/", "socks5h://me:p%40@p.test:1"),
    ],
)
def test_proxies_as_vendors_export_them(line, url):
    assert proxy_url(line) == proxy_url(url) == url
    assert "me" not in proxies.label(url)


@pytest.mark.parametrize(
    "url",
    [
        "http://me:se#cret@a.test/",
        "http://me:se/cret@a.test/",
        "me:secret@a.test/x",
        "//me:secret@a.test",
        "http:/me:secret@a.test",
    ],
)
def test_a_password_is_hidden_even_in_a_malformed_url(url):
    assert "cret" not in urls.without_password(url) + urls.without_userinfo(url)


@pytest.mark.parametrize("url", ["http://a.test:80/@me", "http://[::1]/@me", "mailto:me@a.test", "http://a.test/b:c@d"])
def test_an_at_sign_elsewhere_is_left_alone(url):
    assert urls.without_password(url) == urls.without_userinfo(url) == url


@pytest.mark.parametrize(
    "text",
    [
        "See: https://a.test/",
        "https://a.test/\nhttps://b.test/",
        "a.test, http://b.test",
        "http://a.test/,http://b.test",
    ],
)
def test_a_cell_that_is_more_than_a_url_is_invalid(text):
    assert screening.screen_listed(text, IgnorePolicy()).reason == "invalid_url"


def test_a_long_password_with_a_slash_is_hidden():
    assert urls.without_password(f"http://me:a/{'s3cret' * 200}@a.test/") == "http://me:***@a.test/"
