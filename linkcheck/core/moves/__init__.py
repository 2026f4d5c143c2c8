"""Finding where a dead page has moved."""
