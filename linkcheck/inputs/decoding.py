"""Text in whatever encoding it was saved."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import chardet

from linkcheck.inputs.limits import LONGEST_LINE, InputError

_OPENING = 262_144
# A list has few letters to judge by, and with more candidates Western ones are taken for others.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "cp949"),
)
_BLOCK = 128
_LONGEST_SAMPLE = 100_000
_HARMLESS_CONTROLS = bytes.maketrans(b"\x1a\x1b", b"  ")


def _sample(stream: IO[bytes]) -> bytes:
    """The stretches that are not ASCII, since the only accent may stand on the last line; or else the start."""
    start, sample = stream.read(_OPENING), bytearray()
    stream.seek(0)
    while len(sample) < _LONGEST_SAMPLE and (chunk := stream.read(1024 * _BLOCK)):
        blocks = () if chunk.isascii() else (chunk[at : at + _BLOCK] for at in range(0, len(chunk), _BLOCK))
        sample += b"".join(block for block in blocks if not block.isascii())
    return bytes(sample or start).translate(_HARMLESS_CONTROLS)


class Text:
    """A seekable file as text, which can be read from its start again and again."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._sample = _sample(stream)
        encoding = chardet.detect(self._sample, include_encodings=_ENCODINGS)["encoding"]
        if encoding is None:
            raise InputError("it is neither text nor a spreadsheet")
        self._encoding = encoding
        with self.open() as text:
            self.opening = text.read(_OPENING)

    @property
    def guess(self) -> str | None:
        """A note, where the encoding is not certain."""
        if self._sample.isascii() or self._encoding.lower().startswith("utf"):
            return None
        return f"its text was taken for {self._encoding}. If letters look wrong, save it as UTF-8."

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        self._stream.seek(0)
        text = io.TextIOWrapper(self._stream, self._encoding, newline="")
        try:
            yield text
        except UnicodeDecodeError:
            raise InputError(f"part of its text is {self._encoding} and part is not; save it as UTF-8") from None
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
