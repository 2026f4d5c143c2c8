"""The Python API. Import its names from `linkcheck` itself."""
