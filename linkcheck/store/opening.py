"""Opening the shared Redis, or else the embedded server."""

import weakref

from linkcheck.core.options.declarations import Options
from linkcheck.store import secret_key
from linkcheck.store.connection import FORMAT_VERSION, Store
from linkcheck.store.embedded import EmbeddedServer


def open_store(options: Options) -> Store:
    """An embedded server keeps running until the returned store is closed or garbage-collected."""
    if options.redis:
        store = Store(options.redis)
    else:
        secret_key.given()  # refuse a key that is too short before anything is encrypted with it
        server = EmbeddedServer(options.data_dir)
        server.ensure_running()
        store = Store(server.url, server.folder)
        store.revive, store.release = server.ensure_running, weakref.finalize(store, server.release)
    if store.check() < FORMAT_VERSION:
        from linkcheck.store import migration

        migration.upgrade(store)
    return store
