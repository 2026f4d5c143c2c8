"""Client-side routes in fragments, as in /#/guide. When pages are rendered, each route is a separate page."""

import re

_ROUTE = re.compile(r"#!?/|#!")


def is_routed(url: str) -> bool:
    return (start := url.find("#")) >= 0 and _ROUTE.match(url, start) is not None


def split(url: str, renders: bool) -> tuple[str, str]:
    """Splits into page and fragment. When rendering, a route is part of the page and may have its own fragment.

    The empty route is the page itself, since that is where a router starts.
    """
    page, _, fragment = url.partition("#")
    if not (renders and is_routed(url)):
        return page, fragment
    route, _, fragment = fragment.partition("#")
    return (f"{page}#{route}" if route.strip("!/") else page), fragment


def as_path(url: str) -> str:
    """The URL as it would be without fragment routing, for the rules that read paths."""
    page, _, route = split(url, renders=True)[0].partition("#")
    return _folder(page) + route.lstrip("!").lstrip("/") if route else page


def beside(url: str, path_like: str) -> str:
    """The reverse of `as_path`: turns `path_like` into a route of the same form as that of `url`."""
    route = _ROUTE.search(url) if is_routed(url) else None
    if route is None:
        return path_like
    folder = _folder(url[: route.start()])
    rest = path_like.removeprefix(folder) if path_like.startswith(folder) else path_like.rpartition("/")[2]
    return url[: route.end()] + rest


def _folder(page: str) -> str:
    return page.partition("?")[0].rpartition("/")[0] + "/"
