"""The links that act, in an audit's report that is an input. Whoever checks it again has not chosen to fetch them."""

import zlib

import msgspec

from linkcheck.core.model.seeds import Piece

REASONS = ("action_link", "sign_out")


class MarkedPiece(Piece):
    """Stored and read like any piece."""

    left_alone: dict[str, str] = msgspec.field(default_factory=dict)  # the earlier reason, by URL


class _Marks(msgspec.Struct):
    left_alone: dict[str, str] = {}


def of_piece(packed: bytes) -> dict[str, str]:
    return msgspec.json.decode(zlib.decompress(packed), type=_Marks).left_alone
