"""The rules for gone pages, in Debian's nginx and Apache on loopback."""

import http.client
import random
import re
import tempfile
from pathlib import Path
from urllib.parse import unquote_to_bytes

import pytest

from linkcheck.core import urls
from linkcheck.reports.redirects import writing
from tests.crawl.test_real_servers import NGINX, launch  # noqa: F401
from tests.support.gone_pages import SITE, audited

APACHE = """
ServerRoot /usr/lib/apache2
LoadModule mpm_prefork_module modules/mod_mpm_prefork.so
LoadModule authz_core_module modules/mod_authz_core.so
LoadModule dir_module modules/mod_dir.so
LoadModule rewrite_module modules/mod_rewrite.so
ServerName site.test
Listen 127.0.0.1:PORT
User nobody
Group nogroup
PidFile FOLDER/apache.pid
ErrorLog FOLDER/error.log
DocumentRoot {root}
<Directory {root}>
  AllowOverride FileInfo
</Directory>
<VirtualHost *>
  IncludeOptional {root}/*.conf
</VirtualHost>
"""
NOT_REDIRECTED = {200, 400, 403, 404}  # nginx takes /old/..%2F for the home page
AWKWARD = [
    *" \"'$;{}\\*:.+^|()[]~&=,@!`<>é語",
    *("%", "%20", "%23", "%25", "%2F", "%3F", "%00", "%0D%0A", "%FF", "%c3%a9", "%1", "%1B[2J", "..%2F", "//", "\\n"),
    *("$1", "$uri", "${PATH}", "%{HTTP_HOST}", '"; } return 500; #', ":splat", "(?i)", "\\E", "word", "x" * 300),
]


class Served:
    def __init__(self, port):
        self.port = port

    def ask(self, address):
        """Returns where the server sends it for good, or else its status."""
        old = urls.Location(url := urls.resolve(SITE, address))
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", url.removeprefix(old.origin), headers={"Host": old.authority})
        with connection.getresponse() as response:
            return urls.resolve(url, response.headers["Location"]) if response.status == 301 else response.status


@pytest.fixture(params=["nginx", "apache", "htaccess"])
def serve(request, launch):  # noqa: F811
    """Serves these files, with the rules of a job. Returns the server, and what was written."""
    format_name = "nginx" if request.param == "nginx" else "apache"

    def start(job, files=(), edit=str):
        written = writing.write(job, format_name, False)
        (root / (".htaccess" if request.param == "htaccess" else "rules.conf")).write_text(edit(written.text))
        for file in (root / name.lstrip("/") for name in files):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("A page")
        if format_name == "apache":
            return Served(launch("apache2", "-X -f {file}", APACHE.format(root=root))), written
        block = f"listen 127.0.0.1:PORT; root {root}; absolute_redirect off; include {root}/rules.conf;"
        return Served(launch("nginx", "-e {folder}/error.log -c {file}", NGINX.format(block))), written

    with tempfile.TemporaryDirectory() as folder:  # Apache gives up root, and then can't enter pytest's folders
        root = Path(folder)
        root.chmod(0o755)
        yield start


def test_moved_pages_arrive_and_no_other_address_is_caught(serve, fleet):
    moved = {f"/blog/{number}.html": f"/articles/{number}.html" for number in range(30)}
    deleted = [f"/blog/{number}.html" for number in range(30, 35)]
    special = {
        "/view.php?id=7": "/view.php?id=8",
        "/list.php": "/list.php?page=1",
        "/docs/index.html": "/docs/",
        "/caf%C3%A9": "https://other.test/caf%C3%A9?a=%20#top",
        "/slashes": f"{SITE}/other.test/",
    }
    files = [*moved.values(), "/view.php", "/list.php", "/docs/index.html"]
    job = audited(fleet, moved | special, {"/perhaps": "/docs/"}, deleted, ["/view.php?id=9"])
    server, _ = serve(job, files)
    for old, new in (moved | special).items():
        assert server.ask(old) == urls.resolve(SITE, new)
    assert {*map(server.ask, [*moved.values(), "/docs/", "/list.php?page=1", "/view.php?id=8"])} == {200}
    assert {*map(server.ask, ["/view.php", "/view.php?id=77", "/view.php?id=7&part=2"])} == {200}
    near = ["/blog/1.html/more", "/blog/1.htmlx", "/blog/1xhtml", "/en/blog/1.html", "/Blog/1.html", "/perhaps"]
    assert {*map(server.ask, deleted + near)} == {404}
    assert server.ask("/blog/1.html?utm_source=mail") == f"{SITE}articles/1.html"
    assert server.ask("http://staging.test:8080/blog/1.html") == "http://staging.test:8080/articles/1.html"
    assert server.ask("/caf%c3%a9") == special["/caf%C3%A9"]


def test_each_host_has_its_own_rules_and_unsure_ones_work_once_uncommented(serve, fleet):
    sure = {"/a": "/one", "//docs.site.test/a": "//docs.site.test/two", "/b": "//docs.site.test/b"}
    job = audited(fleet, sure, {"/perhaps": "/one"})
    server, _ = serve(job, edit=lambda text: re.sub(r"(?m)^#(?! )", "", text))
    for old, new in (sure | {"/perhaps": "/one"}).items():
        assert server.ask(old) == urls.resolve(SITE, new)
    assert {*map(server.ask, ["//docs.site.test/b", "//docs.site.test/perhaps", "//sitextest/a"])} == {404}
    assert server.ask("//SITE.test:8080/a") == "http://site.test:8080/one"


def awkward_moves(seed, count):
    chance = random.Random(seed)

    def address(start):
        path, query = ("".join(chance.choices(AWKWARD, k=chance.randint(1, 2))) for _ in range(2))
        return urls.resolve(SITE, start + path + chance.choice(["", f"?{query}"])).partition("#")[0]

    moves = {address(f"/old{number}/"): address(f"/new{number}/") for number in range(count)}
    return moves | {f"{SITE}long{'x/' * 3000}": SITE, f"{SITE}to-long": f"{SITE}{'x/' * 3000}"}


def test_an_awkward_address_gets_a_rule_that_works_or_a_comment(serve, fleet):
    moves = awkward_moves(seed=1, count=200)
    deleted, unsure = ([url.replace("/old", start) for url in [*moves][:50]] for start in ("/dead", "/maybe"))
    server, written = serve(audited(fleet, moves, dict.fromkeys(unsure, "/?a=\\"), deleted), ["/index.html"])
    left_out = set(re.findall(r"(?m)^#   http://site.test/(old\d+|long|to-long).* \(sure\): ", written.text))
    assert {"long", "to-long"} <= left_out and len(left_out) < len(moves) / 3
    for old, new in moves.items():
        answer = server.ask(old)
        if re.search(r"old\d+|to-long|long", old)[0] in left_out:
            assert answer in NOT_REDIRECTED, old
        else:
            assert unquote_to_bytes(str(answer)) == unquote_to_bytes(new), old
    assert {*map(server.ask, deleted + unsure)} <= NOT_REDIRECTED
    assert server.ask("/") == 200
