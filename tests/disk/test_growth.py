"""Large pages must cost work in proportion to their size. Work is counted, never timed."""

import difflib
import json
import random
import tracemalloc

import pytest
from rapidfuzz import fuzz, process

from linkcheck.core.documents import likeness, registry, silencing
from linkcheck.repository.documents import Documents
from linkcheck.repository.fixing import editing, link_syntax
from linkcheck.repository.tree import Tree
from tests.disk.trees import audit, commit, plan, write

IMAGE = "data:image/png;base64," + "iVBO" * 25_000


@pytest.fixture
def calls(monkeypatch):
    """Records the arguments of each call to a function, which still does its work."""

    def watch(owner, name):
        seen, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, **named: seen.append(given) or real(*given, **named))
        return seen

    return watch


def names(count):
    rng = random.Random(1)
    return ["-".join("".join(rng.choices("abcdefghij", k=8)) for _ in range(2)) for _ in range(count)]


def test_a_missing_anchor_is_compared_with_few_of_many_and_still_finds_its_nearest(calls):
    anchors, compared = names(3000), calls(process, "extract")
    meant = {typo.format(name): name for name in anchors[::100] for typo in ("x{}", "{}x", "1-{}-1")}
    write({"a.html": "".join([*map('<p id="{}">'.format, anchors), *map('<a href="#{}">a</a>'.format, meant)])})
    found = audit().with_verdicts(["broken"])
    assert {each.url.partition("#")[2]: each.suggestion.partition("#")[2] for each in found} == meant
    assert max(len(choices) for _, choices in compared) <= 300


@pytest.mark.parametrize("mark", ["book.toml", "_config.yml", "docs/.vuepress/config.js", "config.toml"])
def test_a_generator_does_not_read_the_page_again_for_each_missing_anchor(calls, mark):
    folder = "src" if mark == "book.toml" else "docs"
    write({mark: "", f"{folder}/a.md": "---\ntitle: A\n---\n" + "".join(map("[a](#{})\n".format, names(100)))})
    reads = calls(Tree, "text")
    assert len(list(audit().with_verdicts(["broken"]))) == 100
    assert sum(path.endswith("a.md") for _, path, *_ in reads) < 20


@pytest.mark.parametrize("has_history", [False, True])
def test_fix_takes_each_anchor_apart_a_few_times(calls, has_history):
    page = "".join(f"## {name}x\n\nText {n}.\n[a](#{name}x)\n\n" for n, name in enumerate(names(200)))
    if has_history:
        write({"a.md": page})
        commit()
    write({"a.md": page.replace("x\n\n", "\n\n")})
    splits = calls(likeness, "words")
    assert plan().files[0].new.decode() == page.replace("x\n\n", "\n\n").replace("x)", ")")
    assert len(splits) < 20 * 200


def test_a_renamed_section_is_compared_with_few_others_and_none_alike_is_missed(calls):
    rng, vocabulary = random.Random(1), names(3000)
    texts = {str(n): rng.choices(vocabulary, k=30) for n in range(200)}
    known, compared = likeness.Texts({name: " ".join(text) for name, text in texts.items()}), calls(fuzz, "ratio")
    for name, text in texts.items():
        assert known.same_as(" ".join(text + ["new"] * 14)) == [name]
        assert known.same_as(" ".join(text + ["new"] * 16)) == []
    assert len(compared) < 3 * len(texts)


@pytest.mark.parametrize("every", [300, 3])
def test_mends_that_cannot_be_verified_cost_few_parses_and_no_other_mend(calls, every):
    bad = "## At <htps://host{}.org/>\n\n"  # mending it would change the heading's anchor
    page = "".join(f"[a](Guide.md?{n})\n\n" + (bad.format(n) if n % every == 1 else "") for n in range(300))
    write({"a.md": page, "guide.md": ""})
    parses = calls(Documents, "read")
    made = plan()
    assert made.files[0].new.decode() == page.replace("Guide", "guide")
    assert len(made.leftovers) == 300 // every
    assert len(parses) < 30


def test_a_spelling_that_hides_the_links_after_it_costs_no_other_mend(calls, monkeypatch):
    spellings = link_syntax.in_syntax
    opens_a_comment = {"guide.md": ["x) <!-- ("]}
    monkeypatch.setattr(link_syntax, "in_syntax", lambda new, *rest: opens_a_comment.get(new) or spellings(new, *rest))
    page = "".join(f"[a]({'Guide' if n == 7 else 'Other'}.md?{n}) " for n in range(300)) + "-->"
    write({"a.md": page, "guide.md": "", "other.md": ""})
    parses = calls(Documents, "read")
    assert plan().files[0].new.decode() == page.replace("Other", "other")
    assert len(parses) < 50


@pytest.mark.parametrize("seed", range(20))
def test_a_diff_has_the_usual_hunks(seed):
    rng = random.Random(seed)
    old = [f"line {n}\n" for n in range(rng.choice([1, 5, 60]))]
    new = [f"new {line}" if rng.random() < 0.15 else line for line in old]
    at = rng.randrange(len(old))
    new[at : at + 1 + seed % 2] = ["one line in place of one or two\n"]
    expected = "".join(difflib.unified_diff(old, new, "a/x", "b/x"))
    assert editing.diff("x", "".join(old).encode(), "".join(new).encode()).decode() == expected


@pytest.mark.parametrize("reader", [registry.MARKDOWN, registry.NOTEBOOK], ids=["markdown", "notebook"])
@pytest.mark.parametrize(
    "bulk", [f"![a]({IMAGE})", f"![][a]\n\n[a]: <{IMAGE}>", "漢字" * 6000], ids=["inline", "reference", "chinese"]
)
def test_reading_takes_a_few_times_the_memory_of_the_file(reader, bulk):
    lines = [f"é {bulk}\n\n", '"[b](b.md)"']
    text = json.dumps({"cells": [{"cell_type": "markdown", "source": lines}]})
    body = (text if reader is registry.NOTEBOOK else "".join(lines)).encode()
    reader.read("", b'{"cells": []}')  # imports its modules
    tracemalloc.start()
    try:
        document = reader.read("", body)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [link.written for link in document.links] == ["b.md"]
    assert peak < 12 * len(body)


def test_a_line_is_silenced_once_however_many_comments_it_has():
    line = "<!-- linkcheck-disable-line --><!-- linkcheck-disable-next-line -->" * 50
    assert silencing.spans(f"{line}\nnext\nlast") == [(0, len(line)), (len(line) + 1, len(line) + 5)]
