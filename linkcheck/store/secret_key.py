"""The key that encrypts the embedded server's secrets. It is never in the data folder, which people copy and cache."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs

from linkcheck.core.model.errors import RunError, UsageError

VARIABLE = "LINKCHECK_SECRET_KEY"
_SHORTEST = 16


def given() -> bytes:
    """The key in the environment, if there is one."""
    key = os.environ.get(VARIABLE, "")
    if 0 < len(key) < _SHORTEST:
        raise UsageError(f"{VARIABLE} needs at least {_SHORTEST} characters; `openssl rand -hex 32` makes one")
    return os.fsencode(key)


def load() -> bytes:
    """Returns the key from the environment, or else from a per-user file that is created on first use."""
    if key := given():
        return key
    with suppress(OSError):  # a container may have no home
        return _read_or_make(platformdirs.user_config_path("linkcheck-key"))
    try:
        return _read_or_make(private_folder())
    except OSError as error:
        raise RunError(f"can't keep a key for the stored secrets: {error.strerror}. Give one in {VARIABLE}") from None


def _read_or_make(folder: Path) -> bytes:
    file = folder / "key"
    if not file.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = folder / f"draft-{secrets.token_hex(8)}"
        try:
            draft.touch(mode=0o600)
            with draft.open("w") as stream:
                print(secrets.token_hex(32), file=stream, flush=True)
                os.fsync(stream.fileno())
            with suppress(FileExistsError):  # another process was first
                os.link(draft, file)
        finally:
            draft.unlink(missing_ok=True)
    return file.read_bytes().strip()


def private_folder() -> Path:
    """Returns a temporary folder that only this user can open. TMPDIR is ignored, so that all processes agree on it."""
    folder = Path(f"/tmp/linkcheck-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid() or folder.lstat().st_mode & 0o077:
        raise RunError(f"{folder} must be a folder that only you can open")
    return folder
