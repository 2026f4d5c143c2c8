"""The `key` commands."""

from argparse import Namespace

from linkcheck.cli.terminal import say, table, tell
from linkcheck.reports.json_lines import encode
from linkcheck.service.local_backend import LocalBackend
from linkcheck.store import client_keys


def add(backend: LocalBackend, arguments: Namespace) -> int:
    with backend.opened() as store:
        key, secret = client_keys.add(store, arguments.label, arguments.schedules, arguments.may_accept)
    say(secret)
    dashboard = (backend.options.dashboard_url or "https://YOUR-DASHBOARD").rstrip("/")
    tell(f"This key is shown only now. As a link: {dashboard}/#/share/{secret}")
    tell(f"To revoke it: linkcheck key revoke {key.id}")
    return 0


def list_keys(backend: LocalBackend, arguments: Namespace) -> int:
    with backend.opened() as store:
        found = client_keys.every(store)
    if arguments.json:
        print(encode(found))
    elif found:
        rows = (
            (key.id, key.label, ", ".join(key.schedules), "read, accept" if key.may_accept else "read", key.created_at)
            for key in found
        )
        table(("ID", "LABEL", "SCHEDULES", "MAY", "CREATED"), rows)
    else:
        say("There are no keys.")
    return 0


def revoke(backend: LocalBackend, arguments: Namespace) -> int:
    with backend.opened() as store:
        client_keys.revoke(store, arguments.id)
    say(f"Key {arguments.id} is revoked.")
    return 0
