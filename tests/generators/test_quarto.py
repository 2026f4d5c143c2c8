from tests.generators import programs
from tests.generators.differential import Site, hold_against_its_generator


def page(matter="title: Pots"):
    return f"---\n{matter}\n---\nText\n"


# Few, since each page takes a second. Quarto fails to rewrite a link in which & or + is percent-encoded.
NAMES = ["plain", "Upper-Case", "two words", "v1.2", "what's new", "café", "folder/index", "Other Folder/README"]
FILES = {
    "index.qmd": page(),
    "README.md": "Text",
    "usual.md": page(),
    "_part.qmd": "## From a part\n",
    "_hidden/a.qmd": page(),
    "unlisted/a.qmd": page(),
    "renamed.qmd": page("output-file: other-name.html\naliases: [old.html, /older/]"),
    "draft.qmd": page("draft: true"),
    "named.qmd": "## Named {#own}\n\n## Kilns {#sec-kilns}\n\n## `--flag` -- x\n\n"
    "[Span]{#span}\n\n{{< include _part.qmd >}}\n",
    "pot.png": "",
}
TARGETS = [
    *("pot.png", "/pot.png", "usual.md", "usual.qmd", "usual.html", "README.md", "README.html", "draft.html"),
    *(f"named.qmd#{name}" for name in ("own", "named", "sec-kilns", "sec-gone", "flag-x", "span", "from-a-part")),
]
PROJECT = """project:
  type: website
  render: ['*.qmd', '*.md', '!unlisted/']
format: {html: {theme: none}}
"""


def build():
    folder = programs.from_conda("quarto=1.9.38")
    programs.run(folder, "micromamba", "run", "--prefix", folder, "quarto", "render")


def test_quarto():
    site = Site(build, "_site", "", {"_quarto.yml": PROJECT, **FILES}, TARGETS, suffix=".qmd", names=NAMES)
    hold_against_its_generator(site)


def test_a_book():
    chapters = "[index.qmd, probe.qmd, headings.qmd, {part: Clay, chapters: [folder/inner.qmd]}]"
    config = f"project: {{type: book}}\nbook: {{title: Pots, chapters: {chapters}}}\ntoc: false\nformat: html"
    files, names = {"_quarto.yml": config, "index.qmd": page()}, ["folder/inner", "unlisted"]
    hold_against_its_generator(Site(build, "_book", "", files, suffix=".qmd", front=page(), names=names))
