from functools import partial

import pytest

from tests.generators import programs
from tests.generators.differential import Site, hold_against_its_generator

SETTINGS = {
    "defaults": "",
    "another separator": "markdown_extensions:\n  - toc:\n      separator: _\n",
}


@pytest.mark.parametrize("settings", SETTINGS)
def test_mkdocs(settings):
    build = partial(programs.run, programs.from_pypi("mkdocs==1.6.1"), "mkdocs", "build")
    files = {"mkdocs.yml": f"site_name: Pots\n{SETTINGS[settings]}"}
    hold_against_its_generator(Site(build, "site", "docs/", files))
