"""Edits a file's links while keeping every other byte, and writes the result as a diff or to disk."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress

from rapidfuzz.distance import Indel

from linkcheck.core.documents import registry
from linkcheck.core.documents.html_encoding import decode_page, decode_text
from linkcheck.core.documents.registry import Document
from linkcheck.core.documents.scans import starts_of_lines

Span = tuple[int, int]
_CONTEXT = 3  # lines around each change of a diff


class SourceText:
    def __init__(self, path: str, body: bytes) -> None:
        self.path, self.body = path, body
        self._codec, self._text = (decode_page if registry.for_file(path) is registry.HTML else decode_text)(body)
        self._mark = self._byte_order_mark()

    def _byte_order_mark(self) -> bytes | None:
        """Returns the BOM, which may be empty, or None if the text can't be encoded back into the same bytes."""
        for length in (0, 2, 3, 4):
            with suppress(UnicodeError):
                text = self.body[length:].decode(self._codec, "surrogateescape")
                if len(text) == len(self._text) and text.encode(self._codec, "surrogateescape") == self.body[length:]:
                    self._text = text
                    return self.body[:length]
        return None

    def spans(self, document: Document) -> list[Span | None]:
        """The character offsets of each link in the text, or None for a link that can't be found there."""
        if document.places:
            return [(place.start, place.end) for place in document.places]
        line_starts = starts_of_lines(self._text)
        found: list[Span | None] = []
        for link in document.links:
            start = line_starts[link.line - 1] + link.column - 1 if link.line and link.column else -1
            is_there = start >= 0 and link.written and self._text.startswith(link.written, start)
            found.append((start, start + len(link.written)) if is_there else None)
        return found

    def can_hold(self, written: str) -> bool:
        """Whether the file's encoding has all of these characters."""
        with suppress(UnicodeError):
            written.encode(self._codec, "surrogateescape")
            return self._mark is not None
        return False

    def edited(self, edits: Mapping[Span, str]) -> bytes | None:
        """The file's bytes after the edits, or None if they can't be written in its encoding."""
        chunks, at = [], 0
        for (start, end), written in sorted(edits.items()):
            chunks += [self._text[at:start], written]
            at = end
        with suppress(UnicodeError):
            if self._mark is not None:
                return self._mark + "".join([*chunks, self._text[at:]]).encode(self._codec, "surrogateescape")
        return None


def diff(name: str, old: bytes, new: bytes) -> bytes:
    """A unified diff that `git apply` and `patch -p1` accept."""
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", each) for each in (old, new))
    lines = [b"--- %s\n" % _quoted(f"a/{name}"), b"+++ %s\n" % _quoted(f"b/{name}"), *_hunks(before, after)]
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _hunks(before: list[bytes], after: list[bytes]) -> Iterator[bytes]:
    """Not by difflib, whose time grows with the square of the number of changes."""
    hunks: list[list[tuple[slice, slice]]] = []
    for old, new in _changes(before, after):
        if not hunks or old.start - hunks[-1][-1][0].stop > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append((old, new))
    for hunk in hunks:
        (first, first_new), (last, last_new) = hunk[0], hunk[-1]
        above, below = min(first.start, _CONTEXT), min(len(before) - last.stop, _CONTEXT)
        at, end = first.start - above, last.stop + below
        yield b"@@ -%s +%s @@\n" % (_range(at, end), _range(first_new.start - above, last_new.stop + below))
        for old, new in hunk:
            for sign, lines in ((b" ", before[at : old.start]), (b"-", before[old]), (b"+", after[new])):
                yield from (sign + line for line in lines)
            at = old.stop
        yield from (b" " + line for line in before[at:end])


def _changes(before: list[bytes], after: list[bytes]) -> Iterator[tuple[slice, slice]]:
    """The runs of lines that differ."""
    if len(before) == len(after):  # as always, unless a link went over two lines
        same = [(n, n, 1) for n, line in enumerate(before) if line == after[n]]
    else:
        same = [(each.a, each.b, each.size) for each in Indel.editops(before, after).as_matching_blocks()]
    old = new = 0
    for in_old, in_new, size in (*same, (len(before), len(after), 0)):
        if (in_old, in_new) != (old, new):
            yield slice(old, in_old), slice(new, in_new)
        old, new = in_old + size, in_new + size


def _range(start: int, end: int) -> bytes:
    return b"%d" % end if end - start == 1 else b"%d,%d" % (start + 1, end - start)


def _quoted(name: str) -> bytes:
    raw = os.fsencode(name)
    escaped = re.sub(rb'[\x00-\x1f\x7f"\\]', lambda match: b"\\%03o" % match[0][0], raw)
    if escaped != raw:
        return b'"%s"' % escaped
    return raw + b"\t" if b" " in raw else raw


def replace(path: str, old: bytes, new: bytes) -> bool:
    """Replaces the file atomically. Returns False, and writes nothing, if the file no longer holds `old`."""
    handle, draft = tempfile.mkstemp(prefix=".linkcheck-", suffix=".tmp", dir=os.path.dirname(path))
    try:
        with os.fdopen(handle, "wb") as out:
            out.write(new)
            out.flush()
            os.fsync(handle)
        with suppress(PermissionError):
            os.chown(draft, os.stat(path).st_uid, os.stat(path).st_gid)
        shutil.copymode(path, draft)
        with open(path, "rb") as file:
            if os.path.islink(path) or file.read() != old:
                return False
        os.replace(draft, path)
        return True
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
