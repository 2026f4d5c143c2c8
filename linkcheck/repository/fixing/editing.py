"""Edits a file's links while keeping every other byte, and writes the result as a diff or to disk."""

import difflib
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress

from linkcheck.core.documents import registry
from linkcheck.core.documents.html_encoding import decode_page, decode_text
from linkcheck.core.documents.registry import Document
from linkcheck.core.documents.scans import starts_of_lines

Span = tuple[int, int]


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
    lines = difflib.diff_bytes(difflib.unified_diff, before, after, _quoted(f"a/{name}"), _quoted(f"b/{name}"))
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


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
