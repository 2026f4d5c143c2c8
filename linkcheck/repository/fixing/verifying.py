"""Tests each fix by parsing the edited file: the link must then work, and nothing else may have changed."""

from collections.abc import Mapping

from linkcheck.core.documents.registry import Document
from linkcheck.repository.fixing.editing import SourceText, Span
from linkcheck.repository.fixing.proposals import Proposal
from linkcheck.repository.link_checker import Outcome
from linkcheck.repository.survey import Survey
from linkcheck.repository.targets import OnDisk
from linkcheck.repository.tree import uri


class Verifier:
    def __init__(self, survey: Survey, text: SourceText, document: Document) -> None:
        self._survey, self._text, self._document = survey, text, document
        self._publisher = survey.publishers[text.path][0]
        self.spans = text.spans(document)

    def edits(self, proposals: Mapping[Span, Proposal]) -> dict[Span, str]:
        """Picks the first spelling of each proposal that passes the test. Proposals with none are dropped."""
        first = {span: proposal.spellings[0] for span, proposal in proposals.items() if proposal.spellings}
        if self._passes(first, proposals):
            return first
        kept: dict[Span, str] = {}
        for span, proposal in proposals.items():
            tried = ({**kept, span: written} for written in proposal.spellings)
            kept = next((edits for edits in tried if self._passes(edits, proposals)), kept)
        return kept

    def _passes(self, edits: Mapping[Span, str], proposals: Mapping[Span, Proposal]) -> bool:
        path, before, body = self._text.path, self._document, self._text.edited(edits)
        after = None if body is None else self._survey.documents.read(path, self._publisher, body).document
        if after is None or len(after.links) != len(before.links):
            return False
        if set(after.anchors or ()) != set(before.anchors or ()):  # a bare URL in a heading is part of its anchor
            return False
        for number, (old, new, span) in enumerate(zip(before.links, after.links, self.spans, strict=True)):
            if span is None or span not in edits:
                if (old.url, old.written) != (new.url, new.written):
                    return False
                continue
            is_markup = bool(after.places) and after.places[number].is_markup
            outcome = self._survey.check(path, self._publisher, new, is_markup)
            if new.written != edits[span] or outcome.fails or proposals[span].url not in _rows_of(outcome):
                return False
        return True


def _rows_of(outcome: Outcome) -> set[str]:
    if isinstance(target := outcome.target, OnDisk):
        return {outcome.url, uri(target.shows or target.path)} if target.reason == "ok" else set()
    return {f"{outcome.url}#{outcome.fragment}" if outcome.fragment else outcome.url}
