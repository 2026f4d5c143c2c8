"""Taking a page's fingerprint. It uses only the text that was read to judge the page, and so costs little."""

import re
import zlib
from array import array
from collections.abc import Iterable
from itertools import chain, islice

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.verdicts.content import Content, is_small_print

_MOST_WORDS, _MOST_PASSAGES = 48, 16
_LONGEST_TITLE, _LONGEST_OPENING = 120, 1000
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff"
# Short words say little, unless each letter is a syllable. In scripts without spaces, any two letters count as a word.
_WORD = re.compile(rf"[{_UNSPACED}]{{2,}}|[\uac00-\ud7af]{{2,}}|(?:[^\W{_UNSPACED}]|[\u0900-\u0dff]){{4,}}")
_PLAIN_WORD = re.compile(r"\w{4,}")
_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))  # a table that turns all else into spaces
_NEEDS_MORE = re.compile(rf"[\u0900-\u0dff{_UNSPACED}\uac00-\ud7af]")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")


def take(content: Content, now: float, gist: Iterable[int] = ()) -> Fingerprint:
    """`gist` is the page's, from `core.documents.gist`."""
    lines = (line for line in chain(content.headings[:1], content.lines) if not is_small_print(line))
    opening = " ".join(islice(lines, _MOST_WORDS))[:_LONGEST_OPENING]
    passages = (digest // 100 & 0xFFFF for digest in islice(gist, _MOST_PASSAGES))
    words = digests(words_in(opening)[:_MOST_WORDS])
    return Fingerprint(now, content.title[:_LONGEST_TITLE], _packed(words), _packed(passages))


def words_in(text: str) -> list[str]:
    """The distinct words, in order."""
    text = text.lower()
    if text.isascii():  # the same as below, but quicker
        return [word for word in dict.fromkeys(text.encode().translate(_ONLY_WORDS).decode().split()) if len(word) >= 4]
    if not _NEEDS_MORE.search(text):
        return list(dict.fromkeys(_PLAIN_WORD.findall(text)))
    return list(dict.fromkeys(chain.from_iterable(map(_in_pairs, _WORD.findall(text)))))


def _in_pairs(word: str) -> list[str]:
    return [word[start : start + 2] for start in range(len(word) - 1)] if _IS_UNSPACED.match(word) else [word]


def digests(words: Iterable[str]) -> list[int]:
    return [zlib.crc32(word.encode(errors="replace")) & 0xFFFF for word in words]


def unpacked(packed: bytes) -> list[int]:
    """The digests in a fingerprint's `words` or `passages`."""
    return array("H", packed).tolist()


def _packed(numbers: Iterable[int]) -> bytes:
    return array("H", numbers).tobytes()
