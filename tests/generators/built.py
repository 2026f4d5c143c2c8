"""A built site as a static host serves it and a browser reads it. It shares no code with the product."""

from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

import lxml.html

_ORIGIN = "https://built.test"


class Built:
    def __init__(self, folder, base="/"):
        self.folder, self.base = Path(folder).absolute(), base
        self.parsed = cache(lambda file: lxml.html.parse(file, lxml.html.HTMLParser(encoding="utf-8")))

    def pages(self):
        return sorted(self.folder.rglob("*.html"))

    def address(self, file):
        return self.base + quote(file.relative_to(self.folder).as_posix().removesuffix("index.html"))

    def anchors(self, file):
        return set(self.parsed(file).xpath("//@id | //a/@name"))

    def links(self, file):
        """Maps the text of each link in the page to its target."""
        return {link.text_content().strip(): link.get("href") for link in self.parsed(file).xpath("//a[@href]")}

    def follow(self, file, href, hops=5):
        """The file and the anchor that a link in `file` leads to, or None if it is dead."""
        url = urlsplit(urljoin(_ORIGIN + self.address(file), href))
        if not (url.geturl() + "/").startswith(_ORIGIN + self.base):
            return None
        path, fragment = unquote(url.path)[len(self.base) :], unquote(url.fragment)
        names = [f"{path}/index.html"] if url.path.endswith("/") else [path, f"{path}/index.html", f"{path}.html"]
        found = next(filter(Path.is_file, (self.folder / name.lstrip("/") for name in names)), None)
        if found is None or found.suffix != ".html":
            return found and (found, "")
        for refresh in self.parsed(found).xpath("//meta[@http-equiv='refresh']/@content"):
            onward = refresh.partition("=")[2].strip("'\" ")
            return (
                self.follow(found, onward if "#" in onward else f"{onward}#{url.fragment}", hops - 1) if hops else None
            )
        return (found, fragment) if not fragment or fragment in self.anchors(found) else None
