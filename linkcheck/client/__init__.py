"""The Python API. Start at `client.Client`. Users import these names from `linkcheck` itself."""
