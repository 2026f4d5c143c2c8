"""The links of a PDF file, each with its page. Only annotations are read, so no script runs and no stream is drawn."""

import io
import logging
from collections.abc import Iterator

from pypdf import PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError, PyPdfError
from pypdf.generic import ArrayObject, DictionaryObject

from linkcheck.core.documents.paged import paged_document
from linkcheck.core.documents.registry import Document, UnreadableError
from linkcheck.core.documents.scans import Dialect

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs every flaw that it recovers from


def read(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    try:
        return paged_document(url, "page", _targets(PdfReader(io.BytesIO(body))))
    except (FileNotDecryptedError, DependencyError):
        raise UnreadableError("It is a PDF file that needs a password.") from None
    except PyPdfError:
        raise UnreadableError("It is no PDF file, or a damaged one.") from None


def _targets(reader: PdfReader) -> Iterator[tuple[str, str, int]]:
    for number, page in enumerate(reader.pages, 1):
        annotations = page["/Annots"] if "/Annots" in page else None  # noqa: SIM401 (`get` would not follow a reference)
        for annotation in (each.get_object() for each in annotations) if isinstance(annotations, ArrayObject) else ():
            action = annotation["/A"] if isinstance(annotation, DictionaryObject) and "/A" in annotation else None
            if isinstance(action, DictionaryObject) and "/URI" in action:
                uri = action["/URI"]
                yield (uri.decode(errors="replace") if isinstance(uri, bytes) else str(uri)).strip("\0"), "", number
