from functools import partial

import pytest

from tests.generators import programs
from tests.generators.differential import Site, hold_against_its_generator
from tests.generators.test_mkdocs import PAGES, TARGETS

SETTINGS = {
    "defaults": "",
    "its own rule for anchors, and no folders": """use_directory_urls = false
[project.markdown_extensions.toc]
slugify = { object = "pymdownx.slugs.slugify", kwds = { case = "lower-ascii" } }
""",
}


@pytest.mark.parametrize("settings", SETTINGS)
def test_zensical(settings):
    build = partial(programs.run, programs.from_pypi("zensical==0.1.6"), "zensical", "build", "--clean")
    files = {"zensical.toml": f"[project]\nsite_name = 'Pots'\n{SETTINGS[settings]}", **PAGES}
    hold_against_its_generator(Site(build, "site", "docs/", files, TARGETS, most_skipped=0.01))
