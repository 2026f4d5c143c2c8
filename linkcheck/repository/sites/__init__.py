"""What a generator's configuration says, beyond its entry in `core/data/generators.toml`."""
