import json

import msgspec

from linkcheck.core.documents import link_index
from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.core.documents.join import Join
from linkcheck.core.model.findings import Finding, Link, Referrer
from linkcheck.core.options.ignore import IgnorePolicy

SITE = "https://site.test/"


def stored(pages):
    cut = {page: list(link_index.blocks(links)) for page, links in pages.items()}
    listed = {page: link_index.encode_page(blocks).encode() for page, blocks in cut.items()}
    return listed, {block.digest: block.encoded.encode() for blocks in cut.values() for block in blocks}


def joined(pages, blocks, verdicts, anchors=(), exclude=()):
    join = Join(verdicts, (), lambda _: Finding("ok"), IgnorePolicy(exclude), lambda _: AnchorSet(anchors))
    index = link_index.invert(pages.items(), blocks.items(), lambda names: [*map(blocks.get, names)], join.rows_of)
    return index, {url: finding.reason for url, finding in join.added.items()}


def link(written, line, column=None):
    return Link(SITE + written.lstrip("./"), "", "a", line, True, written, column)


def test_every_place_is_kept_and_pages_are_counted():
    links = [link("gone", 2, 5), link("./gone", 2, 30), link("here#no", 3, 1), link("here#no", 9, 4)]
    index, added = joined(*stored({"a": links, "b": links[:1]}), {SITE + "gone": "broken", SITE + "here": "ok"})
    places = {url: [(at.url, at.line, at.column, at.written) for at in found.places] for url, found in index.items()}
    assert places[SITE + "gone"] == [("a", 2, 5, "gone"), ("a", 2, 30, "./gone"), ("b", 2, 5, "gone")]
    assert places[SITE + "here#no"] == [("a", 3, 1, "here#no"), ("a", 9, 4, "here#no")]
    assert [index[SITE + row].count for row in ("gone", "here", "here#no")] == [2, 1, 1]
    assert added == {SITE + "here#no": "missing_fragment"}


def test_a_menu_is_stored_once_wherever_it_stands():
    def menu(line, column):
        return [link(f"item{n}", line, column + 20 * n) for n in range(100)]

    assert stored({"a": menu(1, 7), "b": menu(40, 900)})[1] == stored({"a": menu(1, 7)})[1]


def test_runs_of_the_first_release_open_and_it_can_read_ours():
    old_run = json.dumps([[SITE + "gone", "Gone", "a", 2, True]]).encode()
    index, _ = joined({"a": b'[["d1",10]]'}, {"d1": old_run}, {SITE + "gone": "broken"})
    assert index[SITE + "gone"].places == [Referrer("a", "Gone", "a", 12)]
    pages, blocks = stored({"a": [link("gone", 12, 3)]})
    named = [
        blocks[digest] for digest, _ in msgspec.json.decode(pages["a"], type=list[tuple[str, int]]) if digest in blocks
    ]
    shape = list[tuple[str, str, str, int | None, bool]]
    assert [msgspec.json.decode(block, type=shape) for block in named] == [[(SITE + "gone", "", "a", 0, True)]]


def test_an_invalid_link_with_a_hash_keeps_its_referrer():
    bad = ["http://#", "http://", "http://#x"]
    index, added = joined(*stored({"a": [Link(url, "", "a", 1, False) for url in bad]}), dict.fromkeys(bad, "broken"))
    assert ({url: found.count for url, found in index.items()}, added) == (dict.fromkeys(bad, 1), {})


def test_one_fragment_can_be_excluded_without_its_page():
    pages = stored({"a": [link("here#dialog", 1), link("here#no", 2)]})
    _, added = joined(*pages, {SITE + "here": "ok"}, exclude=["#dialog$"])
    assert added == {SITE + "here#dialog": "excluded", SITE + "here#no": "missing_fragment"}
