import random
from collections.abc import Iterable, Mapping

import pytest
from msgspec.structs import replace

from linkcheck.core.documents import gist
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.moves import neighbours
from linkcheck.core.moves.patterns import Patterns
from linkcheck.core.moves.search import Lost, Search, Successor
from linkcheck.core.verdicts import fingerprints
from linkcheck.core.verdicts.content import Content

SITE = "https://harbour.test"
THEN = 1000


def page(title: str, text: str, passages: Iterable[str] = ()) -> Fingerprint:
    return fingerprints.take(Content(title=title, lines=[text]), THEN, sorted(map(gist.digest, passages)))


TIDES_TEXT = "High water comes twice daily, about fifty minutes later than yesterday, highest after each full moon."
TIDES = page("Tide tables | Harbour", TIDES_TEXT)
FEES = page("Mooring fees | Harbour", "Visitors pay nightly according to length, including showers and electricity.")
OTHERS = {
    "/": page("Harbour", "Welcome aboard, whether sailing, fishing or strolling along our quay."),
    "/about": page("History | Harbour", "Monks built the first breakwater from granite seven centuries ago."),
    "/guide/weather": page("Forecast | Harbour", "Gales usually arrive from the southwest between autumn and spring."),
}


def search_of(lost: Iterable[Lost], redirects: Iterable[tuple[str, str]] = ()) -> Search:
    moves = [(SITE + old, SITE + new) for old, new in redirects]
    search = Search([replace(each, url=SITE + each.url) for each in lost], moves)
    for path, each in OTHERS.items():
        search.add_page(SITE + path, each, THEN)
    return search


def found_by(search: Search) -> dict[str, tuple[str, bool]]:
    found = search.successors().items()
    return {url.removeprefix(SITE): (new.url.removeprefix(SITE), new.is_sure) for url, new in found}


def audit(
    lost: Iterable[Lost], pages: Mapping[str, Fingerprint | None], older: Iterable[str] = ()
) -> dict[str, tuple[str, bool]]:
    search = search_of(lost)
    for path, each in pages.items():
        search.add_page(SITE + path, each, THEN if path in older else 0)
    return found_by(search)


def fetch_all(search: Search, pages: Mapping[str, Fingerprint | None]) -> list[str]:
    asked: list[str] = []
    while batch := search.next_to_fetch(2):
        for url in batch:
            asked.append(path := url.removeprefix(SITE))
            if path in pages:
                search.add_page(url, pages[path])
    return asked


def test_a_remembered_page_is_found_under_any_name_for_all_spellings_of_its_url() -> None:
    spellings = [f"{SITE}/tides", "http://www.harbour.test/tides/", f"{SITE}/tides?utm_source=mail"]
    search = Search([Lost(spellings[0]), Lost(spellings[1], TIDES), Lost(spellings[2])], [])
    for path in ("/p/7/index.html", "/p/7/"):
        search.add_page(SITE + path, TIDES)
    expected = Successor(f"{SITE}/p/7/", True, "it has the same title and text")
    assert search.successors() == dict.fromkeys(spellings, expected)


def test_an_edited_page_is_recognised_but_another_title_leaves_a_doubt() -> None:
    edited = page("Tide tables | Harbour", TIDES_TEXT.replace("fifty", "forty"))
    assert audit([Lost("/tides", TIDES)], {"/p/7": edited}) == {"/tides": ("/p/7", True)}
    retitled = replace(edited, title="When to sail | Harbour")
    assert audit([Lost("/tides", TIDES)], {"/p/7": retitled}) == {"/tides": ("/p/7", False)}


def test_text_without_spaces_is_recognised() -> None:
    text = "満潮は一日に二回あり、毎日およそ五十分ずつ遅れます。満月の後が最も高くなります。"
    pages = {
        "/p/7": page("潮見表", text.replace("およそ", "約")),
        "/p/8": page("係留料金", "料金は船の長さで決まります。"),
    }
    assert audit([Lost("/tides", page("潮見表", text))], pages) == {"/tides": ("/p/7", True)}


def test_a_page_that_worked_beside_the_lost_one_is_not_its_successor() -> None:
    assert audit([Lost("/old/tides", TIDES)], {"/new/tides": TIDES}, older=["/new/tides"]) == {}


@pytest.mark.parametrize(
    ("old", "new"), [("north-pier", "south-pier"), ("north-pier", "north-pier-light"), ("berth-1", "berth-2")]
)
def test_a_twin_is_not_taken_for_a_deleted_page(old: str, new: str) -> None:
    assert audit([Lost(f"/{old}", page(old, TIDES_TEXT))], {f"/{new}": page(new, TIDES_TEXT)}) == {}


def test_a_page_goes_to_the_dead_link_that_it_resembles_most() -> None:
    twin = page("Tide tables | Harbour", TIDES_TEXT.replace("High", "Slack"))
    assert audit([Lost("/a", twin), Lost("/b", TIDES)], {"/c": TIDES}) == {"/b": ("/c", True)}


def test_pages_that_all_say_the_same_tell_nothing() -> None:
    assert audit([Lost("/tides", TIDES)], {"/p/7": TIDES, "/p/8": TIDES}) == {}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/2019/05/Winter_Storm_Report.html", "/news/winter-storm-report/"),
        ("/crew/AnnaBerg.aspx", "/people/anna-berg"),
        ("/48213-dredging-starts-soon", "/dredging-starts-soon"),
        ("/story.php?id=48213", "/news/48213/dredging"),
        ("/boats/boats_for_hire", "/boats/all/for-hire"),
        ("/blog/painting-wooden-hull", "/blog/painting-your-wooden-hull"),
        ("/files/chart.pdf", "/media/chart.pdf"),
        ("/old/潮見表", "/new/潮見表"),
    ],
)
def test_a_name_alone_is_a_suggestion(old: str, new: str) -> None:
    assert audit([Lost(old)], {new: None}) == {old: (new, False)}


@pytest.mark.parametrize(
    ("old", "others"),
    [
        ("/blog/painting-your-wooden-hull", ["/blog/painting-your-steel-hull"]),
        ("/releases/1.2", ["/releases/2.1"]),
        ("/regatta/2019/results", ["/regatta/2020/results"]),
        ("/story.php?id=7", ["/story.php?id=8", "/story"]),
        ("/files/chart.pdf", ["/files/chart.png", "/files/chart"]),
        ("/guide/contact", ["/shop/contact"]),
        ("/boats/boats", ["/boats", "/shop/boats"]),
        ("/old/opening-hours", ["/cafe/opening-hours", "/shop/opening-hours"]),
    ],
)
def test_a_name_that_is_only_similar_or_is_ambiguous_is_none(old: str, others: list[str]) -> None:
    assert audit([Lost(old)], dict.fromkeys(others)) == {}


@pytest.mark.parametrize(
    ("lost", "expected"),
    [
        (Lost("/old/prices", texts=["click here", "Mooring fees"]), ("/new/prices", True)),
        (Lost("/old/prices", texts=["click here"]), ("/new/prices", False)),
        (Lost("/old/prices", texts=["showers and electricity"]), ("/new/prices", False)),
        (Lost("/old/prices", texts=["Restaurant menu"]), None),
        (Lost("/old/prices", TIDES), None),
        (Lost("/node/3", texts=["Mooring fees"]), ("/new/prices", False)),
        (Lost("/node/3", texts=["Harbour"]), None),
    ],
)
def test_what_is_known_of_a_link_confirms_or_cancels_a_match(lost: Lost, expected: tuple[str, bool] | None) -> None:
    assert audit([lost], {"/new/prices": FEES}).get(lost.url) == expected


@pytest.mark.parametrize(
    ("old", "new", "sibling", "expected"),
    [
        ("/a/x/one.html", "/b/x/one/", "/a/y/two.html", ["/b/y/two/"]),
        ("/2019/05/one", "/news/one", "/2021/11/two", ["/news/two"]),
        ("/wiki/Big_One", "/w/big-one", "/wiki/Small_Two", ["/w/small-two"]),
        ("/show.php?id=1", "/items/1", "/show.php?id=22", ["/items/22"]),
        ("/a/one", "/b/one", "/c/two", []),
        ("/a/one", "/", "/a/two", []),
        ("/a/one", "/login?next=/a/one", "/a/two", []),
    ],
)
def test_a_redirect_shows_a_rule(old: str, new: str, sibling: str, expected: list[str]) -> None:
    assert list(Patterns([(SITE + old, SITE + new)]).apply(SITE + sibling)) == [SITE + path for path in expected]


@pytest.mark.parametrize(("siblings", "is_sure"), [(["one"], False), (["one", "two"], True)])
def test_an_address_made_by_a_rule_counts_once_it_is_seen_to_work(siblings: list[str], is_sure: bool) -> None:
    search = search_of([Lost("/a/fees"), Lost("/a/gone")], [(f"/a/{name}", f"/b/{name}") for name in siblings])
    assert found_by(search) == {}
    assert fetch_all(search, {"/b/fees": FEES}).count("/b/fees") == 1
    assert found_by(search) == {"/a/fees": ("/b/fees", is_sure)}


def boats(count: int) -> tuple[list[Lost], dict[str, Fingerprint]]:
    """Pages that have moved from /old to /new as they were."""
    pages = {f"boat-{number}": page(f"Boat {number}", f"hull{number} mast{number}") for number in range(count)}
    lost = [Lost(f"/old/{name}", each) for name, each in pages.items()]
    return lost, {f"/new/{name}": each for name, each in pages.items()}


def test_recognised_pages_show_a_rule_as_redirects_do() -> None:
    lost, pages = boats(2)
    search = search_of([*lost, Lost("/old/fees")])
    for path, each in pages.items():
        search.add_page(SITE + path, each)
    fetch_all(search, {"/new/fees": FEES})
    assert found_by(search)["/old/fees"] == ("/new/fees", True)


def test_a_sure_rule_outweighs_a_page_that_is_merely_alike() -> None:
    lost, pages = boats(2)
    pages["/new/tides"] = page(TIDES.title, "Look up today below.")
    pages["/new/almanac"] = page("Almanac | Harbour", TIDES_TEXT)
    assert audit([*lost, Lost("/old/tides", TIDES)], pages)["/old/tides"] == ("/new/tides", True)


@pytest.mark.parametrize(("siblings", "expected"), [(2, ("/new/almanac", False)), (12, None)])
def test_no_doubtful_renaming_where_the_siblings_kept_their_names(
    siblings: int, expected: tuple[str, bool] | None
) -> None:
    lost, pages = boats(siblings)
    pages["/new/almanac"] = page("When to sail | Harbour", TIDES_TEXT)
    assert audit([*lost, Lost("/old/tides", TIDES)], pages).get("/old/tides") == expected


def test_a_rewritten_page_is_known_by_its_name_and_title_unless_all_have_that_title() -> None:
    before, after = page("Tides", TIDES_TEXT), page("Tides", " ".join(f"height{number}" for number in range(40)))
    assert audit([Lost("/old/tides", before)], {"/new/tides": after}) == {"/old/tides": ("/new/tides", False)}
    others = {f"/p/{number}": replace(FEES, title="Tides") for number in range(4)}
    assert audit([Lost("/old/tides", before)], {"/new/tides": after, **others}) == {}


def test_a_twin_in_another_folder_is_not_taken_either() -> None:
    lost = Lost("/charts/north-approach", page("North channel", TIDES_TEXT))
    assert audit([lost], {"/pilot/south-passage": page("South channel", TIDES_TEXT)}) == {}


def test_a_like_address_decides_between_pages_that_are_much_alike() -> None:
    text = TIDES_TEXT + " Printed tables cost nothing."
    pages = {
        "/guide/lookup-spring-tide-height-table": page("大潮", text.replace("Printed", "Framed")),
        "/guide/currents": page("潮流", text.replace("Printed tables", "Pocket atlases")),
    }
    found = audit([Lost("/guide/using-spring-tide-height-table", page("潮位", text))], pages)
    assert list(found.values()) == [("/guide/lookup-spring-tide-height-table", False)]


def test_a_slight_likeness_counts_only_once_enough_pages_show_that_it_is_rare() -> None:
    lost = [Lost("/tides", TIDES)]
    pages = {"/p/7": page(TIDES.title, "High water comes twice daily, whatever skippers might prefer, says everyone.")}
    assert audit(lost, pages) == {}
    assert audit(lost, pages | boats(40)[1]) == {"/tides": ("/p/7", False)}


def test_without_a_sitemap_obvious_respellings_are_tried() -> None:
    search = search_of([Lost("/fees.html")])
    assert fetch_all(search, {"/fees/": FEES}) == ["/fees/"]
    assert found_by(search) == {"/fees.html": ("/fees/", False)}


def test_only_promising_addresses_are_fetched_and_only_until_the_link_is_settled() -> None:
    search = search_of([Lost("/node/3", TIDES), Lost("/old/fees"), Lost("/old/gone")])
    listed = ["/old/gone", "/info/tide-tables", "/info/fees", *(f"/info/boat-{number}" for number in range(50))]
    search.add_listed(SITE + path for path in listed)
    assert fetch_all(search, {"/info/tide-tables": TIDES}) == ["/info/fees", "/info/tide-tables"]
    assert found_by(search) == {"/node/3": ("/info/tide-tables", True)}


def test_a_small_site_is_searched_whatever_its_names() -> None:
    search = search_of([Lost("/tides", TIDES)])
    pages = {f"/p/{number}": FEES for number in range(9)} | {"/p/9": TIDES}
    search.add_listed(SITE + path for path in pages)
    fetch_all(search, pages)
    assert found_by(search) == {"/tides": ("/p/9", True)}


@pytest.mark.parametrize("seed", range(5))
def test_passages_tell_pages_apart_that_share_their_title_and_opening(seed: int) -> None:
    rng = random.Random(seed)
    menu = [f"menu {number}" for number in range(6)]
    # Each two pages are twins, and differ in one passage.
    pages = {
        f"/doc/{number}": page("Manual", TIDES_TEXT, [*menu, *(f"{number // 2} {n}" for n in range(5)), f"{number}"])
        for number in range(80)
    }
    gone = rng.sample(sorted(pages), 35)
    moved = {path: f"/{rng.getrandbits(32):x}" for path in gone[:30]}
    now = {moved.get(path, path): each for path, each in pages.items() if path not in gone[30:]}
    found = audit([Lost(path, pages[path]) for path in gone], now, older=pages)
    assert found == {old: (new, True) for old, new in moved.items()}


def test_neighbours_are_the_owners_other_hosts_and_then_a_few_front_pages() -> None:
    own = ["https://docs.harbour.test", "https://harbour-trust.example"]
    links = ["https://marina.example/", "https://social.example/harbour", f"{SITE}/about", "mailto:a@harbour.test"]
    links += [f"{origin}/start" for origin in own]
    assert neighbours.of(f"{SITE}/", links) == [*own, "https://marina.example"]
    assert neighbours.of(f"{SITE}/", [*links, *(f"https://sponsor{number}.example/" for number in range(4))]) == own
    assert neighbours.of(f"{SITE}/", [*links, *(f"{SITE}/{number}" for number in range(4))]) == own


def test_pages_that_are_named_like_an_index_are_pages_of_their_own() -> None:
    lost = [Lost("/old/index.html", TIDES), Lost("/old/default.html", FEES)]
    found = audit(lost, {"/new/index.html": TIDES, "/new/default.html": FEES})
    assert found == {"/old/index.html": ("/new/index.html", True), "/old/default.html": ("/new/default.html", True)}


def test_a_link_of_one_word_makes_nothing_sure() -> None:
    logs = page("Logging | Harbour", TIDES_TEXT)
    assert audit([Lost("/python/logging", texts=["logging"])], {"/topics/logging": logs}) == {
        "/python/logging": ("/topics/logging", False)
    }


@pytest.mark.parametrize("is_linked", [True, False])
def test_an_opaque_address_is_found_by_a_links_text_or_by_being_new(is_linked: bool) -> None:
    search, older = search_of([Lost("/guide/tides", TIDES)]), [f"{SITE}/guide/tides-{number}" for number in range(99)]
    search.add_listed([*older, f"{SITE}/n/7"])
    search.add_links([(f"{SITE}/n/7", "Tide tables")] * is_linked)
    search.rule_out_older(lambda listed: [THEN * (url in older and not is_linked) for url in listed])
    assert fetch_all(search, {"/n/7": TIDES}) == ["/n/7"]
