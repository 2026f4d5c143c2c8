"""What schedules, comparisons and acceptances make of links that are taken over or changed."""

from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.results import result_from_finding
from tests.crawl.test_changes import BEES, CASINO, KILN
from tests.support.mail import text_of
from tests.support.sites import in_turn, redirect, status

OLD, NEW = f"<title>Firing a kiln</title>{KILN * 8}", f"<title>Catching swarms</title>{BEES * 8}"


def test_a_schedule_announces_each_once_and_not_a_change_that_passes(agency, site):
    served = site({"/1": OLD, "/2": OLD, "/3": OLD})
    agency.add(urls=[*map(served.url, served.routes)])
    assert agency.week() == []
    served.routes = {"/1": status(404), "/2": NEW, "/3": in_turn(NEW, OLD)}
    (mail,) = map(text_of, agency.week())
    assert "2 links" in mail and "It now shows an unrelated page. On " in mail and "“Catching swarms”" in mail
    assert served.url("/3") not in mail
    served.routes["/1"] = CASINO
    (mail,) = map(text_of, agency.week())
    assert "1 link " in mail and "it was “Firing a kiln”. Now it is a gambling site" in mail
    assert [change.url for change in agency.client.diff(None, agency.job).newly_broken] == [served.url("/1")]
    served.routes["/2"] = status(500)
    assert agency.week() == []
    served.routes["/2"] = NEW
    assert agency.week() == []


def test_a_new_schedule_does_not_end_a_takeover_for_others_nor_does_a_fragment_hide_it(agency, client, site):
    served = site({"/1": OLD})
    link = served.url("/1#")
    client.check_urls([link])
    served.routes["/1"] = CASINO
    assert client.check_urls([link])[0].reason == "taken_over"
    agency.add(urls=[link])
    agency.week()
    assert client.check_urls([link], method="head")[0].reason == "taken_over"


def test_accepting_a_dead_link_does_not_accept_the_spam_that_follows():
    spam = result_from_finding("https://a.test/", Finding("taken_over"))
    lapses = [AcceptedLink(spam.url, reason).lapse(spam, "2030-01-01") for reason in ("parked", "taken_over", "")]
    assert lapses == ["it was accepted as parked, and is now taken over", None, None]


def test_a_page_behind_a_login_is_not_remembered_for_a_link_that_has_none(client, site):
    members = site({"/1": lambda request: OLD if "cookie" in request.headers else NEW})
    short = site({"/1": redirect(members.url("/1"))}).url("/1")
    client.check_urls([short], hosts={members.url(""): {"cookies": {"session": "1"}}})
    assert "cookie" in members.requests[0].headers
    assert client.check_urls([short])[0].warnings == []
