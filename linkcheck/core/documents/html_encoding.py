"""Turning bytes into text as a browser does: by byte order mark, header, declaration, and last by a guess.

turbohtml can't replace w3lib. Its parser does not give back the decoded source, in which links are located. Its
detector takes no Content-Type, obeys a `<meta>` that Markdown only quotes, and has no codecs that `linkcheck fix`
could encode with.
"""

from w3lib.encoding import html_encoding, html_to_unicode


def decode_page(body: bytes, content_type: str = "", url: str | None = None) -> tuple[str, str]:
    """The name of an HTML page's codec, and its text. The URL's domain ending helps the guess."""
    if body[-5:].lower() == b"<meta":
        body += b" "  # w3lib panics on a page that ends exactly there
    return html_to_unicode(content_type, body, url=url)


def decode_text(body: bytes, content_type: str = "") -> tuple[str, str]:
    """Like `decode_page` for other formats. Each "<" is hidden from w3lib, which would obey a quoted `<meta>`."""
    return html_to_unicode("charset=" + html_encoding(content_type, body.replace(b"<", b" ")), body)
