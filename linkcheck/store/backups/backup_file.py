"""A backup's file: a ZIP archive with a table of contents, and a member for each *unit*.

A unit is a job, a schedule, or the keys that belong to neither. Its member is a run of batches of pieces, each batch
in MessagePack after its length. Keys have their full names, and secrets are not encrypted.
"""

import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Annotated, Literal
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.core.model.jobs import is_name
from linkcheck.store import keys
from linkcheck.store.backups.backup_pieces import Piece
from linkcheck.store.connection import FORMAT_VERSION

_CONTENTS = "linkcheck-backup.json"
_LAYOUT = 1  # the version of this file's own structure
_LENGTH_BYTES = 4


class Unit(msgspec.Struct, omit_defaults=True):
    kind: Literal["job", "schedule", "shared"]
    name: str
    member: str = ""
    schedule: str | None = None  # the one whose share it is
    has_logins: bool = False  # its input has URLs with passwords
    uid: Annotated[str, msgspec.Meta(pattern=r"^\w*$")] = ""
    is_unfinished: bool = False
    was_compacted: bool = False  # the file has its plain parts

    def __post_init__(self) -> None:
        if self.schedule is not None and not is_name(self.schedule):  # it goes into a pattern for keys
            raise ValueError("not a name")

    @property
    def label(self) -> str:
        return f"{self.kind} {self.name}"

    @property
    def prefix(self) -> str:
        """How a job's or a schedule's own keys start. Its other pieces are what makes it visible."""
        return f"{keys.job(self.uid)}:" if self.kind == "job" else f"{keys.PREFIX}schedule:{self.schedule}:"


class _Versions(msgspec.Struct):
    layout: int
    format: int  # of the stored data. A release with a later format converts older pieces as it restores them


class _Contents(_Versions):
    id: str
    units: list[Unit]


class Writer:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self.units: list[Unit] = []

    def add(self, unit: Unit, batches: Iterable[list[Piece]]) -> None:
        """If `batches` raises, the unit is not listed, and may be added again."""
        unit.member = str(len(self._archive.filelist))
        with self._archive.open(unit.member, "w", force_zip64=True) as member:
            for encoded in map(msgspec.msgpack.encode, batches):
                member.write(len(encoded).to_bytes(_LENGTH_BYTES) + encoded)
        self.units.append(unit)


@contextmanager
def writing(path: str) -> Iterator[Writer]:
    """The file appears only when it is whole, and only its owner can read it."""
    final = Path(os.path.realpath(path))
    try:
        if final.exists() and not _may_be_overwritten(final):
            raise UsageError(f"{path} exists and is not a backup; give another name")
        descriptor, draft = tempfile.mkstemp(prefix=".linkcheck-", suffix=".tmp", dir=final.parent)
        try:
            with open(descriptor, "wb") as stream:
                with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                    yield (writer := Writer(archive))
                    contents = _Contents(_LAYOUT, FORMAT_VERSION, secrets.token_hex(8), writer.units)
                    archive.writestr(_CONTENTS, msgspec.json.encode(contents))
                stream.flush()
                os.fsync(descriptor)
            os.replace(draft, final)
        finally:
            Path(draft).unlink(missing_ok=True)
    except OSError as error:
        raise RunError(f"can't write {path}: {error.strerror}") from None


def _may_be_overwritten(file: Path) -> bool:
    if not file.is_file():
        return False
    with suppress(UsageError), reading(str(file)):
        return True
    return not file.stat().st_size


class Reader:
    def __init__(self, path: str, stream: IO[bytes]) -> None:
        self.path = path
        with self._or_refused("is not a linkcheck backup, or is cut short"):
            self._archive = ZipFile(stream)
            listed = self._archive.getinfo(_CONTENTS)
        with self._or_refused("is damaged"):
            text = self._archive.read(listed)
            versions = msgspec.json.decode(text, type=_Versions)
        if versions.layout > _LAYOUT or versions.format > FORMAT_VERSION:
            raise UsageError(f"{path} was written by a later release: upgrade linkcheck")
        with self._or_refused("is damaged"):
            contents = msgspec.json.decode(text, type=_Contents)
        self.id, self.units = contents.id, contents.units

    def verify(self) -> None:
        """Reads everything once, which also tests each member's checksum."""
        for unit in self.units:
            for batch in self.batches(unit):
                if not all(piece.entries and piece.key.startswith(keys.PREFIX) for piece in batch):
                    raise UsageError(f"{self.path} is damaged")

    def batches(self, unit: Unit) -> Iterator[list[Piece]]:
        with self._or_refused("is damaged"), self._archive.open(unit.member) as member:
            while length := member.read(_LENGTH_BYTES):
                yield msgspec.msgpack.decode(member.read(int.from_bytes(length)), type=list[Piece])

    @contextmanager
    def _or_refused(self, problem: str) -> Iterator[None]:
        try:
            yield
        except Exception:  # zipfile raises a dozen unrelated errors, depending on which byte is wrong
            raise UsageError(f"{self.path} {problem}") from None


@contextmanager
def reading(path: str) -> Iterator[Reader]:
    try:
        stream = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None
    with stream:
        if not stream.seekable():
            raise UsageError(f"{path} is a pipe, and a backup is read twice; save it as a file first")
        yield Reader(path, stream)
