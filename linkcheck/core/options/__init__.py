"""Options and their validation. Start with `declarations`, which lists them all; `values` has their parsers."""
