"""Routes in fragments, as in /#/guide. Where pages are rendered, each is a page of its own."""

import re

_ROUTE = re.compile(r"#!?/|#!")


def is_routed(url: str) -> bool:
    return (start := url.find("#")) >= 0 and _ROUTE.match(url, start) is not None


def split(url: str, renders: bool) -> tuple[str, str]:
    """The page and the fragment in it. A route that will be opened belongs to the page, and may have a fragment too."""
    page, _, fragment = url.partition("#")
    if not (renders and is_routed(url)):
        return page, fragment
    route, _, fragment = fragment.partition("#")
    return f"{page}#{route}", fragment


def as_path(url: str) -> str:
    """The URL as it would be without fragment routing, for the rules that read paths."""
    page, _, route = split(url, renders=True)[0].partition("#")
    return f"{page.partition('?')[0].rpartition('/')[0]}/{route.lstrip('!').lstrip('/')}" if route else page


def beside(url: str, path_like: str) -> str:
    """The reverse of `as_path`: a URL that is routed as `url` is."""
    route = _ROUTE.search(url) if is_routed(url) else None
    if route is None:
        return path_like
    folder = as_path(url[: route.end()])
    rest = path_like.removeprefix(folder) if path_like.startswith(folder) else path_like.rpartition("/")[2]
    return url[: route.end()] + rest
