"""A static host's redirect rules. Links are marked as in test_generators.py."""

import pytest

from tests.disk.test_generators import assert_verdicts

SITES = {
    "static host": {
        "_redirects": "/old /shop/ 301\n/blog/* /news/:splat\n/shut /shop/ 404\n/loop /loop",
        "index.html": """<a href=/old>a</a> <a href=/blog/a>a</a> <a href=/blog/b>no</a> <a href=/shut>no</a>
<a href=/loop>no</a> <a href=stub.html#ovens>a</a> <a href=stub.html#nope>no</a> <a href="{{ url }}">maybe</a>""",
        "stub.html": '<meta http-equiv=refresh content="0; url=shop/">',
        "shop/index.html": "<h2 id=ovens>",
        "news/a.html": "",
    },
    "the first rule wins": {
        "_redirects": """/a/* /lost/:splat\n/a/b /shop.html\n/b/c /shop.html\n/b/* /lost\n/c/* /404.html 404
/c/d /shop.html\n/d /shop.html # 404\n/e /d 200\n/f/:id /:id.html\n/api/* /.netlify/functions/:splat 200
/*/h/* /:splat\n/*.txt /shop.html""",
        "netlify.toml": "redirects = [{to='/'}, {from='/d', to='/lost'}, {from='/g', to='/d'}]",
        "index.html": """<a href=a/b>no</a> <a href=b/c>a</a> <a href=c/d>no</a> <a href=d>a</a> <a href=e>no</a>
<a href=f/shop>a</a> <a href=g>a</a> <a href=api/list>maybe</a> <a href=shop/h/1/2>a</a> <a href=a.txt>no</a>""",
        "shop.html": "",
    },
    "forced rules": {
        "_redirects": """/a /lost 301\n/b /lost 301!\n/c /new 302!\n/d /new 410!\n/e /e/ 301!
/club/* 200! Role=member\n/club/* /new 302!\n/staff/* /new 401!\n/help/* /help/en/:splat 302!""",
        "netlify.toml": "redirects = [{from='/f', to='/lost/f', force=true}]",
        "index.html": """<a href=a#old>a</a> <a href=b>no</a> <a href=c#new>a</a> <a href=c#old>no</a> <a href=d>no</a>
<a href=e>no</a> <a href=f>no</a> <a href=club/a#old>a</a> <a href=club/b>no</a> <a href=staff/a>a</a>
<a href=help/a>a</a>""",
        "new.html": "<p id=new>",
        **{f"{name}.html": "<p id=old>" for name in [*"abcdef", "club/a", "staff/a", "help/en/a"]},
    },
    "rules with conditions": {
        "_redirects": """/a /shop 302 Language=de\n/b /lost 302 Country=at\n/b /shop\n/shop /lost 302! Role=admin
/c id=:id /:id\n/d v=1 /shop\n/e /shop 200 Sign=KEY""",
        "netlify.toml": """redirects = [{from='/f', to='/shop', conditions={Language=['de']}},
{from='/g', to='/:page', query={p=':page'}}]""",
        "index.html": """<a href=a>no</a> <a href=b>a</a> <a href=shop>a</a> <a href=c>no</a> <a href="c?id=shop">a</a>
<a href="c?id=x">no</a> <a href="d?v=1">a</a> <a href="d?v=2">no</a> <a href=e>a</a> <a href=f>no</a> <a href=g>no</a>
<a href="g?p=shop">a</a>""",
        "shop.html": "",
    },
    "cloudflare": {
        "wrangler.toml": "",
        "_redirects": "/a /lost\n/b /b/ 301",
        "index.html": "<a href=a>no</a> <a href=b>a</a> <a href=b/#top-shelf>a</a>",
        "a.html": "",
        "b/index.html": "<p id=top-shelf>",
    },
    "a generator behind a host's rules": {
        "mkdocs.yml": "site_name: Kiln",
        "docs/_redirects": "/a /lost 301!\n/b /lost\n/c /b 302 Language=de\n/d id=:id /:id\n/b/* /b/:splat 200!",
        "docs/index.md": "[no](a/) [a](b/) [no](b/#nope) [no](c/) [a](d?id=b) [no](d)",
        "docs/a.md": "",
        "docs/b.md": "",
    },
}


@pytest.mark.parametrize("name", SITES)
def test_links_lead_where_the_hosts_rules_send_them(name):
    assert_verdicts(SITES[name])
