"""How the generators that run on Node.js turn a heading into an anchor. docsify starts from its Markdown."""

import html
import re
import string
import unicodedata
from collections.abc import Callable

_PICTOGRAPH = re.compile("[©®™ℹ↔-↙↩↪⌚⌛⏩-⏺▶◀☀-➿⬅-⬇⬛⬜⭐⭕\ufe0f\U0001f000-\U0001faff]")
_NOT_SHOWN = re.compile(r"(?:<!-- )?\{docsify-ignore(?:-all)?\}(?: -->)?|!\[[^][]*\]\([^()]*\)|(?<!\S):[\w-]++(?!:)")
_MARKUP = re.compile(
    r"""`(?P<code>[^`]+)`|(?P<kept></?[A-Za-z!][^<>]*>|&#?\w+;)|\b__?(?P<slanted>[^_]+)__?\b|[&<>"']"""
)
_LATIN = re.compile(r"LATIN (\w+) (?:LETTER|LIGATURE) (?:SHARP |DOTLESS )?(\w\w?)\b")


def _docsify(text: str) -> str:
    text = re.sub(r"\[([^][]+)\]\([^()]+\)", r"\1", text)
    text = re.sub("<[^<>]+>", "", re.sub("[A-Z]+", lambda match: match[0].lower(), text))
    text = re.sub(r"[\u2000-\u206f\u2e00-\u2e7f\\'!\"#$%&()*+,./:;<=>?@\[\]^`{|}~]", "", text)
    return re.sub(r"^(?=[0-9])", "_", re.sub(r"\s", "-", text))


def _docsify_id(text: str) -> str:
    return own[1] if (own := re.search(r"(?<!\S):id=([\w%-]+)", text)) else text


def _docsify_4(text: str) -> str:
    """It starts from the heading's HTML, where a quote is `&quot;`."""

    def rendered(match: re.Match[str]) -> str:
        return match["kept"] or match["slanted"] or html.escape(match["code"] or match[0]).replace("x27", "39")

    text = _NOT_SHOWN.sub("", _docsify_id(text)).strip()
    return re.sub("-+", "-", _docsify(_MARKUP.sub(rendered, text)))


def _docsify_5(text: str) -> str:
    return _docsify(_PICTOGRAPH.sub("", unicodedata.normalize("NFC", _docsify_id(text))))


def _dashes_for_signs(text: str, further_signs: str = "") -> str:
    return re.sub(rf"[\s{re.escape(string.punctuation + further_signs)}]+", "-", text).strip("-")


def _vue(text: str) -> str:
    text = re.sub("[\u0300-\u036f\0-\x1f]", "", unicodedata.normalize("NFKD", text))
    return re.sub(r"^(?=[0-9])", "_", _dashes_for_signs(text, "“”‘’")).lower()


def _hexo(text: str) -> str:
    def plain(letter: re.Match[str]) -> str:
        """Going by its name, such as LATIN SMALL LETTER O WITH STROKE."""
        name = _LATIN.search(unicodedata.name(letter[0], ""))
        return letter[0] if not name else name[2].lower() if name[1] == "SMALL" else name[2]

    text = re.sub("<[^<>]*>", "", re.sub("&(?:amp|lt|gt|quot|#39);", lambda entity: html.unescape(entity[0]), text))
    return _dashes_for_signs(re.sub("[\xc0-\u024f\u1e00-\u1eff\uff21-\uff5a]", plain, text))


STYLES: dict[str, Callable[[str], str]] = {
    "docsify": _docsify_4,
    "docsify-5": _docsify_5,
    "vue": _vue,
    "vuepress": lambda text: _vue(text) or "heading",
    "vuepress-1": lambda text: _vue(re.sub("[–—]", "-", text)),
    "hexo": _hexo,
    "hexo-lower": lambda text: _hexo(text).lower(),
    "hexo-upper": lambda text: _hexo(text).upper(),
}
