"""Which parts of an element are URLs that a browser or a link preview would fetch."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Element

from linkcheck.core.documents import css
from linkcheck.core.documents.html_refresh import refresh_target

IMAGE, SCRIPT, STYLE_SHEET, MANIFEST = "image", "script", "style sheet", "manifest"

_ATTRIBUTES = {
    "a": ("href",),
    "area": ("href",),
    "audio": ("src",),
    "embed": ("src",),
    "frame": ("src",),
    "iframe": ("src",),
    "image": ("href", "xlink:href"),
    "img": ("src", "srcset"),
    "input": ("src",),
    "link": ("href", "imagesrcset"),
    "object": ("data",),
    "script": ("src",),
    "source": ("src", "srcset"),
    "track": ("src",),
    "use": ("href", "xlink:href"),
    "video": ("src", "poster"),
}
TAGS = ("meta", "style", *_ATTRIBUTES)
WITH_BACKGROUND = ":is(body, table, thead, tbody, tfoot, tr, th, td)[background]"
_LAZY = ("data-src", "data-srcset", "data-lazy-src", "data-lazy-srcset", "data-original", "data-lazy")
# Skips values with {placeholders}, and plain ids, which these attributes also hold.
_LAZY_URL = re.compile(r"(?=[^{}]*+$)(?:[^/]*+/|.*\.(?:avif|gif|jpe?g|png|svg|webp)\b)", re.I | re.S)
_PREVIEW_IMAGES = frozenset({"og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"})
_JSON_LD_IMAGES = frozenset({"image", "logo", "thumbnailUrl"})
JSON_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?')  # with the colon, if it is a key
# Browsers ignore a bare name in an import map, and a final slash makes a prefix.
_MAPPED_FILE = re.compile(r"(?:https?:|\.{0,2}/).*[^/]", re.I)
# These `rel` values name an origin or an API endpoint, which readers never open.
_NOT_FETCHED = frozenset(
    {"preconnect", "dns-prefetch", "pingback", "profile", "webmention", "edituri", "https://api.w.org/", "shortlink"}
    | {"wlwmanifest", "hub", "micropub", "microsub", "authorization_endpoint", "token_endpoint", "indieauth-metadata"}
    | {"openid.server", "openid.delegate", "openid2.provider", "openid2.local_id"}
)
_PRELOADED = {"image": IMAGE, "script": SCRIPT, "style": STYLE_SHEET}
_API_TYPE = re.compile(r"\+oembed$|^application/(?:activity\+)?json$", re.I)
_SPACE = " \t\n\r\f"
_CANDIDATE_URL = re.compile(r"[\s,]*+(\S++)", re.A)
_DESCRIPTORS = re.compile(r"(?:[^,(]++|\([^)]*+\)?)*+")


class Reference(NamedTuple):
    attribute: str  # empty for the element's text
    value: str
    expects: str = ""
    spelling: str = ""  # as written, if CSS or JSON escapes make that differ from `value`
    offset: int | None = None  # in the attribute's value or the text, where known


def in_element(element: Element) -> Iterator[Reference]:
    """The element's references, apart from those in its `style`, `background` and `srcdoc` attributes."""
    tag = element.tag
    if tag == "style":
        yield from in_css("", element.text)
    elif tag == "meta":
        yield from _in_meta(element)
    elif tag == "script" and element.attr("type") == "application/ld+json":
        yield from _in_json_ld(element.text)
    elif tag == "script" and (element.attr("type") or "").lower() == "importmap":
        yield from _in_import_map(element.text)
    elif tag != "link" or _is_fetched(element):
        for name in _ATTRIBUTES[tag]:
            if value := element.attr(name):
                yield from _in_attribute(element, name, value)
        for name in _LAZY if tag in ("img", "source", "iframe") else ():
            if (value := element.attr(name)) and _LAZY_URL.match(value):
                yield from _in_attribute(element, name, value)


def in_background(element: Element) -> Iterator[Reference]:
    value = (element.attr("background") or "").strip(_SPACE)
    if "." in value or "/" in value:  # not a colour, which is often put here by mistake
        yield Reference("background", value, IMAGE)


def in_css(attribute: str, text: str) -> Iterator[Reference]:
    for found in css.references(text):
        yield Reference(attribute, found.value, expected_in_css(found), found.written, found.offset)


def expected_in_css(reference: css.Reference) -> str:
    if reference.is_import:
        return STYLE_SHEET
    return "" if re.search(r"\.(?:woff2?|[ot]tf|eot|htc|cur)\b", reference.value) else IMAGE


def runs(script: Element) -> bool:
    """Whether a browser runs the script element. Data blocks and templates are not run."""
    return (script.attr("type") or "").lower() in ("", "module", "text/javascript", "application/javascript")


def srcset(value: str) -> list[str]:
    """A comma ends a candidate only after white space or a descriptor, so URLs may hold commas."""
    found, at = [], 0
    while candidate := _CANDIDATE_URL.match(value, at):
        found.append(candidate[1].rstrip(","))
        at = candidate.end()
        if not candidate[1].endswith(",") and (descriptors := _DESCRIPTORS.match(value, at)):
            at = descriptors.end()
    return found


def _in_attribute(element: Element, name: str, value: str) -> Iterator[Reference]:
    expects = _expected(element, name)
    if name.endswith("srcset"):
        yield from (Reference(name, each, expects) for each in srcset(value))
    elif element.tag == "use":
        yield Reference(name, value.partition("#")[0].strip(_SPACE))  # the symbol is often put there by a script
    else:
        yield Reference(name, value.strip(_SPACE), expects)


def _expected(element: Element, attribute: str) -> str:
    tag = element.tag
    if tag == "img":
        is_beacon = element.attr("width") in ("0", "1") or element.attr("height") in ("0", "1")
        return "" if is_beacon else IMAGE
    if tag in ("image", "input") or attribute == "poster" or attribute.endswith("srcset"):
        return IMAGE
    if tag == "link":
        relations = (element.attr("rel") or "").lower().split()
        if "stylesheet" in relations:
            return STYLE_SHEET
        if "manifest" in relations:
            return MANIFEST
        if "modulepreload" in relations:
            return SCRIPT
        if "preload" in relations:
            return _PRELOADED.get((element.attr("as") or "").lower(), "")
        return IMAGE if "icon" in relations or "apple-touch-icon" in relations else ""
    return SCRIPT if tag == "script" and runs(element) else ""


def _is_fetched(link: Element) -> bool:
    relations = (link.attr("rel") or "").lower().split()
    is_api = "alternate" in relations and _API_TYPE.search(link.attr("type") or "")
    is_disabled = "stylesheet" in relations and "disabled" in link.attrs
    return _NOT_FETCHED.isdisjoint(relations) and not (is_api or is_disabled)


def _in_meta(meta: Element) -> Iterator[Reference]:
    content = (meta.attr("content") or "").strip(_SPACE)
    if (meta.attr("http-equiv") or "").lower() == "refresh":
        target = refresh_target(content)[1]
        yield Reference("content", target, offset=content.rfind(target))
    elif (meta.attr("property") or meta.attr("name") or "").lower() in _PREVIEW_IMAGES and _LAZY_URL.match(content):
        yield Reference("content", content, IMAGE)


def _in_json_ld(text: str) -> Iterator[Reference]:
    images: set[str] = set()
    try:
        _collect_images(json.loads(text, strict=False), images, is_image=False)
    except (ValueError, RecursionError):
        return
    for found in _in_json(text, images, IMAGE):
        # CMSs escape this as if it were HTML, and search engines undo that.
        yield found._replace(value=re.sub("&(?:amp|#0?38);", "&", found.value))


def _in_import_map(text: str) -> Iterator[Reference]:
    try:
        whole = json.loads(text)
        maps = [whole.get("imports", {}), *whole.get("scopes", {}).values()]
        files = {to for each in maps for to in each.values() if isinstance(to, str) and _MAPPED_FILE.fullmatch(to)}
    except (ValueError, RecursionError, AttributeError):  # a browser refuses such a map too
        return
    yield from _in_json(text, files, SCRIPT)


def _in_json(text: str, wanted: set[str], expects: str) -> Iterator[Reference]:
    """Each place where valid JSON has one of the wanted strings as a value."""
    for literal in JSON_STRING.finditer(text) if wanted else ():
        if not literal[2] and (value := json.loads(literal[1], strict=False)) in wanted:
            yield Reference("", value, expects, literal[1][1:-1], literal.start() + 1)


def _collect_images(node: object, images: set[str], is_image: bool) -> None:
    if isinstance(node, str):
        # A URL with a fragment is the id of another JSON-LD node, not an image.
        if is_image and node.startswith(("http://", "https://", "/")) and "#" not in node:
            images.add(node)
    elif isinstance(node, list):
        for item in node:
            _collect_images(item, images, is_image)
    elif isinstance(node, dict):
        # Where there is a `contentUrl`, the `url` is that of a page about the image.
        own_key = "contentUrl" if "contentUrl" in node else "url"
        is_image = is_image or node.get("@type") == "ImageObject"
        for key, value in node.items():
            _collect_images(value, images, key in _JSON_LD_IMAGES or (is_image and key == own_key))
