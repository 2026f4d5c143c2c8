"""The Lua scripts, each put together from the parts that it needs."""

from functools import cache
from importlib.resources import files

_PARTS = {
    "add_urls": ("rows",),
    "start_job": ("rows",),
    "dismiss_node": ("leases",),
    "exchange": ("rows", "leases", "settle", "claim"),
}


@cache
def source(name: str) -> str:
    folder = files("linkcheck.store") / "lua"
    parts = ("common", *_PARTS.get(name, ()), name)
    return "\n".join((folder / f"{part}.lua").read_text(encoding="utf-8") for part in parts)
