"""One list, checked again and again while its pages change."""

from tests.support.sites import Answer, redirect

CASINO = "<title>The best online casino</title><h1>Free spins</h1><p>Take your welcome bonus and play for real money."
BEES = "<p>A swarm settles on some branch while scouts look around for hollow trees, so hold a basket underneath.</p>"
KILN = "<p>Stack the shelves loosely, light the burners before dawn, and watch each cone through its spyhole.</p>"


def test_links_are_taken_over_change_and_recover(site, client):
    casino, shown = site(any_path=CASINO), {}
    paths = ["/1", "/2", "/3", "/4"]
    host = site({path: lambda request: shown[request.path](request) for path in paths})

    def found(*answers, **options):
        shown.update(zip(paths, answers, strict=True))
        results = client.check_urls(map(host.url, paths), **options)
        return [(each.reason, *(notice.code for notice in each.warnings)) for each in results]

    kiln, bees = Answer(f"<title>Firing a kiln</title>{KILN * 8}"), Answer(f"<title>Catching swarms</title>{BEES * 8}")
    spam, framed = Answer(CASINO), Answer(f"<frameset><frame src='{casino.url('/any')}'></frameset>")
    ok, taken, changed = ("ok",), ("taken_over",), ("ok", "content_changed")

    assert found(kiln, kiln, kiln, kiln) == [ok] * 4
    assert found(spam, kiln, kiln, kiln, soft_404=False) == [ok] * 4
    assert found(spam, framed, kiln, bees) == [taken, taken, ok, changed]
    assert found(spam, spam, redirect(casino.url()), bees, method="head") == [taken, taken, taken, ok]
    assert found(kiln, spam, kiln, bees) == [ok, taken, ok, changed]
    assert found(kiln, kiln, kiln, kiln) == [ok] * 4
