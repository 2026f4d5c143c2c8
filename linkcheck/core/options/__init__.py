"""Options: their declarations, the parsers of their values, per-host rules and the ignore policy."""
