"""One `site.Site` subclass for each generator that needs code beyond its entry in `core/data/generators.toml`."""
