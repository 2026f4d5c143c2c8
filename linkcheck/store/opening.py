"""Opening the shared Redis, or else the embedded server."""

import weakref

from linkcheck.core.options.declarations import Options
from linkcheck.store import secret_key
from linkcheck.store.connection import FORMAT_VERSION, Store
from linkcheck.store.embedded import EmbeddedServer


def open_store(options: Options) -> Store:
    """An embedded server runs for as long as the store is open and referred to."""
    if options.redis:
        store = Store(options.redis)
    else:
        secret_key.given()  # so that one that is too short is refused before anything depends on it
        server = EmbeddedServer(options.data_dir)
        server.ensure_running()
        store = Store(server.url, server.folder)
        store.revive, store.release = server.ensure_running, weakref.finalize(store, server.release)
    if store.check() < FORMAT_VERSION:
        from linkcheck.store import migration

        migration.upgrade(store)
    return store
