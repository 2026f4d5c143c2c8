"""Tests each fix by parsing the edited file: the link must then work, and nothing else may have changed."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import accumulate

from linkcheck.core.documents.registry import Document
from linkcheck.repository.fixing.editing import SourceText, Span
from linkcheck.repository.fixing.proposals import Proposal
from linkcheck.repository.link_checker import Outcome
from linkcheck.repository.survey import Survey
from linkcheck.repository.targets import OnDisk
from linkcheck.repository.tree import uri

Edits = dict[Span, str]
_GROUPS = 4


class Verifier:
    def __init__(self, survey: Survey, text: SourceText, document: Document) -> None:
        self._survey, self._text, self._document = survey, text, document
        self._publisher = survey.publishers[text.path][0]
        self.spans = text.spans(document)

    def edits(self, proposals: Mapping[Span, Proposal]) -> dict[Span, str]:
        """Picks the first spelling of each proposal that passes the test. Proposals with none are dropped."""
        kept: Edits = {}
        for turn in range(max(len(proposal.spellings) for proposal in proposals.values())):
            untried = ((span, each.spellings[turn:]) for span, each in proposals.items() if span not in kept)
            suspects = self._sift(kept, {span: rest[0] for span, rest in untried if rest}, proposals)
            # A bad edit can hide the links after it, so the suspects are tried again, apart from their neighbours.
            while len(suspects) > 1:
                listed = sorted(suspects.items())
                groups = (dict(listed[start::_GROUPS]) for start in range(_GROUPS))
                suspects = dict(edit for group in groups for edit in self._sift(kept, group, proposals).items())
                if len(suspects) == len(listed):
                    break
        return kept

    def _sift(self, kept: Edits, edits: Edits, proposals: Mapping[Span, Proposal]) -> Edits:
        """Adds to `kept` the edits that pass together with it, and returns the others."""
        if not edits:
            return {}
        trial = kept | edits
        body = self._text.edited(trial)
        after = None if body is None else self._survey.documents.read(self._text.path, self._publisher, body).document
        if after and self._passes(after, trial, proposals):
            kept |= edits
            return {}
        if len(edits) == 1:
            return edits
        blamed = set(self._blamed(after, body, trial, proposals)) if after and body else set()
        blamed.update(span for span, written in edits.items() if not self._text.can_hold(written))
        if suspects := {span: written for span, written in edits.items() if span in blamed}:
            return suspects | self._sift(kept, {span: edits[span] for span in edits if span not in suspects}, proposals)
        listed, half = list(edits.items()), len(edits) // 2
        return self._sift(kept, dict(listed[:half]), proposals) | self._sift(kept, dict(listed[half:]), proposals)

    def _passes(self, after: Document, edits: Edits, proposals: Mapping[Span, Proposal]) -> bool:
        before = self._document
        if len(after.links) != len(before.links):
            return False
        if set(after.anchors or ()) != set(before.anchors or ()):  # a bare URL in a heading is part of its anchor
            return False
        return all(
            self._works(after, number, edits[span], proposals[span])
            if span is not None and span in edits
            else (old.url, old.written) == (new.url, new.written)
            for number, (old, new, span) in enumerate(zip(before.links, after.links, self.spans, strict=True))
        )

    def _works(self, after: Document, number: int, written: str, proposal: Proposal) -> bool:
        link, is_markup = after.links[number], bool(after.places) and after.places[number].is_markup
        outcome = self._survey.check(self._text.path, self._publisher, link, is_markup)
        return link.written == written and not outcome.fails and proposal.url in _rows_of(outcome)

    def _blamed(self, after: Document, body: bytes, edits: Edits, proposals: Mapping[Span, Proposal]) -> Iterator[Span]:
        """The edits that seem to have failed. It is only a guess, which saves parsing the file once for each edit."""
        spans = sorted(edits)
        # How far the edits before it have moved each one.
        shifts = accumulate((len(edits[start, end]) - (end - start) for start, end in spans), initial=0)
        starts = [start + shift for (start, _), shift in zip(spans, shifts, strict=False)]
        found = SourceText(self._text.path, body).spans(after)
        numbers = {span[0]: number for number, span in enumerate(found) if span}
        for span, start in zip(spans, starts, strict=True):
            if start not in numbers or not self._works(after, numbers[start], edits[span], proposals[span]):
                yield span
        known = {name for _, name in self._document.sections}
        for heading in (offset for offset, name in after.sections if name not in known):
            first = bisect_left(starts, heading)
            yield from spans[first : first + 1]


def _rows_of(outcome: Outcome) -> set[str]:
    if isinstance(target := outcome.target, OnDisk):
        return {outcome.url, uri(target.shows or target.path)} if target.reason == "ok" else set()
    return {f"{outcome.url}#{outcome.fragment}" if outcome.fragment else outcome.url}
