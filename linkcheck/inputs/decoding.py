"""Decoding a text file, in the encoding that the user names or else in the one that chardet finds."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import chardet

from linkcheck.inputs.limits import LONGEST_LINE, InputError

_OPENING = 262_144
_EXAMINED = 200_000_000  # bytes
_HARMLESS_CONTROLS = bytes.maketrans(b"\x1a\x1b", b"  ")  # in a short file, one Ctrl-Z or ESC looks binary to chardet
_SURE = 0.5  # chardet's confidence is above this for Unicode, and far below for the older code pages


class Text:
    """A seekable binary file as text. Each of `open`, `lines` and `as_utf8` reads it from the start."""

    def __init__(self, stream: IO[bytes], encoding: str | None) -> None:
        self._stream = stream
        self.guess = ""  # the encoding, if it may well be the wrong one
        if encoding is None:
            content = stream.read(_EXAMINED).translate(_HARMLESS_CONTROLS)
            era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
            found = chardet.detect(content, max_bytes=_EXAMINED, encoding_era=era, prefer_superset=False)
            if (encoding := found["encoding"]) is None:
                raise InputError("it is neither text nor a spreadsheet; if it is text, name its --encoding")
            self.guess = encoding if found["confidence"] < _SURE else ""
        self._encoding = encoding
        with self.open() as text:
            self.opening = text.read(_OPENING)

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        self._stream.seek(0)
        text = io.TextIOWrapper(self._stream, self._encoding, newline="")
        try:
            if text.read(1) != "\ufeff":  # a byte order mark is no part of the text
                text.seek(0)
            yield text
        except UnicodeError:
            raise InputError(f"not all of its text is {self._encoding}; name the right --encoding") from None
        finally:
            if not self._stream.closed:
                text.detach()

    def whole(self) -> str:
        with self.open() as text:
            return text.read().rstrip("\0\x1a")

    def lines(self) -> Iterator[str]:
        with self.open() as text:
            for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 1), ""), 1):
                if len(line) > LONGEST_LINE:
                    raise InputError(f"line {number:,} is longer than {LONGEST_LINE:,} characters")
                yield line.strip("\0\x1a")

    @contextmanager
    def as_utf8(self) -> Iterator[IO[bytes]]:
        with self.open() as text:
            yield _Utf8(text)  # type: ignore[misc]


class _Utf8:
    """Re-encodes text as UTF-8, for a parser that needs bytes."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def read(self, size: int = -1) -> bytes:
        return self._text.read(size if size < 0 else size // 4 or size).encode(errors="replace")
