"""What is remembered of a page that worked. `core.verdicts.fingerprints` takes it."""

from msgspec import Struct


class Fingerprint(Struct, array_like=True, omit_defaults=True, frozen=True, gc=False):
    """Written as an array, so its field order is the storage format: only append."""

    seen_at: float
    title: str
    words: bytes  # two bytes of digest for each of its first words
    passages: bytes = b""  # in a crawl, likewise for its longest texts, wherever they stand
    topic: str = ""  # if it was about one of the subjects of spam, which
    changed_at: float = 0  # since when the link has shown an unrelated page
    language: str = ""  # as the page declared it, without a region
    is_alias: bool = False  # the link redirected to an address of another name
