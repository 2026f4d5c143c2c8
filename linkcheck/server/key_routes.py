"""The routes under /api/v1/keys. Their docstrings appear in the OpenAPI document."""

from fastapi import APIRouter, Request

from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.schedules import ClientKey
from linkcheck.server import models
from linkcheck.server.submissions import Backend
from linkcheck.store import client_keys

router = APIRouter(prefix="/keys", tags=["keys"])


@router.post("", status_code=201)
def add_key(request: Request, backend: Backend, body: models.NewKey) -> models.IssuedKey:
    """Makes a key that opens only the named schedules. The key itself is returned only this once."""
    if request.app.state.access.key is None:
        raise UsageError("this server shows everything to whoever reaches it; start it with LINKCHECK_API_KEY first")
    with backend.opened() as store:
        key, secret = client_keys.add(store, body.label, body.schedules, body.may_accept)
    return models.IssuedKey(**vars(key), key=secret)


@router.get("")
def list_keys(backend: Backend) -> list[ClientKey]:
    with backend.opened() as store:
        return client_keys.every(store)


@router.delete("/{id}", status_code=204)
def revoke_key(backend: Backend, id: str) -> None:
    with backend.opened() as store:
        client_keys.revoke(store, id)
