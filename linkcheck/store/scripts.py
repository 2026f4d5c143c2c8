"""The Lua scripts. Redis has no imports, so each is joined from batches.lua, common.lua, the shared parts below,
and its own file."""

from functools import cache
from importlib.resources import files

_PARTS = {
    "add_urls": ("fence", "rows"),
    "write_part": ("fence",),
    "start_job": ("rows",),
    "backlog": ("hosts",),
    "dismiss_node": ("hosts", "leases"),
    "hold_job": ("hosts", "leases"),
    "exchange": ("rows", "hosts", "leases", "assignments", "views", "settle", "claim"),
}
_FOLDER = files("linkcheck.store") / "lua"
_SHARED = {"batches", "common", *(part for parts in _PARTS.values() for part in parts)}
NAMES = sorted({file.name.removesuffix(".lua") for file in _FOLDER.iterdir()} - _SHARED)


def parts(name: str) -> tuple[str, ...]:
    return ("batches", "common", *_PARTS.get(name, ()), name)


@cache
def source(name: str) -> str:
    return "\n".join((_FOLDER / f"{part}.lua").read_text(encoding="utf-8") for part in parts(name))
