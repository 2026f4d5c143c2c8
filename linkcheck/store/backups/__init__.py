"""Copying the store to a file, and back. Start with `backup` and `restore`."""
