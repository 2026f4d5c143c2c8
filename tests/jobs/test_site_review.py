import openpyxl

from tests.support.sites import Answer, html, links, redirect


def test_copies_are_folded_and_the_sitemap_is_reviewed(client, site):
    host = site()
    canonical = f'<link rel="canonical" href="{host.url("/post")}">'
    post = html(links("/dead", "/post?copy=1", "/post?copy=2"), "A post", canonical)
    listed = "".join(f"<url><loc>{host.url(path)}</loc></url>" for path in ("/post", "/moved", "/private"))
    host.routes |= {
        "/": html(links("/post", "/moved", "/private")),
        "/post": post,
        "/post?copy=1": post,
        "/post?copy=2": post.replace("</main>", links("/only-here")),
        "/moved": redirect("/post", 302),
        "/private": html(head='<meta name="robots" content="noindex">'),
        "/map.xml": Answer(f"<urlset>{listed}</urlset>", type="text/xml"),
    }
    found = client.audit(host.url(), sitemap=host.url("/map.xml"))
    assert {each.url: (each.pages, each.referrer_count) for each in found.broken} == {
        host.url("/dead"): ({host.url("/post")}, 1),
        host.url("/only-here"): ({host.url("/post?copy=2")}, 1),
    }
    assert {each.url: [notice.code for notice in each.warnings] for each in found if each.warnings} == {
        host.url("/moved"): ["sitemap_redirect"],
        host.url("/private"): ["sitemap_noindex"],
    }
    copy = found[host.url("/post?copy=1")]
    assert (copy.title, copy.content_type, copy.canonical, copy.noindex) == (
        "A post",
        "text/html",
        host.url("/post"),
        False,
    )


def test_an_audits_workbook_opens_on_its_summary_and_shows_a_footer_link_once(client, site):
    pages = [f"/{number}" for number in range(12)]
    host = site({"/": html(links(*pages, "/lost"))} | dict.fromkeys(pages, html(links("/footer"))))
    client.report(client.audit(host.url()).job, "out.xlsx", title="March audit")
    book = openpyxl.load_workbook("out.xlsx")
    assert (book.sheetnames, book.active["B1"].value) == (
        ["Summary", "Where to fix", "Site-wide links", "Links"],
        "March audit",
    )
    fixes = list(book["Where to fix"].iter_rows(min_row=2))
    assert sorted((row[4].hyperlink.target, row[8].value) for row in fixes) == [
        (host.url("/footer"), 12),
        (host.url("/lost"), 1),
    ]
    assert (book["Site-wide links"].max_row, book["Links"]["E1"].value) == (13, "Status code")
    assert len(client.check_files("out.xlsx", exclude=".")) == 15
