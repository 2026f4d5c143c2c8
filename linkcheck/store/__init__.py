"""All of Redis."""
