"""Pure decisions. Nothing here does I/O, and time and randomness come in as arguments."""
