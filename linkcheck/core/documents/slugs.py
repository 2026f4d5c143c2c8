"""How each site generator turns a heading into an anchor."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence

# Letters in circles and squares, which Unicode calls symbols and yet alphabetic.
_ENCLOSED_LETTERS = re.compile("[\u24b6-\u24e9\U0001f130-\U0001f149\U0001f150-\U0001f169\U0001f170-\U0001f189]")
_WORD_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")
_EMOJI_CODE = re.compile(r":[a-z0-9_+-]+:")
_SPELLED = {"<": " less-than ", ">": " greater-than ", "&": " and "}


def _github(text: str) -> str:
    def kept(match: re.Match[str]) -> str:
        is_word = unicodedata.category(match[0]).startswith(_WORD_CATEGORIES) or _ENCLOSED_LETTERS.match(match[0])
        return match[0] if is_word else ""

    return re.sub(r"[^a-z0-9_ -]", kept, text.lower()).replace(" ", "-")


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _words(text: str) -> str:
    return re.sub(r"[^\w\s-]", "", text).strip()


def _docsify(text: str) -> str:
    text = re.sub(r"[\u2000-\u206f\u2e00-\u2e7f\\'!\"#$%&()*+,./:;<=>?@\[\]^`{|}~]", "", text.strip())
    return re.sub(r"^(?=[0-9])", "_", re.sub(r"[\s-]+", "-", re.sub("[A-Z]+", lambda match: match[0].lower(), text)))


STYLES: dict[str, Callable[[str], str]] = {
    "github": _github,
    "github-trimmed": lambda text: _github(text.strip()),
    "python-markdown": lambda text: re.sub(r"[-\s]+", "-", _words(_ascii(text)).lower()),
    "python-markdown-unicode": lambda text: re.sub(r"[-\s]+", "-", _words(text).lower()),
    "pymdownx": lambda text: re.sub(r"[^\w -]", "", text.strip().lower()).replace(" ", "-"),
    "pymdownx-cased": lambda text: re.sub(r"[^\w -]", "", text.strip()).replace(" ", "-"),
    "kramdown": lambda text: re.sub(r"^[^a-z]+|[^a-z0-9 -]", "", text.strip().lower()).replace(" ", "-") or "section",
    "mdbook": lambda text: re.sub(r"\s", "-", re.sub(r"[^\w\s-]", "", text.strip().lower())),
    "docutils": lambda text: re.sub(r"^[-0-9]+|-+$", "", re.sub("[^a-z0-9]+", "-", _ascii(text.lower()))),
    "pandoc": lambda text: re.sub(r"^[\W\d_]+", "", "-".join(re.sub(r"[^\w\s.-]", "", text.lower()).split())),
    "dashed": lambda text: re.sub(r"^(?=[0-9])", "_", re.sub(r"[\W_]+", "-", text.lower()).strip("-")),
    "gitbook": lambda text: "-".join(re.sub("[<>&]", lambda sign: _SPELLED[sign[0]], text.lower()).split()),
    "docsify": _docsify,
    "jupyter": lambda text: text.strip().replace(" ", "-"),
}


def slug(text: str, style: str) -> str:
    return STYLES[style](text)


def numbered(headings: Iterable[str], style: str) -> Iterator[str]:
    """One anchor for each heading. A repeated name gets the first number that makes it unique."""
    counts: dict[str, int] = {}
    separator = "_" if style.startswith(("python-markdown", "pymdownx")) else "-"
    for heading in headings:
        name = base = slug(heading, style)
        while name in counts or (not name and separator == "_"):
            counts[base] = counts.get(base, 0) + 1
            name = f"{base}{separator}{counts[base]}"
        counts[name] = 0
        yield name


def anchors(headings: Sequence[str], styles: Iterable[str]) -> Iterator[str]:
    """Every anchor that the headings may have in any of the styles."""
    for style in styles:
        yield from numbered(headings, style)
        for heading in headings:
            if style != "github" and _EMOJI_CODE.search(heading):
                yield slug(_EMOJI_CODE.sub("", heading), style)  # where such a code is drawn as an icon
            if "\u200d" in heading:  # releases of GitHub's rule differ on the joiner within an emoji
                yield "\u200d".join(slug(part, style) for part in heading.split("\u200d"))
