"""Turning bytes into text as a browser does: by byte order mark, header, declaration, and last by a guess."""

from w3lib.encoding import html_encoding, html_to_unicode


def decode_page(body: bytes, content_type: str = "", url: str | None = None) -> tuple[str, str]:
    """The name of an HTML page's codec, and its text. The URL's domain ending helps the guess."""
    if body[-5:].lower() == b"<meta":
        body += b" "  # the library panics on a page that ends exactly there
    return html_to_unicode(content_type, body, url=url)


def decode_text(body: bytes, content_type: str = "") -> tuple[str, str]:
    """The same for a document that is no HTML, where a `<meta charset>` is only an example."""
    return html_to_unicode("charset=" + html_encoding(content_type, body.replace(b"<", b" ")), body)
