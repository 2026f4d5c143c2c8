"""Audits documents on disk, such as a repository's Markdown or a built site. Start at `survey.Survey`.

`walking` selects the files, and `publisher_lookup` finds each one's publisher: GitHub, a static host or a site
generator (`site`, `sites/`). `documents` reads a file, `link_locator` resolves its links by the publisher's rules, and
`link_checker` gives the verdicts. `fixing/` implements `linkcheck fix`.
"""
