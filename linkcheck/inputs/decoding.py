"""Text in whatever encoding it was saved."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from linkcheck.inputs.limits import LONGEST_LINE, InputError

_OPENING = 262_144
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_FALLBACK = "linkcheck-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Byte by byte, since the first that is not UTF-8 may stand on the last line, and pasted lists mix both.
codecs.register_error(_FALLBACK, _as_windows_1252)


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    if head[1:200:2].count(0) > len(head[:200]) / 4:
        return "utf-16-le"
    return "utf-16-be" if head[0:200:2].count(0) > len(head[:200]) / 4 else "utf-8-sig"


class Text:
    """A seekable file as text, which can be read from its start again and again."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._encoding = _encoding(stream.read(200))
        with self.open() as text:
            self.opening = text.read(_OPENING)
            self.is_whole = not text.read(1)
        sample = self.opening.rstrip("\0")[:4000]
        controls = sum(character < " " and character not in "\t\r\n\f\x1a\x1b" for character in sample)
        if self.opening.startswith("%PDF-") or controls > 2 + len(sample) / 50:
            raise InputError("it is neither text nor a spreadsheet")

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        self._stream.seek(0)
        errors = _FALLBACK if self._encoding == "utf-8-sig" else "replace"
        text = io.TextIOWrapper(self._stream, self._encoding, errors, newline="")
        try:
            yield text
        finally:
            if not self._stream.closed:
                text.detach()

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
    """For parsers that want bytes. Leading white space goes, since XML forbids it."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._has_begun = text, False

    def read(self, size: int = -1) -> bytes:
        chunk = self._text.read(size if size < 0 else size // 4 or size)
        if chunk and not self._has_begun:
            chunk, self._has_begun = chunk.lstrip().lstrip("\ufeff") or " ", True
        return chunk.encode(errors="replace")
