"""Decoding a text file whose encoding is not known."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import chardet

from linkcheck.inputs.limits import LONGEST_LINE, InputError

_OPENING = 262_144
# chardet's own narrowest set, MODERN_WEB, takes the few accents of a Western list for Baltic ones.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "gb18030", "cp949"),
)
_BLOCK = 128
_LONGEST_SAMPLE = 100_000
_HARMLESS_CONTROLS = bytes.maketrans(b"\x1a\x1b", b"  ")  # in a short file, one Ctrl-Z or ESC looks binary to chardet


def _sample(stream: IO[bytes]) -> bytes:
    """The file's non-ASCII blocks, or else its start. chardet judges only the first 256 KB, whatever `max_bytes` is."""
    start, sample, before = stream.read(_OPENING), bytearray(), b" "
    stream.seek(0)
    while len(sample) < _LONGEST_SAMPLE and (chunk := stream.read(1024 * _BLOCK)):
        # A block also counts if the byte before it is not ASCII, since that may begin a character of two bytes.
        shifted, before = before + chunk, chunk[-1:]
        starts = () if shifted.isascii() else range(0, len(chunk), _BLOCK)
        sample += b"".join(chunk[at : at + _BLOCK] for at in starts if not shifted[at : at + _BLOCK + 1].isascii())
    return bytes(sample or start).translate(_HARMLESS_CONTROLS)


class Text:
    """A seekable binary file as text. Each of `open`, `lines` and `as_utf8` reads it from the start."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        sample = _sample(stream)
        encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
        if encoding is None:
            raise InputError("it is neither text nor a spreadsheet")
        self._encoding = encoding
        is_certain = sample.isascii() or encoding.lower().startswith("utf")
        guess = f"its text was taken for {encoding}. If letters look wrong, save it as UTF-8."
        self.note = None if is_certain else guess
        with self.open() as text:
            self.opening = text.read(_OPENING)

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
    """Re-encodes text as UTF-8 for parsers that need bytes. Drops leading white space, which XML forbids."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self._has_begun = text, False

    def read(self, size: int = -1) -> bytes:
        chunk = self._text.read(size if size < 0 else size // 4 or size)
        if chunk and not self._has_begun:
            chunk, self._has_begun = chunk.lstrip().lstrip("\ufeff") or " ", True
        return chunk.encode(errors="replace")
