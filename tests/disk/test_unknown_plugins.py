import pytest

from tests.disk.trees import audit, write, written

PAGE = """## Firing
r[ramp]

[a](kiln.ramp.limit) [a](patterns.rest) [a](ramp) [a](@api/fire) [a](my_crate::pots/Lid)
[a](#r-ramp) [a](#r-kiln.ramp) [a](#grammar-Pot) [a](run.md#output) [a][kiln.cool]

[a](gone.md) [a](guide/gone) [a](gone.pdf) ![a](photo.tiff) [a](#cooling) [a](#Firing) [a][the kiln]
"""
MISTAKES = ["#Firing", "#cooling", "gone.md", "gone.pdf", "guide/gone", "photo.tiff"]


@pytest.mark.parametrize(("plugins", "skipped", "warned"), [("[preprocessor.rules]", 9, 1), ("", 0, 2)])
def test_a_plugin_excuses_only_what_looks_like_a_syntax_of_its_own(plugins, skipped, warned):
    write({"book.toml": plugins, "src/a.md": PAGE, "src/run.md": "<!-- rules list -->"})
    assert len(written("skipped")) == skipped
    assert sorted(set(written("broken")) & set(MISTAKES)) == MISTAKES
    assert sum(len(result.warnings) for result in audit().results()) == warned
