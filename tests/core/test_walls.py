"""Bot walls, consent pages, and the sites whose answers are known to mislead."""

import json

import pytest

from linkcheck import UsageError
from linkcheck.core.documents import fragments
from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.core.hosts.retry_rules import RULES
from linkcheck.core.model.reply import Reply
from linkcheck.core.options.declarations import Options
from linkcheck.core.verdicts import archive
from linkcheck.core.verdicts.statuses import diagnose
from tests.support.examining import ARTICLE, URL, examined, page, reason

NOW = 1_800_000_000


def verdict(reply, url=URL, options=None):
    trouble, _ = diagnose(reply, url, options or Options(), NOW)
    return RULES[trouble].reason if trouble else reason(reply, url=url, options=options) or "ok"


@pytest.mark.parametrize("status", [200, 202, 403, 404, 405, 503])
def test_a_vendors_mark_counts_at_any_status(status):
    assert verdict(page("<title>Not found</title><script>window._cf_chl_opt={}</script>", status)) == "bot_wall"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (page("<title>Acme</title><p>Show us that you are not a robot."), "bot_wall"),
        (page("<h1>Bitte bestätigen, dass Sie ein Mensch sind</h1>", 503), "bot_wall"),
        (page("<title>Access denied | Acme</title>"), "bot_wall"),
        (page("<script src='/_Incapsula_Resource?a=1'></script>"), "bot_wall"),
        (page("<title>Sorry</title><!-- api-services-support@amazon.com -->", 503), "bot_wall"),
        (page(f'<script id="anubis_challenge">{{}}</script>{ARTICLE}'), "bot_wall"),
        (page("<p>Our firewall did not like this. Quote your IP to us."), "bot_wall"),
        (page("<title>403 Forbidden</title>"), "bot_wall"),
        (page("<title>Mugs</title><p>Our robot paints each mug."), "ok"),
        (page("<title>Acme</title><h1>This page is not available in your country.</h1>"), "forbidden"),
        (page("<p>Leider ist unser Angebot<br>in Ihrem Land<br>nicht verfügbar"), "forbidden"),
        (page("<p>Acme is unavailable in your region.", 503), "bot_wall"),
        (page("<title>Firewall</title><p>The resource is not available to you.<p>Event ID: 7118241088"), "bot_wall"),
        (page("<title>Error</title><p>Ray ID: 7dce7364. Your IP: 192.0.2.1", 522), "server_error"),
        (page("<title>Acme</title><p>We balance automation and the human touch."), "ok"),
        (page(f"<h1>Shipping</h1><p>Some glazes are not available in your country.{ARTICLE}"), "ok"),
        (page("<title>Shop</title><h1>Mugs</h1><script src='/_sec/cp_challenge/a.js'></script>"), "ok"),
        (page("Payment required", 402, x_vercel_error="DEPLOYMENT_DISABLED"), "gone"),
        (page("<h1>This store is currently unavailable</h1>", 402), "gone"),
        (page("<h1>Subscribe to read on</h1>", 402), "forbidden"),
        (page("No", 430), "bot_wall"),
        (page("<h1>Access denied</h1>", 403), "forbidden"),
        (page("<h1>Too many requests</h1>", 503), "server_error"),
        (page("<h1>Are you a robot?</h1>", 429), "rate_limited"),
        (page("<h1>This domain is for sale</h1>", 403), "parked"),
        (page(f"<code>window._cf_chl_opt</code>{ARTICLE}"), "ok"),
        (page(f"<title>Just a moment</title>{ARTICLE}"), "ok"),
        (page("<title>Sign up</title><input><input><input><p>Confirm that you are not a robot"), "ok"),
        (page("<title>Shop</title><h1>Mugs</h1><script src='/_Incapsula_Resource?a=1'></script>"), "ok"),
        (page("<h1>Mugs</h1><script src='/cdn-cgi/challenge-platform/a.js'></script>"), "ok"),
    ],
)
def test_walls_and_near_misses(reply, expected):
    assert verdict(reply) == expected


def test_a_page_that_is_named_after_a_wall_is_none():
    markup = "<title>Access denied</title><p>Ask an administrator for the right."
    assert reason(markup, url="https://a.test/errors/AccessDenied.html") == ""
    assert reason(markup, url="https://a.test/access-denied", target=URL) == "bot_wall"
    assert reason(markup, finds_soft_404s=False) == ""


def test_only_linkedin_is_named_for_its_own_status():
    assert "LinkedIn" in diagnose(Reply(999), "https://de.linkedin.com/in/a", Options(), NOW)[1]
    assert "LinkedIn" not in diagnose(Reply(999), URL, Options(), NOW)[1]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("X-Amz-Date=20210301T090000Z&X-Amz-Expires=300&X-Amz-Signature=00", "client_error"),
        ("X-Goog-Date=20210301T090000Z&X-Goog-Expires=300&X-Goog-Signature=00", "client_error"),
        ("Expires=1600000000&Signature=00&Key-Pair-Id=K", "client_error"),
        ("se=2021-03-01T09%3A00%3A00Z&sig=00", "client_error"),
        ("Expires=1900000000&Signature=00", "forbidden"),
        ("Expires=1600000000", "forbidden"),
        ("Expires=soon&Signature=00", "forbidden"),
    ],
)
def test_a_signed_url_that_has_run_out_is_dead_for_everybody(query, expected):
    assert verdict(Reply(403), f"{URL}?{query}") == expected


def test_a_consent_page_is_one_only_at_the_end_of_a_redirect():
    form, consent = "<h1>Your privacy</h1><button>Accept all</button>", "https://a.test/consent?back=%2Fdir%2Fpage"
    assert reason(form, url=consent, target=URL) == "consent_wall"
    assert reason(form, url=consent) == ""
    assert reason(ARTICLE + form, url="https://a.test/law/consent-in-medicine", target=URL) == ""


VIDEO = "https://www.youtube.com/watch?v=abc"


@pytest.mark.parametrize(
    ("url", "reply", "expected"),
    [
        (VIDEO, page('<script>a={"playabilityStatus":{"status":"ERROR"}}</script>'), "soft_404"),
        (VIDEO, page('<script>a={"playabilityStatus":{"status":"OK"}}</script>'), "ok"),
        ("https://i.imgur.com/removed.png", Reply(200, headers={"content-type": "image/png"}), "soft_404"),
        ("https://i.imgur.com/a/removed.png", Reply(200, headers={"content-type": "image/png"}), "ok"),
        ("https://x.com/a", Reply(400), "bot_wall"),
        ("https://x.com/a", Reply(404), "not_found"),
        ("https://box.com/a", Reply(400), "client_error"),
        ("https://www.amazon.de/Mug/dp/B01", Reply(503), "bot_wall"),
        ("https://consent.youtube.com/m?continue=a", page("Hello"), "consent_wall"),
    ],
)
def test_well_known_sites(url, reply, expected):
    assert verdict(reply, url) == expected


def test_users_add_sites_and_the_entries_travel_with_the_job():
    entries = [
        {"hosts": "a.test", "paths": "/dir/*", "contains": "sold-out", "means": "gone"},
        {"hosts": ["a.test"], "statuses": [500], "means": "bot_wall"},
        {"hosts": ["a.test"], "fragments": False},
    ]
    given = Options().updated({"known_sites": entries})
    options = Options().updated(json.loads(json.dumps(given.for_job())))
    assert options == given
    assert verdict(page(f"<body class=sold-out>{ARTICLE}"), options=options) == "soft_404"
    assert verdict(page(f"<body class=sold-out>{ARTICLE}"), "https://a.test/other", options) == "ok"
    assert verdict(Reply(500), options=options) == "bot_wall"
    assert examined(ARTICLE, wants_anchors=True).anchors == []
    assert examined(ARTICLE, options=options, wants_anchors=True).anchors is None


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("a.test", "list of tables"),
        ({"means": "gone"}, "no hosts"),
        ({"hosts": "a.test"}, "needs `means`"),
        ({"hosts": "a.test", "means": "dead"}, "means: must be one of"),
        ({"host": "a.test"}, "unknown key 'host'"),
        ({"hosts": "a.test", "means": "gone", "paths": "a/*"}, "must start with"),
    ],
)
def test_a_faulty_entry_is_named(entry, message):
    with pytest.raises(UsageError, match=message):
        Options().updated({"known_sites": [entry]})


def test_a_range_of_lines_needs_no_anchor_of_its_own():
    assert fragments.is_found("3-7", set("123456789"))
    assert not fragments.is_found("3-70", set("123456789"))
    assert not fragments.is_found("1980-1990", {"1980", "1990"})


def test_the_nearest_anchor_does_not_depend_on_their_order():
    anchors = ["user-content-Step-b", "step-c", "other"]
    assert AnchorSet(anchors).nearest("step-a") == AnchorSet(anchors[::-1]).nearest("step-a") == "Step-b"
    assert AnchorSet(anchors).nearest("usage") == ""


def test_the_archive_is_asked_for_an_old_copy_where_a_new_one_may_be_the_dead_page():
    assert "timestamp=1996" in archive.question("https://archive.test/api", URL, "parked")
    assert "timestamp" not in archive.question("https://archive.test/api", URL, "not_found")
