"""The `linkcheck` command."""
