"""`fix` writes a redirect's target only with evidence that it is the same page."""

from pathlib import Path

import pytest

from linkcheck.core.urls import Location
from linkcheck.core.urls.sameness import Evidence, weigh
from tests.support.sites import Answer, html, redirect


@pytest.mark.parametrize(
    ("old", "new", "title", "text", "evidence"),
    [
        ("a.org/", "www.a.org/", "", "", Evidence.SAME),
        ("a.org/kilns.html", "docs.a.org/guide/kilns/", "", "", Evidence.SAME),
        ("a.org/2019/05/salt-firing", "a.org/blog/salt-firing-basics", "", "", Evidence.SAME),
        ("a.org/view.php?id=48213", "a.org/articles/48213/kilns", "", "", Evidence.SAME),
        ("a.org/node/7", "a.org/salt-firing", "Salt firing | A", "salt firing", Evidence.SAME),
        ("kiln.readthedocs.io/heat", "kiln.dev/heat", "", "", Evidence.SAME),
        ("kiln.org/", "kiln.com/", "", "", Evidence.SAME),
        ("a.org/salt-firing", "b.org/salt-firing", "Salt firing at B", "", Evidence.SAME),
        ("a.org/intro", "a.org/overview", "", "", Evidence.RENAMED),
        ("a.org/salt-firing", "luck.bet/slots/promo", "Best slots", "salt firing", Evidence.NONE),
        ("a.org/salt-firing", "luck.bet/salt-firing", "Best slots", "", Evidence.NONE),
        ("a.org/", "luck.bet/", "Best slots", "A", Evidence.NONE),
        ("kiln.org/", "kiln.luck.bet/", "kiln.org", "kiln.org", Evidence.NONE),
        ("ann.github.io/", "luck.github.io/", "", "", Evidence.NONE),
        ("a.org/blog/salt-firing", "a.org/blog/", "Blog", "salt firing", Evidence.NONE),
        ("a.org/blog/salt-firing", "a.org/news/latest", "News", "", Evidence.NONE),
        ("a.org/blog/glaze-faults", "a.org/topics/glaze", "Glaze", "", Evidence.NONE),
        ("a.org/view.php?page=salt-firing", "a.org/view.php?page=news", "News", "", Evidence.NONE),
        ("a.org/view.php?id=51", "a.org/view.php?id=1", "", "", Evidence.NONE),
        ("a.org/view.php?id=51", "a.org/view.php", "", "", Evidence.NONE),
        ("a.org/view.php?id=51", "www.a.org/view?id=51&tab=text", "", "", Evidence.SAME),
        ("a.org/news/salt-firing", "a.org/find/all?q=salt-firing", "Search: salt firing", "", Evidence.NONE),
        ("a.org/blog/2019/salt-firing", "a.org/blog", "Blog | Acme Pottery", "Acme Pottery", Evidence.NONE),
        ("acmepots.org/a/salt-firing", "acmepots.org/b/shop", "Shop | Acme Pots", "Acme Pots", Evidence.NONE),
        ("a.org/annual-report-2019", "a.org/annual-report-2024", "Annual report", "", Evidence.NONE),
        ("shop.a.org/pots", "shop.bet/pots", "", "", Evidence.NONE),
        ("a.org/docs/heat", "a.org/manual", "Manual", "", Evidence.NONE),
    ],
)
def test_the_evidence(old, new, title, text, evidence):
    assert weigh(Location(f"https://{old}"), Location(f"https://{new}"), title, [text]) is evidence


def test_casinos_and_front_pages_are_listed_and_true_moves_are_written(run, site, fleet):
    casino = site(missing=html(title="Best slots and bonuses"))
    successor = site(missing=html(title="Salt firing for beginners"))
    expired = site({"/pots/raku": redirect(casino.url("/pots/raku"), 301)})
    renamed = site({"/p/1": redirect(successor.url("/guides/7"), 301)})
    moves = {f"/a/{name}": "/b/all" for name in ("one", "two", "three")} | {"/a/intro": "/b/start"}
    blog = site({old: redirect(new, 301) for old, new in moves.items()} | dict.fromkeys(moves.values(), Answer()))
    manual = site({"/docs/start": Answer()}, any_path=redirect("/docs/start", 301))
    left = [expired.url("/pots/raku"), manual.url("/docs/heat"), *(blog.url(old) for old in list(moves)[:3])]

    def text(*urls):
        return "\n".join(f"[salt firing]({url})" for url in (*left, *urls))

    Path("a.md").write_text(text(renamed.url("/p/1"), blog.url("/a/intro")))
    done = run("fix", "a.md", "--write", "--allow-private", "--redis", fleet.url, "--workers", 0, "--host-rate", 0)
    assert Path("a.md").read_text() == text(successor.url("/guides/7"), blog.url("/b/start"))
    assert all(url in done.stderr for url in left) and "Left for you (5)" in done.stderr
