"""Jobs and a schedule with every kind of secret, and the program that makes a sample of them:

python -m tests.store.with_secrets 2-with-secrets.json /path/to/that/release/bin/linkcheck
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.store import in_flight
from tests.support.dns import NameServer
from tests.support.processes import RedisServer, until
from tests.support.sites import Answer, hang, redirect, status

HOST = "members.example.com"  # a public name, to which a host's table would send nothing by plain HTTP
LISTED = [f"http://me:s3cret@{HOST}:{in_flight.PORT}/{path}" for path in ("page", "page#top", "moved", "slow")]
MANY = [f"ftp://me:s3cret@{HOST}/{number}" for number in range(1000)]  # enough to be compacted


def start_site(dns, stalled=False):
    routes = {"/page": Answer(), "/moved": redirect("/slow", Set_Cookie="jar=s3cret"), "/slow": Answer()}

    def answer(request):
        if "id=s3cret" not in request.headers.get("cookie", "") or "authorization" not in request.headers:
            return status(401)
        return hang if stalled and request.path == "/slow" else routes[request.path]

    dns.names[HOST] = address = f"127.{2 + os.getpid() // 256 % 250}.{os.getpid() % 256}.99"
    return in_flight.SiteOnFixedPort(HOST, address, {}, answer, None)


def make_sample(name, program, folder):
    dns, server = NameServer(), RedisServer(folder)
    site = start_site(dns, stalled=True)
    details = {"cwd": folder, "env": {"LINKCHECK_REDIS_URL": server.url, "LINKCHECK_DNS_SERVER": dns.address}}
    options = ["--host-rate", "0", "--retention", "0", "--cookie", "id=s3cret"]
    (folder / "many.txt").write_text("\n".join([*MANY, MANY[0]]))
    (folder / "links.csv").write_text("\n".join(["Link", *LISTED]))
    for words in (
        ["submit", "many.txt", "--job", "finished", *options],
        ["compact"],
        ["submit", "links.csv", "--job", "running", *options],
        ["schedule", "add", "yearly", "links.csv", "--cron", "0 3 1 7 *", *options],
    ):
        subprocess.run([program, *words], check=True, **details)
    worker = subprocess.Popen([program, "worker"], **details)
    until(lambda: site.paths.count("/slow") == 2)
    in_flight.save_and_stop(name, server, worker)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make_sample(*sys.argv[1:], Path(scratch))
